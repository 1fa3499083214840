"""CFP, the RTFP paper's street photos (Wang et al.): a folder of photos and LabelMe files."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from facade_jax.data.datasets.dataset import Dataset, name_some
from facade_jax.data.datasets.folders import check_same_size, check_stored_size, files_by_stem
from facade_jax.data.datasets.labelme import Annotation, embedded_photo, read_labelme
from facade_jax.data.datasets.polygons import occlusion_from_labels, paint
from facade_jax.data.example import Example
from facade_jax.data.photos import read_photo
from facade_jax.data.shuffle import shuffled
from facade_jax.errors import FacadeError

CLASSES = (
    "background",
    "building",
    "window",
    "sky",
    "roof",
    "door",
    "tree",
    "people",
    "car",
    "sign",
)
_PAINT_ORDER = (
    "background",
    "sky",
    "building",
    "roof",
    "door",
    "window",
    "tree",
    "people",
    "car",
    "sign",
)


def open_cfp(root: Path) -> Dataset:
    files = files_by_stem(root, {".json"})
    annotations = {stem: read_labelme(path, CLASSES) for stem, path in files.items()}
    photo_files = _find_photos(root, files, annotations)

    def read_example(stem: str) -> Example:
        annotation = annotations[stem]
        if stem in photo_files:
            photo = read_photo(photo_files[stem])
        else:
            photo = read_photo(files[stem], embedded_photo(files[stem]))
        if annotation.shape:
            check_same_size(photo_files.get(stem, stem), photo.shape, files[stem], annotation.shape)
        outlines = sorted(
            annotation.outlines, key=lambda outline: _PAINT_ORDER.index(CLASSES[outline.label])
        )
        labels = paint(outlines, photo.shape, CLASSES.index("background"))
        return Example(photo, labels, occlusion_from_labels(labels, CLASSES))

    stems = tuple(sorted(files))
    return Dataset("cfp", CLASSES, stems, read_example, None, _parts(stems), photo_files)


def _find_photos(
    root: Path, files: Mapping[str, Path], annotations: Mapping[str, Annotation]
) -> dict[str, Path]:
    """Pairs by stem first, because `imagePath` goes stale when photos are renamed."""
    beside = files_by_stem(root)
    found = {}
    for stem, annotation in annotations.items():
        named = annotation.photo_path
        candidates = [beside.get(stem), root / named.as_posix(), root / named.name]
        if photo := next((path for path in candidates if path and path.is_file()), None):
            found[stem] = photo
            if annotation.shape:
                check_stored_size(photo, files[stem], annotation.shape)
        elif not annotation.has_photo:
            raise FacadeError(f"no photo for {files[stem]}")

    # Not an error: LabelMe leaves a photo without a file until someone annotates it.
    if found and (unannotated := sorted(set(beside.values()) - set(found.values()))):
        logging.getLogger(__name__).warning("left out, with no labels: %s", name_some(unannotated))
    return found


def _parts(stems: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The paper's 80/10/10 proportions, drawn from the names and not from the directory's order."""
    order = tuple(shuffled(stems, "cfp"))
    tenth = (len(order) + 5) // 10
    return {"train": order[2 * tenth :], "val": order[tenth : 2 * tenth], "test": order[:tenth]}
