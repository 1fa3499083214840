"""Several public sets as one, in the default model's classes and without any held-out photo.

A set may merge classes or leave them unlabelled, so a label here can be a union of classes.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.data.cutouts import cutouts_of
from facade_jax.data.datasets import artdeco, cmp, ecp, ruemonge, yolo
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.example import Example
from facade_jax.data.occluders import presumed_occlusion
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError, check_choice
from facade_jax.imaging.classes import label_table
from facade_jax.imaging.surroundings import blank_margins, open_sky
from facade_jax.vocabulary import IGNORE

CLASSES = ("other", "wall", "window", "door", "balcony", "shop", "roof", "sky")
UNIONS = ("wall window", "wall door roof", "other sky", "other wall roof sky", "other roof sky")
LABELS = (*CLASSES, *UNIONS)
KERB = 0.12
"""The share of a photo's height, at its foot, where unlabelled cars may stand."""

_ORNAMENTS = dict.fromkeys(("facade", "cornice", "sill", "deco", "molding", "pillar"), "wall")
_IN_THE_STREET = ("fence", "non-building-infrastructure", "traffic-infrastructure")


class PublicSet(NamedTuple):
    folders: tuple[str, ...]
    open: Callable[[Path], Dataset]
    renamed: dict[str, str | None]
    """Each class that is not one of CLASSES. None is unknown."""
    test_lists: str = ""
    """The split file whose lists 1 and 2 are held out; otherwise the set's own test part is."""
    repeats: int = 1


SOURCES = {
    "ecp": PublicSet(("ecp", "ECP"), ecp.open_ecp, {"chimney": "roof"}, "ecp_pflnet", repeats=3),
    "artdeco": PublicSet(("artdeco",), artdeco.open_artdeco, {}, "artdeco_rpcnet", repeats=2),
    "ruemonge": PublicSet(("ruemonge", "ruemonge2014"), ruemonge.open_ruemonge, {}),
    "cmp": PublicSet(
        ("cmp",), cmp.open_cmp, _ORNAMENTS | {"blind": "wall window", "background": None}
    ),
    "hslu": PublicSet(
        ("hslu",),
        yolo.open_hslu,
        {
            "facade": "wall door roof",
            "balcony-fence": "balcony",
            "background": "other wall roof sky",
            "vegetation": "other sky",
            "car": "other",
            **dict.fromkeys(("street", *_IN_THE_STREET), "other"),
        },
    ),
}


def open_facades(root: Path, names: Sequence[str]) -> Dataset:
    """`root` holds a folder for each named set. A stem is `SET/STEM`."""
    sets = {name: training_photos(root, name) for name in names or SOURCES}

    def read_example(joined_stem: str) -> Example:
        name, _, stem = joined_stem.partition("/")
        return relabelled(sets[name].example(stem), sets[name].classes, name)

    repeats = {f"{name}/{s}": SOURCES[name].repeats for name in sets for s in sets[name].stems}
    return Dataset(
        "facades",
        CLASSES,
        tuple(repeats),
        read_example,
        parts={"train": tuple(repeats)},
        unions=tuple(tuple(union.split()) for union in UNIONS),
        repeats=repeats,
        cutouts=cutouts_of(sets["hslu"], with_trees=True) if "hslu" in sets else None,
    )


def open_source(root: Path, name: str) -> Dataset:
    """One of the sets, whole and with its own labels."""
    folder = source_folder(root, name)
    return SOURCES[name].open(folder)


def source_folder(root: Path, name: str) -> Path:
    check_choice("a set of the facades dataset", name, SOURCES)
    folders = SOURCES[name].folders
    folder = next((root / f for f in folders if (root / f).is_dir()), None)
    if folder is None:
        raise FacadeError(f"{root}: has no folder {' or '.join(folders)}")
    return folder


def training_photos(root: Path, name: str) -> Dataset:
    dataset, source = open_source(root, name), SOURCES[name]
    splits = ("1", "2") if source.test_lists else (None,)
    held = {s for n in splits for s in split_dataset(dataset, source.test_lists, n).test.stems}
    return dataset.subset(stem for stem in dataset.stems if stem not in held)


def relabelled(example: Example, classes: Sequence[str], name: str) -> Example:
    names = (SOURCES[name].renamed.get(old, old) for old in classes)
    labels = label_table([LABELS.index(x) if x else IGNORE for x in names]).take(example.labels)
    if name == "hslu":
        _use_street_geometry(labels, example.labels, classes)
        return example._replace(labels=labels)
    occlusion = presumed_occlusion(example, classes)
    occlusion[int(len(occlusion) * (1 - KERB)) :] = IGNORE
    # Left as they are, the sky and the roofs round these facades would all be learnt as wall.
    if name == "cmp":
        _label_cmp_surroundings(labels, example, classes)
    if name == "ruemonge":
        labels[open_sky(example.photo, labels == IGNORE)] = LABELS.index("sky")
    return Example(example.photo, labels, occlusion)


def _label_cmp_surroundings(labels: np.ndarray, example: Example, classes: Sequence[str]) -> None:
    """CMP's "facade" is a rectangle, which often takes in sky, roof and blank margins."""
    is_unknown, is_plain = labels == IGNORE, example.labels == classes.index("facade")
    # A neighbour's windows may be labelled, but not its wall.
    has_wall = (labels == LABELS.index("wall")).mean(axis=0) > 0.25
    labels[_from_the_top(is_unknown) & has_wall] = LABELS.index("other roof sky")
    labels[_from_the_top(is_unknown[::-1])[::-1] & has_wall] = LABELS.index("other")
    above_windows = _from_the_top((labels == LABELS.index("window")).mean(axis=1) < 0.05)
    is_loose = is_plain & above_windows[:, None]
    labels[is_loose & _from_the_top(is_plain | is_unknown)] = LABELS.index("other wall roof sky")
    labels[open_sky(example.photo, is_unknown | is_loose)] = LABELS.index("sky")
    labels[blank_margins(example.photo)] = LABELS.index("other")


def _from_the_top(mask: np.ndarray) -> np.ndarray:
    """Each column's unbroken run."""
    return np.logical_and.accumulate(mask, axis=0)


def _use_street_geometry(labels: np.ndarray, own: np.ndarray, classes: Sequence[str]) -> None:
    """HSLU labels no sky, and nothing behind an occluder. Position narrows both down."""

    def is_any(*names: str) -> np.ndarray:
        return np.isin(own, [classes.index(name) for name in names])

    labels[_from_the_top(is_any("background"))] = LABELS.index("sky")
    outline = np.zeros_like(labels)
    building = cv2.findNonZero(is_any("facade", "window", "shop", "balcony-fence").view(np.uint8))
    if building is not None:
        cv2.fillConvexPoly(outline, cv2.convexHull(building), (1,))
    labels[outline.view(bool) & is_any("vegetation", "car", *_IN_THE_STREET)] = IGNORE
