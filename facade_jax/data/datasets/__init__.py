"""Every dataset that can be read, opened by name."""

from collections.abc import Callable, Sequence
from pathlib import Path

from facade_jax.data.classes import CLASSES_FILE, read_classes
from facade_jax.data.datasets import artdeco, cfp, cityscapes, cmp, coco, ecp, ruemonge, yolo
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.occluded import open_occluded
from facade_jax.data.datasets.synthetic import open_patterns, open_synthetic
from facade_jax.data.datasets.unlabelled import join_photos, open_photos
from facade_jax.data.datasets.user_folder import open_folder
from facade_jax.errors import FacadeError

__all__ = [
    "DATASET_NAMES",
    "Dataset",
    "class_names",
    "dataset_classes",
    "join_photos",
    "open_dataset",
]


def _open_facades(root: Path, *sets: str) -> Dataset:
    from facade_jax.data.datasets import facades  # It splits datasets, which needs this module.

    return facades.open_facades(root, sets or tuple(facades.SOURCES))


_READERS: dict[str, Callable[..., Dataset]] = {
    "ecp": ecp.open_ecp,
    "artdeco": artdeco.open_artdeco,
    "ruemonge": ruemonge.open_ruemonge,
    "cmp": cmp.open_cmp,
    "cfp": cfp.open_cfp,
    "hslu": yolo.open_hslu,
    "yolo": yolo.open_yolo,
    "coco": coco.open_coco,
    "cityscapes": cityscapes.open_cityscapes,
    "occluded": open_occluded,
    "folder": open_folder,
    "photos": open_photos,
    "facades": _open_facades,
}
_CLASSES = {
    "ecp": ecp.CLASSES,
    "artdeco": artdeco.CLASSES,
    "ruemonge": ruemonge.CLASSES,
    "cmp": cmp.CLASSES,
    "cfp": cfp.CLASSES,
    "hslu": yolo.HSLU_CLASSES,
    "cityscapes": cityscapes.CLASSES,
}
IDS_FROM_ONE = ("ruemonge", "cmp")
_RENDERED = {"synthetic": open_synthetic, "patterns": open_patterns}
DATASET_NAMES = [*_RENDERED, *_READERS]
_TFDS_PREFIX = "tfds:"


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
    dataset = _READERS[name](folder, *filter(None, sets.split("+")))
    if not (dataset.stems or may_be_empty):
        raise FacadeError(f"{folder}: holds no photos of the {name} dataset")
    return dataset


def dataset_classes(name: str) -> tuple[str, ...]:
    """The classes of a dataset, without its files."""
    _check_name(name)
    if name in _RENDERED:
        return _RENDERED[name]().classes
    if name not in _CLASSES:
        raise FacadeError(f"{name} has no fixed classes; give them as a JSON list of names")
    return _CLASSES[name]


def class_names(classes: Sequence[str] | Path | str) -> Sequence[str]:
    """From a list of names, a JSON file of one, or a dataset's name."""
    if not isinstance(classes, Path | str):
        return classes
    path = Path(classes).expanduser()
    if path.name == CLASSES_FILE and not path.exists():
        raise FacadeError(f"{path}: no such file; name the masks' classes with --classes")
    return read_classes(path) if path.suffix == ".json" else dataset_classes(str(classes))


def _check_name(name: str) -> None:
    if name not in DATASET_NAMES and not name.startswith((_TFDS_PREFIX, "facades:")):
        raise FacadeError(
            f"unknown dataset {name!r}; choose from {', '.join(DATASET_NAMES)} or tfds:NAME"
        )
