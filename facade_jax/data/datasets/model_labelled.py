"""Photos with the masks that `facade-jax label` made, under any labels that their authors gave."""

import zipfile
from pathlib import Path, PurePosixPath

import numpy as np

from facade_jax.data.datasets import spb, stanford
from facade_jax.data.held_out import is_held_out
from facade_jax.data.in_front import CLEAR, behind_things
from facade_jax.data.knowledge import (
    ANY_VIEW,
    UNKNOWN,
    bits_of,
    narrowed,
    read_known,
    seen,
    widened,
)
from facade_jax.errors import FacadeError, name_some
from facade_jax.imaging.image_files import images_under, is_clutter, read_photo
from facade_jax.imaging.masks.files import read_mask
from facade_jax.imaging.scaling import resize_mask

_DRAWN = ".drawn"
_SCENES = {
    "sky": "sky",
    "road": "ground",
    "grass": "ground",
    "water": "other",
    "mountain": "other ground",
    "building": "building other",  # It takes in garden walls and bridges.
}
RIM = 0.1
"""The share of a box, on each side, that a leaning or arched opening may leave unfilled."""


def mask_name(photo: str, is_drawn: bool) -> str:
    return f"{photo}{_DRAWN * is_drawn}.png"


class Masks:
    """A folder of masks, or a ZIP file of one. Each has its photo's path from `root`."""

    def __init__(self, source: Path, root: Path) -> None:
        self.source, self.root = source, root
        if source.is_dir():
            files = [x.relative_to(source).as_posix() for x in images_under(source, {".png"})]
            self._read = lambda file: (source / file).read_bytes()
        elif zipfile.is_zipfile(source):
            archive = zipfile.ZipFile(source)
            files, self._read = [x for x in archive.namelist() if _is_mask(x)], archive.read
        else:
            raise FacadeError(f"{source}: not a folder or a ZIP file of `facade-jax label`'s masks")
        self._files = {x[:-4].removesuffix(_DRAWN): x for x in sorted(files)}
        self.photos = {name: root / name for name in self._files}
        self.drawn = {name for name, x in self._files.items() if x == mask_name(name, True)}
        if not files:
            raise FacadeError(f"{source}: holds no masks")
        if missing := [name for name, photo in self.photos.items() if not photo.is_file()]:
            raise FacadeError(
                f"{source} has masks of photos that {root} lacks: {name_some(missing)}"
            )
        if held := [name for name, photo in self.photos.items() if is_held_out(photo)]:
            raise FacadeError(f"{source}: has masks of photos kept for scoring: {name_some(held)}")

    def known(self, name: str) -> np.ndarray:
        file = self._files[name]
        return read_known(f"{self.source}/{file}", self._read(file))

    def labelled(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The photo, and all that is known of it."""
        photo = read_photo(file := self.photos[name])
        known = resize_mask(self.known(name), photo.shape)
        if file.match("spb/images/*/*"):
            known = narrowed(known_of_boxes(spb.read_boxes(file, photo.shape), photo.shape), known)
        elif file.match("stanford/images/*"):
            own = read_mask(file.parents[1] / "masks" / f"{file.stem}.png", stanford.CLASSES)
            known = narrowed(known_of_scene(own), known)
        return photo, known


def _is_mask(name: str) -> bool:
    return name.endswith(".png") and not any(map(is_clutter, PurePosixPath(name).parts))


def known_of_scene(labels: np.ndarray) -> np.ndarray:
    """Of a mask in Stanford's classes."""
    table = np.full(256, UNKNOWN, np.uint16)
    table[list(map(stanford.CLASSES.index, _SCENES))] = list(map(seen, _SCENES.values()))
    things = np.isin(labels, [stanford.CLASSES.index(x) for x in ("tree", "object")])
    building = labels == stanford.CLASSES.index("building")
    behind = behind_things(things, building, np.zeros_like(building))
    known = np.where(things, behind if building.any() else np.uint16(CLEAR), table.take(labels))
    return widened(known, 1)


def known_of_boxes(boxes: dict[str, np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Of spb's boxes. Not every window has one, so nothing is known outside them.

    It calls shop glass window. For us, only a wide opening in the lowest row may be a shop.
    """
    known, windows = np.full(shape[:2], UNKNOWN, np.uint16), boxes["window"]

    def fill(box: np.ndarray, names: str, inset: float = 0) -> None:
        margin = inset * (box[2:] - box[:2])
        left, top, right, bottom = (box + np.r_[margin, -margin]).round().clip(0).astype(int)
        # A box may be drawn over a passer-by.
        known[top:bottom, left:right] = bits_of(names) | ANY_VIEW

    def meaning(box: np.ndarray) -> str:
        is_lowest = (windows[:, 1] < box[3]).all()
        return "window shop" if is_lowest and box[2] - box[0] > box[3] - box[1] else "window"

    for box in boxes["signboard"]:
        fill(box, "wall shop")
    for box in boxes["arch"]:
        fill(box, "other wall door garage ground")
    for box, names in [*((x, meaning(x)) for x in windows), *((x, "door") for x in boxes["door"])]:
        fill(box, f"wall {names}")
        fill(box, names, RIM)
    return known
