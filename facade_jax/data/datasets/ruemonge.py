"""RueMonge 2014 (Riemenschneider et al.), as split and distributed for Pyramid ALKNet."""

from functools import partial
from pathlib import Path, PurePosixPath

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import Pairs, files_by_stem, locate, mask_dataset, pair_files
from facade_jax.errors import FacadeError, name_some
from facade_jax.imaging.masks.files import read_mask
from facade_jax.text import read_text

CLASSES = ("window", "wall", "balcony", "door", "roof", "sky", "shop")


def open_ruemonge(root: Path) -> Dataset:
    folder = locate(
        root, ["train/img", "val/img"], ["data/RueMonge2014", "RueMonge2014", "ruemonge2014"]
    )
    train, val = _pairs(folder, "train"), _pairs(folder, "val")
    if shared := sorted(train.keys() & val.keys()):
        raise FacadeError(f"{folder}: train and val both hold {name_some(shared)}")
    read_labels = partial(read_mask, classes=CLASSES, first_id=1)
    parts = {"train": tuple(train), "val": tuple(val)}
    return mask_dataset("ruemonge", CLASSES, train | val, read_labels, parts)


def _pairs(folder: Path, part: str) -> Pairs:
    """The photos that the part's list names, or all in its folder if there is no list."""
    photos, labels = files_by_stem(folder / part / "img"), files_by_stem(folder / part / "label")
    listing = folder / f"{part}.txt"
    if listing.exists():
        lines = filter(str.strip, read_text(listing).splitlines())
        stems = {PurePosixPath(line.split()[0]).stem for line in lines}
        if not stems:
            raise FacadeError(f"{listing}: lists no photos")
        if absent := sorted(stems - photos.keys()):
            raise FacadeError(f"{listing}: {part}/img has no {name_some(absent)}")
        photos = {stem: path for stem, path in photos.items() if stem in stems}
        labels = {stem: path for stem, path in labels.items() if stem in stems}
    return pair_files(photos, labels)
