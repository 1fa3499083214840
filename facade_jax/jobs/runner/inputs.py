"""Finding the photos that a command is given, without the masks and results among them."""

from collections import Counter
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

from facade_jax.errors import FacadeError, name_some
from facade_jax.imaging.image_files import find_photos
from facade_jax.imaging.masks.detection import looks_like_mask
from facade_jax.imaging.results import Result, results_among
from facade_jax.progress import warn

Photos = Path | str | Iterable[Path | str]
"""Files or folders."""


class Inputs(NamedTuple):
    within: dict[Path, str]
    """Each file, with its path within the folder that was given."""
    folders: frozenset[Path]

    @classmethod
    def of(cls, files: Iterable[Path], given: list[Path]) -> Self:
        inputs = cls({}, frozenset(path for path in given if path.is_dir()))
        for file in files:
            outermost = [file.parent, *inputs.holding(file)][-1]
            inputs.within[file] = file.relative_to(outermost).as_posix()
        return inputs

    def holding(self, file: Path) -> list[Path]:
        """The given folders that it lies in, from the innermost."""
        found = (folder for folder in file.parents if folder in self.folders)
        return [x for x in found if ".." not in file.parts[len(x.parts) :]]

    def is_from_folder(self, file: Path) -> bool:
        return bool(self.holding(file))


def as_paths(photos: Photos) -> list[Path]:
    given = (
        list(photos) if isinstance(photos, Iterable) and not isinstance(photos, str) else [photos]
    )
    if not all(isinstance(path, str | PathLike) for path in given):
        raise FacadeError("give files or folders here; for a photo in memory, call the pipeline")
    return [Path(path).expanduser() for path in given]


def photos_in(photos: Photos, masks: Collection[Path] = ()) -> Inputs:
    """A folder's earlier results are left out, and so are the `masks` that the job is given."""
    given, known = as_paths(photos), {path.resolve() for path in masks}
    found, named = find_photos(given), set(given)
    results, inputs = results_among(found), Inputs.of(found, given)

    def is_repeat(path: Path, result: Result) -> bool:
        """An inpainted photo is a photo, unless its original lies in the same input folder."""
        if result.kind != "painted" or result.photo is None:
            return True
        return all(result.photo.is_relative_to(x.resolve()) for x in inputs.holding(path))

    found = [x for x in found if x in named or x not in results or not is_repeat(x, results[x])]
    found = [x for x in found if x in named or not known or x.resolve() not in known]
    # Any other mask is noticed at its turn. One beside its photo must not cost that its name.
    stems = Counter(x.with_suffix("") for x in found)
    masks = {x for x in found if stems[x.with_suffix("")] > 1 and looks_like_mask(x)}
    if not (kept := [x for x in found if x not in masks]):
        raise FacadeError(f"only masks and earlier results are in {name_some(given)}")
    say_left_out(masks)
    return Inputs({x: inputs.within[x] for x in kept}, inputs.folders)


def say_left_out(masks: Collection[Path]) -> None:
    if masks:
        warn(f"Left out, as masks and not photos: {name_some(sorted(masks))}")
