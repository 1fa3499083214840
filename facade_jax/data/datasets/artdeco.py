"""Paris Art-deco (Gadde, Marlet and Paragios 2016), whose labels are matrices in text files."""

from pathlib import Path

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import Header, files_by_stem, locate, mask_dataset, pair_files
from facade_jax.errors import FacadeError
from facade_jax.imaging.masks.reader import labels_from_ids
from facade_jax.text import read_text

CLASSES = ("door", "shop", "balcony", "window", "wall", "sky", "roof")


def open_artdeco(root: Path) -> Dataset:
    folder = locate(root, ["images", "labels"], ["ParisArtDecoFacadesDataset", "artdeco"])
    pairs = pair_files(files_by_stem(folder / "images"), files_by_stem(folder / "labels", {".txt"}))
    return mask_dataset("artdeco", CLASSES, pairs, read_matrix, labels_header=_matrix_header)


def read_matrix(path: Path) -> np.ndarray:
    try:
        ids = np.loadtxt(_rows(path), np.int16, ndmin=2)
    except ValueError as error:
        reason = str(error).partition(";")[0]  # What follows is advice on NumPy's arguments.
        raise FacadeError(f"{path}: not a matrix of class ids ({reason})") from error
    return labels_from_ids(ids, CLASSES, path)


def _matrix_header(path: Path) -> Header:
    rows = _rows(path)
    return (len(rows), len(rows[0].split())), 1


def _rows(path: Path) -> list[str]:
    rows = [row for row in read_text(path).split("\n") if row.strip()]
    if not rows:
        raise FacadeError(f"{path}: the file is empty")
    return rows
