"""Pairing photos with the masks that some model made of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from facade_jax.data.datasets.dataset import name_some
from facade_jax.data.photos import images_under
from facade_jax.errors import FacadeError


def masks_of_stems(stems: Iterable[str], masks: Iterable[str]) -> dict[str, str]:
    """The mask of each of a dataset's stems that has one, in whichever subfolder it lies."""
    by_name = defaultdict(list)
    for mask in masks:
        by_name[PurePosixPath(mask).name].append(mask)
    pairs = {}
    for stem in stems:
        found = [m for m in by_name[PurePosixPath(stem).name] if f"/{m}".endswith(f"/{stem}")]
        if stem not in found and len(found) > 1:
            raise FacadeError(f"{stem} has several masks ({name_some(found)}); give one folder")
        if found:
            pairs[stem] = stem if stem in found else found[0]
    return pairs


def masks_of_photos(names: Mapping[Path, str], masks: Iterable[str]) -> dict[Path, str]:
    """Each photo's mask: the one with its result's name, or else the longest end of its path.

    A mask that would fit two photos is given to neither.
    """
    available = set(masks)
    exact = {photo: name for photo, name in names.items() if name in available}
    available -= set(exact.values())
    fits = {
        photo: next((end for end in _path_ends(photo) if end in available), None)
        for photo in names
        if photo not in exact
    }
    uses = Counter(fits.values())
    return exact | {photo: mask for photo, mask in fits.items() if mask and uses[mask] == 1}


def hidden_masks(given: Path, inputs: Sequence[Path] = ()) -> dict[str, Path]:
    """The masks of what is hidden in a folder, by their photo's name; or else the one file."""
    if not given.exists():
        raise FacadeError(f"{given}: no such file or folder")
    if not given.is_dir():
        return {"": given}
    files = {x.relative_to(given).with_suffix("").as_posix(): x for x in images_under(given)}

    def ending_in(ending: str) -> dict[str, Path]:
        return {n.removesuffix(ending): x for n, x in files.items() if n.endswith(ending)}

    if ours := ending_in(".occlusion") or ending_in(".painted"):
        return ours
    if given.resolve() not in {(x if x.is_dir() else x.parent).resolve() for x in inputs}:
        return files | ending_in("_mask")
    if not ending_in("_mask"):
        raise FacadeError(f"{given}: holds the photos too, so name its masks STEM_mask.png")
    return ending_in("_mask")


def hidden_masks_of(
    names: Mapping[Path, str], masks: Mapping[str, Path], given: Path
) -> dict[Path, Path]:
    if "" in masks and len(names) > 1:
        raise FacadeError(f"{given}: one mask fits one photo; for several, give a folder of masks")
    pairs = dict.fromkeys(names, "") if "" in masks else masks_of_photos(names, masks)
    if not pairs:
        raise FacadeError(f"{given}: no mask is named after one of the photos")
    return {photo: masks[name] for photo, name in pairs.items()}


def _path_ends(photo: Path) -> list[str]:
    parts = photo.absolute().with_suffix("").parts
    ends = ["/".join(parts[start:]) for start in range(1, len(parts))]
    return [name for end in ends for name in (f"{end}_{photo.suffix[1:]}", end)]
