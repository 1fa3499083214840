"""Pairing photos with the masks that some model made of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from facade_jax.errors import FacadeError, name_some
from facade_jax.files import digest_of
from facade_jax.imaging.image_files import images_under
from facade_jax.imaging.results import real_path, results_among
from facade_jax.jobs.runner.identity import state_of
from facade_jax.jobs.runner.names import result_names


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


def masks_of_photos(photos: Mapping[Path, str], masks: Mapping[str, Path]) -> dict[Path, str]:
    """Each photo's mask: the one that we made of it, or that has its name, or an end of its path.

    `photos` have their paths within their input folders. A mask that would fit two photos by
    name is given to neither.
    """
    made = _made_from(photos, masks)
    available = set(masks) - set(made.values())
    names = {photo: name for photo, name in result_names(photos).items() if photo not in made}
    exact = {photo: name for photo, name in names.items() if name in available}
    available -= set(exact.values())
    fits = {
        photo: next((end for end in _path_ends(photo) if end in available), None)
        for photo in names
        if photo not in exact
    }
    uses = Counter(fits.values())
    return made | exact | {photo: mask for photo, mask in fits.items() if mask and uses[mask] == 1}


def _made_from(photos: Iterable[Path], masks: Mapping[str, Path]) -> dict[Path, str]:
    """By the record of their folder, which knows a photo by its place or else by its bytes."""
    results = results_among(masks.values())
    known = {name: results[x] for name, x in masks.items() if x in results and results[x].digest}
    by_place = {result.photo: name for name, result in known.items()}
    pairs = {x: by_place[real_path(x)] for x in photos if real_path(x) in by_place}
    paired = set(pairs.values())
    by_digest = {result.digest: name for name, result in known.items() if name not in paired}
    sizes = {known[name].size for name in by_digest.values()}
    for photo in (x for x in photos if x not in pairs and state_of(x)[0] in sizes):
        if name := by_digest.pop(digest_of(photo), None):
            pairs[photo] = name
    return pairs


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
    photos: Mapping[Path, str], masks: Mapping[str, Path], given: Path
) -> dict[Path, Path]:
    if "" in masks and len(photos) > 1:
        raise FacadeError(f"{given}: one mask fits one photo; for several, give a folder of masks")
    pairs = dict.fromkeys(photos, "") if "" in masks else masks_of_photos(photos, masks)
    if not pairs:
        raise FacadeError(f"{given}: no mask is named after one of the photos")
    return {photo: masks[name] for photo, name in pairs.items()}


def _path_ends(photo: Path) -> list[str]:
    parts = photo.absolute().with_suffix("").parts
    ends = ["/".join(parts[start:]) for start in range(1, len(parts))]
    return [name for end in ends for name in (f"{end}_{photo.suffix[1:]}", end)]
