"""ECP (Teboul 2010), with the eight-class masks that DeepFacade distributes."""

from functools import partial
from pathlib import Path

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import files_by_stem, locate, mask_dataset, pair_files
from facade_jax.imaging.classes import ECP_COLOURS
from facade_jax.imaging.masks.files import read_mask

CLASSES = tuple(ECP_COLOURS)

_DISTRIBUTED_WITHOUT_MASK = ("monge_51", "monge_52", "monge_75bis", "monge_85", "monge_89")


def open_ecp(root: Path) -> Dataset:
    folder = locate(root, ["images", "masks"], ["ECP", "ecp"])
    pairs = pair_files(
        files_by_stem(folder / "images"),
        files_by_stem(folder / "masks", ending="_mask"),
        unlabelled=_DISTRIBUTED_WITHOUT_MASK,
    )
    return mask_dataset("ecp", CLASSES, pairs, partial(read_mask, classes=CLASSES))
