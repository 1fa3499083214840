"""The object that `load` returns: each step of a photo's way, on networks that are loaded once."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from facade_jax.building.dimensions import Dimensions
from facade_jax.city.choice import VIEWS
from facade_jax.city.footprints import Footprints, read_footprints
from facade_jax.errors import FacadeError, naming
from facade_jax.facade.calibration import Calibration, read_calibration
from facade_jax.imaging.masks.drawn import read_drawn_mask
from facade_jax.imaging.metadata import check_perspective, sphere_of
from facade_jax.imaging.photo import Photo, PhotoLike, open_photo
from facade_jax.inference.parse import Parse
from facade_jax.pipeline.building import Building, building_of, chosen_facade
from facade_jax.pipeline.district import MeasuredDistrict, district_of
from facade_jax.pipeline.scene import Scene, scene_of, sphere_scene_of
from facade_jax.profiling import stage

if TYPE_CHECKING:  # JAX starts only when a network is loaded, so bad arguments are refused at once.
    from facade_jax.inference.parser import Parser
    from facade_jax.inpainting.painter import Inpainted, Painter

type Source = PhotoLike | Parse | Scene


class Pipeline:
    """Parses, measures, inpaints and models photos. Several threads may call it at once.

    Each step takes a path, a uint8 RGB array or a PIL image. It also takes the result of an earlier
    step, and then does not repeat that step.
    """

    def __init__(
        self,
        parser: "Parser",
        generator: Path | str | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        self.parser, self._generator, self.calibration = parser, generator, calibration
        self._painter: Painter | None = None
        self._loading = threading.Lock()

    @property
    def classes(self) -> tuple[str, ...]:
        """The model's class names, by index."""
        return self.parser.classes

    @property
    def painter(self) -> "Painter":
        from facade_jax.inpainting.painter import Painter

        with self._loading:
            self._painter = self._painter or Painter(self._generator, self.parser.precision)
        return self._painter

    def __call__(self, photo: Source) -> Parse:
        """Gives each pixel a class, with hidden windows completed and outlines straightened."""
        return _parse_of(photo) or self.parser(_photo_of(photo))

    def measure(
        self,
        photo: Source,
        height: float | Mapping[int, float] | None = None,
        corners: Sequence[float] | None = None,
    ) -> Scene:
        """Finds each facade, rectifies it, and measures it. The photo may be a 360° panorama.

        Args:
            height: The metres from the ground to the eaves, which add lengths and areas. For
                single facades, give a dict by their numbers from 1.
            corners: x and y of a facade's four corners in the upright photo, to skip the search.
        """
        if isinstance(photo, Scene):
            if corners is None:
                return photo.with_height(height)
            height = photo.height_of(1) if height is None else height
        own = _photo_of(photo, refuse_mask=True)
        with naming(own):
            if (sphere := sphere_of(own.pixels, own.metadata)) and corners is not None:
                raise FacadeError("is a panorama, in which four corners do not outline a facade")
        parse = _parse_of(photo) or self(own)
        if sphere:
            scene = sphere_scene_of(parse, sphere, self.parser)
        else:
            scene = scene_of(parse, corners, self.parser)
        return scene.with_intervals(self.calibration).with_height(height)

    def measure_district(
        self,
        photos: Iterable[PhotoLike],
        footprints: Footprints | Path | str,
        poses: Sequence[Sequence[float | None] | None] | None = None,
        views: int = VIEWS,
    ) -> MeasuredDistrict:
        """Matches street photos and panoramas to the walls of footprints, and measures those.

        Args:
            footprints: A file, or what `read_footprints` returned.
            poses: Each photo's `Pose`, or its latitude, longitude and heading, in place of EXIF.
            views: How many views of each wall are parsed.
        """
        if not isinstance(footprints, Footprints):
            footprints = read_footprints(footprints)
        return district_of(photos, footprints, poses, views, self.parser)

    def inpaint(self, photo: Source, mask: np.ndarray | Path | str | None = None) -> np.ndarray:
        """Returns the photo without its trees and cars, as an RGB array.

        Args:
            mask: What to remove instead: a bool array, or a file that is white there.
        """
        return self.inpaint_with_hole(photo, mask).photo

    def inpaint_with_hole(
        self, photo: Source, mask: np.ndarray | Path | str | None = None
    ) -> "Inpainted":
        """As `inpaint`, but returns both the `photo` and the `hole` that was painted."""
        parse = self(photo)
        if isinstance(mask, Path | str):
            mask = read_drawn_mask(Path(mask).expanduser(), parse.labels.shape)
        elif mask is None:
            self.parser.check_finds_occluders()
        views = photo.rectifications or None if isinstance(photo, Scene) else None
        return self.painter(parse.photo, parse, mask, views=views)

    def reconstruct(
        self,
        photo: Source,
        height: float | None = None,
        *,
        floor_height: float | None = None,
        depth: float | None = None,
        ground: Sequence[float] | None = None,
        crs: str | int | None = None,
        elevation: float | None = None,
        corners: Sequence[float] | None = None,
        facade: int = 1,
    ) -> Building:
        """Builds a 3-D model. It needs a `height`, a `floor_height` or the `ground`, in metres.

        Args:
            height: The distance from the ground to the eaves. By default it is the scene's.
            floor_height: The distance from one row of windows to the next.
            depth: The distance from the front wall to the back. By default it is as seen, or 10.
            ground: The easting and northing of the wall's left foot, and of its right, in `crs`.
            elevation: The ground's elevation.
            corners: As in `measure`.
            facade: Which one to model, from 1 for the largest.
        """
        if isinstance(photo, Scene) and height is None and floor_height is None:
            height = photo.height_of(facade)
        dimensions = Dimensions.checked(height, floor_height, depth, ground, crs, elevation)
        own = _photo_of(photo, refuse_mask=True)
        with naming(own):
            check_perspective(own.pixels, own.metadata)
        scene = self.measure(photo if _parse_of(photo) else own, corners=corners)
        chosen = chosen_facade(scene.layout, facade, own)
        clear = self.painter(own, scene.parse, views=scene.rectifications)
        with naming(own):
            return building_of(own.stem, scene.layout, chosen, dimensions, (clear, scene.parse))

    def __repr__(self) -> str:
        return f"<Pipeline on {self.parser}>"


def load(
    model: Path | str | None = None, *, generator: Path | str | None = None, **options: Any
) -> Pipeline:
    """Returns the pipeline of the default model, or of the saved model in the folder `model`.

    Args:
        generator: The folder of an inpainter of your own.
        precision: `auto`, `float32` or `bfloat16`.
        passes: The test-time augmentation, as `Passes`.
        refine: The rule of the line revision: `default`, `paper` or `none`.
        iterations: How often the completion loops; 0 leaves it out.
        fusion: How the completion joins the parse: `blend`, `hidden` or `paper`.
        base: A folder with the default model's base weights, in place of the download.
    """
    from facade_jax.inference.parser import load_parser
    from facade_jax.weights.saved_model import weights_file

    if misplaced := options.keys() & {"scales", "flip", "stride"}:
        raise FacadeError(f"give {min(misplaced)} as passes=Passes({min(misplaced)}=...)")
    return Pipeline(load_parser(model, **options), generator, read_calibration(weights_file(model)))


def _parse_of(source: Source) -> Parse | None:
    source = source.parse if isinstance(source, Scene) else source
    return source if isinstance(source, Parse) else None


def _photo_of(source: Source, refuse_mask: bool = False) -> Photo:
    source = source.parse if isinstance(source, Scene) else source
    with stage("decode"):
        return source.photo if isinstance(source, Parse) else open_photo(source, refuse_mask)
