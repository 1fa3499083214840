"""Every dataset that can be read, opened by name."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from facade_jax.data.datasets import (
    artdeco,
    cfp,
    cityscapes,
    cmp,
    coco,
    ecp,
    etrims,
    ruemonge,
    spb,
    stanford,
    yolo,
)
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.occluded import open_occluded
from facade_jax.data.datasets.synthetic import open_patterns, open_synthetic
from facade_jax.data.datasets.unlabelled import join_photos, open_photos
from facade_jax.data.datasets.user_folder import open_folder
from facade_jax.errors import FacadeError
from facade_jax.imaging.class_tables import TABLES
from facade_jax.imaging.classes import CLASSES_FILE, read_classes, read_colours
from facade_jax.imaging.masks.folder import MaskFolder, class_file_of

__all__ = [
    "DATASET_NAMES",
    "Dataset",
    "dataset_classes",
    "join_photos",
    "open_dataset",
    "open_masks",
]


def _open_facades(root: Path, *sets: str) -> Dataset:
    from facade_jax.data.datasets import facades  # It splits datasets, which needs this module.

    return facades.open_facades(root, sets)


def _open_worldwide(root: Path, *masks: str, with_public_sets: bool = True) -> Dataset:
    from facade_jax.data.datasets import worldwide  # Likewise.

    return worldwide.open_worldwide(root, masks, with_public_sets)


_READERS: dict[str, tuple[Callable[..., Dataset], tuple[str, ...]]] = {
    "ecp": (ecp.open_ecp, ecp.CLASSES),
    "artdeco": (artdeco.open_artdeco, artdeco.CLASSES),
    "ruemonge": (ruemonge.open_ruemonge, ruemonge.CLASSES),
    "cmp": (cmp.open_cmp, cmp.CLASSES),
    "cfp": (cfp.open_cfp, cfp.CLASSES),
    "hslu": (yolo.open_hslu, yolo.HSLU_CLASSES),
    "etrims": (etrims.open_etrims, etrims.CLASSES),
    "spb": (spb.open_spb, spb.CLASSES),
    "stanford": (stanford.open_stanford, stanford.CLASSES),
    "yolo": (yolo.open_yolo, ()),
    "coco": (coco.open_coco, ()),
    "cityscapes": (cityscapes.open_cityscapes, cityscapes.CLASSES),
    "occluded": (open_occluded, ()),
    "folder": (open_folder, ()),
    "photos": (open_photos, ()),
    "facades": (_open_facades, ()),
    "worldwide": (_open_worldwide, ()),
    "model_labelled": (partial(_open_worldwide, with_public_sets=False), ()),
}
"""Each one's reader, and its classes unless its files name them."""
IDS_FROM_ONE = ("ruemonge", "cmp", "etrims")
_RENDERED = {"synthetic": open_synthetic, "patterns": open_patterns}
DATASET_NAMES = [*_RENDERED, *_READERS]
_TFDS_PREFIX, _JOINED = "tfds:", ("facades:", "worldwide:", "model_labelled:")


def open_dataset(
    name: str, root: Path | str | None = None, with_labels: bool = True, may_be_empty: bool = False
) -> Dataset:
    """The dataset `name` in the folder `root`. Files are paired now, and read when asked for.

    A caller that needs only photos can say so; a TFDS dataset's masks are then never examined.
    """
    _check_name(name)
    if name in _RENDERED:
        return _RENDERED[name]()
    if name.startswith(_TFDS_PREFIX):
        from facade_jax.data.tfds.reader import open_tfds

        return open_tfds(name.removeprefix(_TFDS_PREFIX), root, with_labels)
    if not root:
        raise FacadeError(f"the {name} dataset needs its folder: give --data or config.data.root")
    folder = Path(root).expanduser()
    if not folder.is_dir():
        raise FacadeError(f"{folder}: no such folder")
    name, _, sets = name.partition(":")
    dataset = _READERS[name][0](folder, *filter(None, sets.split("+")))
    if not (dataset.stems or may_be_empty):
        raise FacadeError(f"{folder}: holds no photos of the {name} dataset")
    return dataset


def dataset_classes(name: str) -> tuple[str, ...]:
    """The classes of a dataset, without its files."""
    _check_name(name)
    if name in _RENDERED:
        return _RENDERED[name]().classes
    if name not in _READERS or not (classes := _READERS[name][1]):
        raise FacadeError(f"{name} has no fixed classes; give them as a JSON list of names")
    return classes


def open_masks(
    folder: Path, classes: Sequence[str] | Path | str | None, from_one: bool = False
) -> MaskFolder:
    """`classes` is a list of names, a class file or a dataset's name, if the folder has no file."""
    colours = None
    if not (classes := classes or class_file_of(folder)):
        raise FacadeError(
            f"{folder / CLASSES_FILE}: no such file; name the masks' classes with --classes"
        )
    if isinstance(classes, Path | str):
        path = Path(classes).expanduser()
        if path.suffix == ".json" or path.name in TABLES:
            classes, colours = read_classes(path), read_colours(path)
        else:
            classes = dataset_classes(str(classes))
    return MaskFolder(folder, ("other", *classes) if from_one else classes, from_one, colours)


def _check_name(name: str) -> None:
    if name not in DATASET_NAMES and not name.startswith((_TFDS_PREFIX, *_JOINED)):
        raise FacadeError(
            f"unknown dataset {name!r}; choose from {', '.join(DATASET_NAMES)} or tfds:NAME"
        )
