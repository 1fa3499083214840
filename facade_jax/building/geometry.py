"""All that a 3-D format is written from."""

import dataclasses
from functools import cached_property

from facade_jax.building.massing import Massing
from facade_jax.building.meshes import Mesh, meshes_of
from facade_jax.building.shell import Shell, shell_of
from facade_jax.building.site import Site
from facade_jax.building.textures import Texture


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Geometry:
    name: str
    massing: Massing
    """Its box, its roof and its openings, in millimetres."""
    site: Site = dataclasses.field(default_factory=Site)
    texture: Texture | None = None

    @cached_property
    def shell(self) -> Shell:
        """Its flat faces."""
        return shell_of(self.massing)

    @cached_property
    def meshes(self) -> dict[str, Mesh]:
        """Its triangles, for each class."""
        return meshes_of(self.shell, self.texture)
