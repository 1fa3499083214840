"""The main wall of a labelled photo, measured without any of `survey`'s rules."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from benchmarks.harness.records import RECORDS
from facade_jax import Parse
from facade_jax.data.datasets import Dataset, open_dataset
from facade_jax.data.datasets.polygons import Outline, paint
from facade_jax.data.drawn import read_drawings
from facade_jax.data.example import HIDDEN
from facade_jax.data.knowledge import CLASSES, HIDDEN_BUILDING, seen
from facade_jax.data.synthesis import canvas
from facade_jax.data.synthesis.plan import plan_building
from facade_jax.data.synthesis.scene import render_facade
from facade_jax.facade.camera import project
from facade_jax.facade.layout import Facade, Layout
from facade_jax.files import read_json
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.photo import Photo
from facade_jax.vocabulary import IN_WALL, classes_among

HOUSES, ETRIMS = RECORDS / "houses.json", RECORDS / "etrims_walls.json"
STRIPS = 50
"""eTRIMS's walls are cut into so many level strips, to complete what is hidden."""


class TrueWall(NamedTuple):
    name: str
    photo: np.ndarray
    labels: np.ndarray
    """What a faultless model would give, also behind trees."""
    classes: tuple[str, ...]
    hidden: np.ndarray
    gross: np.ndarray
    """bool: the main wall in the photo."""
    ratio: float
    storeys: int | None = None
    size: tuple[float, float] | None = None
    """Its height to the eaves and its width, in metres."""

    def true_parse(self) -> Parse:
        return Parse.of_mask(Photo(self.photo), self.labels, self.classes, self.hidden)

    def place_in(self, layout: Layout) -> int | None:
        """That of the facade which covers most of it."""
        rows, columns = (4 * x + 2 for x in np.nonzero(self.gross[2::4, 2::4]))
        outlines = [shapely.Polygon(x.photo_polygon) for x in layout.facades]
        covered = [shapely.contains_xy(x, columns, rows).sum() for x in outlines]
        return int(np.argmax(covered)) if any(covered) else None

    def fit_of(self, facade: Facade) -> tuple[float, float]:
        """The share of its width that lies in the facade, and the share of the facade's in it."""
        rows, columns = np.nonzero(self.gross)
        middle = abs(rows - np.median(rows)) < rows.std()
        points = np.c_[columns[middle], rows[middle]]
        left, right = np.percentile(project(np.array(facade.from_photo), points)[:, 0], (0.5, 99.5))
        shared = max(0, min(right, facade.wall.right) - max(left, facade.wall.left))
        return shared / (right - left), shared / facade.wall.width


def _frontal(
    name: str, photo: np.ndarray, labels: np.ndarray, classes: Sequence[str], hidden: np.ndarray
) -> TrueWall:
    """All of the labels' wall, as it lies in the photo."""
    gross = np.isin(labels, classes_among(IN_WALL, classes))
    ratio = np.count_nonzero(labels == classes.index("window")) / np.count_nonzero(gross)
    return TrueWall(name, photo, labels, tuple(classes), hidden, gross, ratio)


def rectified_walls(photos: Dataset) -> Iterator[TrueWall]:
    for stem in photos.stems:
        photo, labels, _ = photos.example(stem)
        yield _frontal(stem, photo, labels, photos.classes, np.zeros(labels.shape, bool))


def drawn_walls(sets: Path, file: Path = HOUSES) -> Iterator[TrueWall]:
    for name, drawing in read_drawings(file).items():
        if drawing.storeys:
            photo = read_photo(sets / name)
            behind = [x for x in drawing.shapes if x.label != HIDDEN_BUILDING]
            known = drawing._replace(shapes=behind).known(photo.shape)
            labels = np.select([known == seen(x) for x in CLASSES], range(len(CLASSES)))
            hidden = drawing.known(photo.shape) == HIDDEN_BUILDING
            wall = _frontal(name, photo, labels.astype(np.uint8), CLASSES, hidden)
            yield wall._replace(storeys=drawing.storeys)


def rendered_walls(seeds: Iterable[int]) -> Iterator[TrueWall]:
    for seed in seeds:
        height, width = render_facade(seed).labels.shape
        photo, labels, occlusion = render_facade(seed, (2 * height, 2 * width))
        plan = plan_building(np.random.default_rng(seed))  # The first thing that a seed decides.
        wall = _frontal(str(seed), photo, labels, canvas.CLASSES, occlusion == HIDDEN)
        yield wall._replace(storeys=len(plan.floors) + 1, size=(plan.wall.height, plan.wall.width))


def etrims_walls(sets: Path) -> Iterator[TrueWall]:
    """Its class `building` holds roofs and neighbours too, so each wall has a drawn outline."""
    photos, square = open_dataset("etrims", sets), np.array([(0, 0), (1, 0), (1, 1), (0, 1)], "f4")
    for stem, drawn in read_json(ETRIMS).items():
        photo, own, occlusion = photos.example(stem)
        polygons = [np.reshape(x, (-1, 2)) for x in (drawn["corners"], *drawn.get("gables", ()))]
        inside = paint([Outline(1, x) for x in polygons], own.shape, 0).view(bool)
        to_square = cv2.getPerspectiveTransform(polygons[0].astype("f4"), square)
        points = np.dstack(np.indices(own.shape)[::-1]) + 0.5
        across, down = np.moveaxis(project(to_square, points), -1, 0)

        names = ("building", "door", "window", "sky", "road", "pavement")
        ours = [CLASSES.index(x) for x in ("wall", "door", "window", "sky", "ground", "ground")]
        is_named = [own == photos.classes.index(name) for name in names]
        labels, is_built = np.select(is_named, ours).astype(np.uint8), np.any(is_named[:3], axis=0)
        hidden = inside & (occlusion == HIDDEN)
        labels[is_named[0] & (down < 0) & ~inside] = CLASSES.index("roof")
        labels[hidden] = CLASSES.index("wall")

        dormers = is_named[2] & (down < 0) & (abs(across - 0.5) < 0.5)  # They count, as in ECP.
        gross = inside & (is_built | hidden) | dormers
        areas = abs(points[gross] @ to_square[2, :2] + to_square[2, 2]) ** -3
        strips = (STRIPS * down[gross]).astype(int).clip(0)
        whole, shown, windows = (
            np.bincount(strips, areas * x[gross]) for x in (gross, is_built, is_named[2])
        )
        # A hidden part has the windows of the rest of its strip.
        ratio = float((windows * whole / np.maximum(shown, whole / 2).clip(1e-30)).sum())
        yield TrueWall(
            stem, photo, labels, CLASSES, hidden, gross, ratio / whole.sum(), drawn["storeys"]
        )
