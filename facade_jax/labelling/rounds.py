"""Writing one round of labels, with sheets to judge them by. A stopped round goes on."""

import hashlib
import itertools
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from facade_jax.data.datasets.model_labelled import mask_name
from facade_jax.data.knowledge import ANY_VIEW, BEHIND, CLASSES, as_masks, read_known, write_known
from facade_jax.errors import FacadeError
from facade_jax.files import read_json, write_json
from facade_jax.imaging.image_files import is_clutter, read_photo
from facade_jax.imaging.pictures import coloured, side_by_side, write_picture
from facade_jax.imaging.scaling import resize, resize_mask
from facade_jax.labelling.photos import Photos
from facade_jax.progress import say, tracked
from facade_jax.threads import map_photos
from facade_jax.vocabulary import IGNORE

FINEST = 768
"""No mask's longer side is more."""
A_SHEET, COLUMNS, PANEL = 24, 6, (180, 220)
_RECORD, _SHOWN = "round.json", (*CLASSES, "hidden")


def write_round(
    photos: Photos,
    drawn: Collection[str],
    label: Callable[[str], np.ndarray],
    made_by: object,
    work: Path,
    out: Path,
) -> None:
    """`label` makes the mask of a photo, by its name. `made_by` changes whenever that would."""
    _claim(out, hashlib.sha256(repr((made_by, list(photos))).encode()).hexdigest())
    files = {name: out / mask_name(name, name in drawn) for name in photos}
    left = [name for name, file in files.items() if not file.exists()]
    for name, known in map_photos("Labelling", label, left):
        write_known(files[name], known)

    def panel(name: str) -> np.ndarray:
        known = read_known(str(files[name]), files[name].read_bytes())
        return picture_of(resize(read_photo(photos[name]), PANEL), resize_mask(known, PANEL))

    folder = work / "sheets" / out.resolve().name
    sheets = list(enumerate(itertools.batched(photos, A_SHEET), start=1))
    for number, names in tracked("Drawing", sheets, "sheet"):
        sheet = side_by_side({x: panel(x) for x in names}, _SHOWN, COLUMNS, cut_titles=True)
        write_picture(folder / f"{number}.jpg", sheet)
    say(f"Look at the sheets in {folder}; a pixel with no colour may be of several classes")


def picture_of(photo: np.ndarray, known: np.ndarray) -> np.ndarray:
    labels = np.where(known & ANY_VIEW == BEHIND, np.uint8(len(CLASSES)), as_masks(known, ())[0])
    return np.where(labels[..., None] == IGNORE, photo, photo // 2 + coloured(labels, _SHOWN) // 2)


def _claim(out: Path, fingerprint: str) -> None:
    record = {"made_by": fingerprint}
    is_used = out.exists() and not all(is_clutter(x.name) for x in out.iterdir())
    if is_used and not ((out / _RECORD).exists() and read_json(out / _RECORD) == record):
        raise FacadeError(f"{out}: holds other files, or another round's masks; choose another")
    write_json(out / _RECORD, record)
