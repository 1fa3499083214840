"""Removing the occluders from folders of photos."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from facade_jax.data.drawn_masks import read_drawn_mask
from facade_jax.data.masks import write_hidden
from facade_jax.data.metadata import kept_metadata, read_metadata
from facade_jax.data.photos import read_photo, write_image
from facade_jax.data.results import is_result, is_signed, stamped
from facade_jax.errors import FacadeError
from facade_jax.facade import kinds
from facade_jax.jobs.runner.jobs import Jobs, Outcome, Outputs, Photos, as_paths, photos_in
from facade_jax.jobs.runner.matching import hidden_masks, hidden_masks_of
from facade_jax.jobs.runner.reruns import Work
from facade_jax.profiling import recording, stage
from facade_jax.progress import say

if TYPE_CHECKING:
    from facade_jax.facade.inpainting import Painter
    from facade_jax.inference.parser import Parser

_HOLE = ".painted.png"
_PHOTOS = Outputs(
    (".png", _HOLE), lambda x: is_signed(x) and (x.name.endswith(_HOLE) or not is_result(x))
)


def inpaint(
    photos: Photos,
    out: Path | str,
    model: Path | str | None = None,
    *,
    mask: Path | str | None = None,
    generator: Path | str | None = None,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Outcome:
    """Writes each photo without its occluders as STEM.png, and what was painted as a mask.

    Args:
        mask: White where to paint: a file for one photo, or a folder with one for each.
        generator: A saved inpainter, in place of the shipped one.
        shard: Its number from 0, and how many share the photos.
        profile: A folder for a JAX trace of the job's start.
        options: Those of `load`.
    """
    given = hidden_masks(as_paths(mask)[0], as_paths(photos)) if mask else {}
    mask_files = {path.resolve() for path in given.values()}

    def is_no_input(path: Path) -> bool:
        is_earlier = path.resolve().is_relative_to(as_paths(out)[0].resolve()) and is_signed(path)
        return is_earlier or path.resolve() in mask_files

    jobs = Jobs(photos, out, _PHOTOS, partial(photos_in, is_mask=is_no_input), shard=shard)
    jobs.keep_out_of(mask_files)
    masks = hidden_masks_of(jobs.names, given, as_paths(mask)[0]) if mask else None

    from facade_jax.facade.inpainting import Painter  # Bad paths are refused before JAX starts.
    from facade_jax.inference.parser import load

    with recording(profile):
        parser = load(model, **options)
        kinds.surface_table(parser.classes)  # Refuses an unsuitable model once, not for each photo.
        if not (mask or parser.finds_occluders):
            raise FacadeError(f"{model}: has no occlusion mask and no class of trees; give --mask")
        say(f"Inpainting on {parser}")
        painter = Painter(generator, options.get("precision", "auto"))
        return _Inpainting(jobs, parser, painter, masks).run()


class _Inpainting(Work):
    task = "inpainting"
    endings = (_HOLE,)

    def __init__(
        self, jobs: Jobs, parser: "Parser", painter: "Painter", masks: dict[Path, Path] | None
    ) -> None:
        fingerprint = parser.fingerprint(), painter.saved.fingerprint()
        super().__init__(jobs, fingerprint, parser.photos_at_once)
        self._parser, self._painter, self._masks = parser, painter, masks

    def sources(self, path: Path) -> list[Path]:
        if self._masks is not None and path not in self._masks:
            raise FacadeError(f"{path}: has no mask of its own")
        return [path] if self._masks is None else [path, self._masks[path]]

    def make(self, path: Path, name: str, stamp: str) -> None:
        with stage("decode"):
            photo = read_photo(path)
            mask = read_drawn_mask(self._masks[path], photo.shape) if self._masks else None
        lens = read_metadata(path).focal_length
        painted, hole = self._painter(photo, self._parser(photo), mask, lens)
        self.withdraw(name)
        with stage("write"):
            write_hidden(self.jobs.file(name, _HOLE), hole, stamp)
            options = kept_metadata(path) | {"compress_level": 1, "pnginfo": stamped(stamp)}
            write_image(self.jobs.file(name, ".png"), Image.fromarray(painted), **options)
