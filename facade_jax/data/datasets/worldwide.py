"""The `facades` sets joined with model-labelled photos, in ten classes and with no held-out photo.

Here a pixel is hidden only if a building is behind it. Any other plant or car is `other`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facade_jax.data.cutouts import cutouts_of
from facade_jax.data.datasets import facades
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.model_labelled import Masks
from facade_jax.data.drawn import Drawing, read_drawings
from facade_jax.data.example import HIDDEN, VISIBLE, Example
from facade_jax.data.in_front import CLEAR, behind_things
from facade_jax.data.knowledge import (
    ANY_CLASS,
    ANY_VIEW,
    BUILDING,
    CLASSES,
    IN_VIEW,
    OUTSIDE,
    as_masks,
    bits_of,
    is_only,
    names_in,
    narrowed,
    seen,
)
from facade_jax.data.occluders import is_any, occlusion_or_unknown
from facade_jax.errors import FacadeError, name_some
from facade_jax.vocabulary import IGNORE, IN_WALL, OCCLUDERS, STREET_FURNITURE

UNIONS = (
    "wall window",
    "window shop",
    "wall door",
    "wall shop",
    "wall roof",
    "wall garage",
    "wall ground",
    "roof sky",
    "other ground",
    "other sky",
    "wall window balcony",
    "wall window door shop",
    "wall door roof garage",
    "other roof sky",
    "other wall roof sky",
    "outside",
    "building",
    "building other",
    "building other ground",
)
"""A label says that a pixel is one of these classes, or one of a union's."""
REPEATS = {"ecp": 4, "artdeco": 2, "ruemonge": 1, "cmp": 3, "hslu": 2}
DRAWN_REPEATS, BOXED_REPEATS = 5, 2
_WIDER = {"other": "other ground", "wall door roof": "wall door roof garage"}
"""What a label of `facades` leaves open, now that there are more classes."""

type Reader = Callable[[], tuple[np.ndarray, np.ndarray]]
"""Of a photo, and what is known of it."""


class PublicPhoto(NamedTuple):
    stem: str
    read: Reader
    repeats: int


def open_worldwide(root: Path, masks: Sequence[str], with_public_sets: bool = True) -> Dataset:
    """`root` holds the public sets, and the photos that each folder or ZIP file of masks labels.

    A mask of a public set's photo takes the place of that set's own labels. A JSON file among
    the masks holds drawings of such photos, which only settle what those labels leave open.
    """
    name = "worldwide" if with_public_sets else "model_labelled"
    if not masks:
        raise FacadeError(f"{root}: name the masks of its photos, as in {name}:MASKS")
    sets = public_sets(root) if with_public_sets else {}
    public, folders = public_photos(root, sets), [facades.source_folder(root, x) for x in sets]
    sources = [Path(source).expanduser() for source in masks]
    for file in (x for x in sources if x.suffix == ".json"):
        public |= _with_drawings(public, file)
    readers = {x.stem: x.read for x in public.values()}
    repeats = {x.stem: x.repeats for x in public.values()}
    for own in (Masks(x, root) for x in sources if x.suffix != ".json"):
        others = [x for x in own.photos if x not in public]
        if held := [x for x in others if any(map(own.photos[x].is_relative_to, folders))]:
            fault = f"has masks of photos kept for scoring: {name_some(held)}"
            raise FacadeError(f"{own.source}: {fault}")
        readers |= {public[x].stem: partial(own.labelled, x) for x in own.photos if x in public}
        for photo in others:
            readers[photo] = partial(own.labelled, photo)
            usual = BOXED_REPEATS if photo.startswith("spb/") else 1
            repeats[photo] = DRAWN_REPEATS if photo in own.drawn else usual

    def read_example(stem: str) -> Example:
        photo, known = readers[stem]()
        return Example(photo, *as_masks(known, UNIONS))

    return Dataset(
        name,
        CLASSES,
        tuple(readers),
        read_example,
        parts={"train": tuple(readers)},
        unions=tuple(names_in(bits_of(union)) for union in UNIONS),
        repeats=repeats,
        cutouts=cutouts_of(sets["hslu"], with_trees=True) if sets else None,
        after_pasting=hidden_only_before_buildings,
    )


def public_sets(root: Path) -> dict[str, Dataset]:
    return {name: facades.training_photos(root, name) for name in REPEATS}


def public_photos(root: Path, sets: dict[str, Dataset]) -> dict[str, PublicPhoto]:
    """By each one's path from `root`."""
    return {
        dataset.photo_files[stem].relative_to(root).as_posix(): PublicPhoto(
            f"{name}/{stem}", partial(_public, dataset, stem), REPEATS[name]
        )
        for name, dataset in sets.items()
        for stem in dataset.stems
    }


def _with_drawings(public: dict[str, PublicPhoto], file: Path) -> dict[str, PublicPhoto]:
    def read(photo: PublicPhoto, drawing: Drawing) -> tuple[np.ndarray, np.ndarray]:
        pixels, known = photo.read()
        return pixels, narrowed(known, drawing.known(known.shape) | ANY_VIEW)

    drawn = [(name, public[name], x) for name, x in read_drawings(file).items() if name in public]
    if not drawn:
        raise FacadeError(f"{file}: has no drawing of a training photo of the five public sets")
    return {
        name: PublicPhoto(photo.stem, partial(read, photo, drawing), photo.repeats + 1)
        for name, photo, drawing in drawn
    }


def hidden_only_before_buildings(crop: Example) -> Example:
    """A cut-out is pasted anywhere. Before the sky or a lawn it hides no building."""
    meanings, is_covered = _bits_by_label((*CLASSES, *UNIONS)), crop.occlusion == HIDDEN
    is_outside = is_covered & is_only(meanings, OUTSIDE).take(crop.labels)
    is_unsure = is_covered & ~is_only(meanings, BUILDING).take(crop.labels)
    labels, occlusion = crop.labels.copy(), occlusion_or_unknown(crop).copy()
    labels[is_unsure], occlusion[is_unsure] = IGNORE, IGNORE
    labels[is_outside], occlusion[is_outside] = CLASSES.index("other"), VISIBLE
    return Example(crop.photo, labels, occlusion)


def _public(dataset: Dataset, stem: str) -> tuple[np.ndarray, np.ndarray]:
    return known_of_public(dataset.example(stem), dataset.classes, dataset.name)


def known_of_public(
    own: Example, classes: Sequence[str], name: str
) -> tuple[np.ndarray, np.ndarray]:
    photo, labels, occlusion = facades.relabelled(own, classes, name)
    known = _bits_by_label([_WIDER.get(x, x) for x in facades.LABELS]).take(labels)
    known |= np.where(occlusion == VISIBLE, np.uint16(IN_VIEW), np.uint16(ANY_VIEW))
    if name == "hslu":
        things = is_any(own.labels, classes, OCCLUDERS | STREET_FURNITURE).view(bool)
        walls = is_any(own.labels, classes, IN_WALL).view(bool)
        behind = behind_things(things, walls, np.zeros_like(walls))
        # Its vegetation takes in lawns and the sky between twigs, and its lamps may be on walls.
        is_plant = own.labels == classes.index("vegetation")
        behind[is_plant & (behind & CLEAR == CLEAR)] |= OUTSIDE
        behind[is_any(own.labels, classes, STREET_FURNITURE).view(bool)] |= IN_VIEW
        known[things] = behind[things]
        known[own.labels == classes.index("street")] = seen("ground")
    return photo, known


def _bits_by_label(names: Sequence[str]) -> np.ndarray:
    meanings = np.array(list(map(bits_of, names)), np.uint16)
    return np.pad(meanings, (0, 256 - len(names)), constant_values=ANY_CLASS)
