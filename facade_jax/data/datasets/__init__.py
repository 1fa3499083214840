"""Every dataset that can be read, opened by name."""

from collections.abc import Callable
from pathlib import Path

from facade_jax.data.datasets import artdeco, ecp
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.synthetic import open_synthetic
from facade_jax.errors import FacadeError

__all__ = ["DATASET_NAMES", "Dataset", "dataset_classes", "open_dataset"]

_READERS: dict[str, Callable[[Path], Dataset]] = {
    "ecp": ecp.open_ecp,
    "artdeco": artdeco.open_artdeco,
}
_CLASSES = {
    "ecp": ecp.CLASSES,
    "artdeco": artdeco.CLASSES,
}
DATASET_NAMES = ["synthetic", *_READERS]


def open_dataset(name: str, root: Path | str | None = None) -> Dataset:
    """The dataset `name` in the folder `root`. Files are paired now, and read when asked for."""
    _check_name(name)
    if name == "synthetic":
        return open_synthetic()
    if not root:
        raise FacadeError(f"the {name} dataset needs its folder: give --data or config.data.root")
    folder = Path(root).expanduser()
    if not folder.is_dir():
        raise FacadeError(f"{folder}: no such folder")
    dataset = _READERS[name](folder)
    if not dataset.stems:
        raise FacadeError(f"{folder}: holds no photos of the {name} dataset")
    return dataset


def dataset_classes(name: str) -> tuple[str, ...]:
    """The classes of a dataset, without its files."""
    _check_name(name)
    if name == "synthetic":
        return open_synthetic().classes
    if name not in _CLASSES:
        raise FacadeError(f"{name} has no fixed classes; give them as a JSON list of names")
    return _CLASSES[name]


def _check_name(name: str) -> None:
    if name not in DATASET_NAMES:
        raise FacadeError(f"unknown dataset {name!r}; choose from {', '.join(DATASET_NAMES)}")
