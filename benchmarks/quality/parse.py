"""How well a model parses buildings outside Paris, on photos that no shipped model has seen.

    python -m benchmarks.quality.parse SETS [--model DIR] [--part etrims houses ...]

benchmarks/records/quality.md gives each row's method.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import cv2
import numpy as np

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.records import RECORDS
from benchmarks.harness.tables import markdown
from benchmarks.quality import default_model
from benchmarks.quality.photos import held_out, sets_parser
from benchmarks.quality.survey import matches
from benchmarks.quality.true_walls import HOUSES
from facade_jax import Parse, Pipeline
from facade_jax.data.cutouts import cutouts_of
from facade_jax.data.datasets import open_dataset, spb
from facade_jax.data.datasets.polygons import Outline, paint
from facade_jax.data.drawn import read_drawings
from facade_jax.data.example import HIDDEN, Example
from facade_jax.data.knowledge import HIDDEN_BUILDING, UNKNOWN, seen
from facade_jax.data.occluders import hide_share
from facade_jax.evaluation.confusion import Confusion
from facade_jax.progress import tracked
from facade_jax.vocabulary import IGNORE

NO_BUILDING = RECORDS / "no_building.txt"
HIDDEN_SHARE = (0.2, 0.6)
COPIED = 20
COPIES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "grey": lambda x: cv2.cvtColor(cv2.cvtColor(x, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB),
    "dim": lambda x: cv2.convertScaleAbs(x, alpha=0.35),
    "blurred": lambda x: cv2.GaussianBlur(x, (0, 0), 2),
}

type Rows = Iterator[tuple[str, str]]


class Overlaps:
    """An IoU for each name, over all the photos."""

    def __init__(self) -> None:
        self._tallies: dict[str, Confusion] = defaultdict(lambda: Confusion(("no", "yes")))

    def add(self, name: str, true: np.ndarray, found: np.ndarray, scored: np.ndarray) -> None:
        self._tallies[name].add(true[scored], found[scored])

    def rows(self, title: str) -> Rows:
        for name, tally in self._tallies.items():
            iou = tally.scores().iou["yes"]
            yield title.format(name), "" if iou is None else f"{iou:.1f}"


def called(parse: Parse, *names: str) -> np.ndarray:
    return np.isin(parse.labels, [at for at, name in enumerate(parse.classes) if name in names])


def on_etrims(pipeline: Pipeline, sets: Path) -> Rows:
    photos, overlaps = open_dataset("etrims", sets), Overlaps()
    for photo, labels, occlusion in map(photos.example, tracked("etrims", photos.stems)):
        parse, scored = pipeline(photo), (labels != IGNORE) & (occlusion != HIDDEN)
        for name, ours in {"window": ["window"], "door": ["door", "garage"]}.items():
            overlaps.add(name, labels == photos.classes.index(name), called(parse, *ours), scored)
    yield from overlaps.rows("eTRIMS: {} IoU")


def on_houses(pipeline: Pipeline, sets: Path) -> Rows:
    houses, overlaps, strays = read_drawings(HOUSES), Overlaps(), []
    for name, drawing in tracked("houses", houses.items()):
        parse = pipeline(sets / name)
        known = drawing.known(parse.labels.shape)
        scored = (known != UNKNOWN) & (known != HIDDEN_BUILDING)
        for own in ("roof", "garage", "wall", "window", "door"):
            overlaps.add(own, known == seen(own), called(parse, own), scored)
        strays.append(stray_windows(parse, known == seen("outside")))
    yield from overlaps.rows("Houses, model-labelled: {} IoU")
    inferred = sum("inferred" in x for x in strays)
    yield "Houses with a window inferred off the building", f"{inferred} of {len(houses)}"
    yield "Houses with any window off the building", f"{sum(map(bool, strays))} of {len(houses)}"


def stray_windows(parse: Parse, is_outside: np.ndarray) -> list[str]:
    """The visibility of each that lies mostly outside."""
    windows = [x for x in parse.elements if x.class_name == "window"]
    covers = (paint([Outline(1, x.polygon)], is_outside.shape, 0) > 0 for x in windows)
    pairs = zip(windows, covers, strict=True)
    return [x.visibility for x, cover in pairs if 2 * is_outside[cover].sum() > cover.sum()]


def on_spb(pipeline: Pipeline, sets: Path) -> Rows:
    photos, counts = open_dataset("spb", sets), defaultdict(list)
    for stem in tracked("spb", photos.parts["test"]):
        parse = pipeline(photos.photo(stem))
        boxes = spb.read_boxes(photos.photo_files[stem], parse.labels.shape)
        for ours in (["window"], ["window", "shop"], ["door", "garage"]):
            found, true = boxes_of(parse, ours), boxes[ours[0]]
            # Its boxes may overlap, so that one of ours could match two.
            hits = min(matches(found, true), matches(true, found))
            counts[" or ".join(ours)].append((2 * hits, len(found) + len(true)))
    for name, own in counts.items():
        yield f"spb: F1 of {name} boxes at IoU 0.5", f"{np.divide(*np.sum(own, axis=0)):.2f}"


def boxes_of(parse: Parse, names: Collection[str]) -> np.ndarray:
    polygons = (x.polygon for x in parse.elements if x.class_name in names)
    return np.reshape([(x.min(axis=0), x.max(axis=0)) for x in polygons], (-1, 4))


def without_buildings(pipeline: Pipeline, sets: Path) -> Rows:
    names = NO_BUILDING.read_text("utf-8").split()
    scenes = (pipeline.measure(sets / name) for name in tracked("no building", names))
    found = sum(bool(scene.facades) for scene in scenes)
    yield "Photos with no building, in which a facade is found", f"{found} of {len(names)}"


def on_public_sets(pipeline: Pipeline, sets: Path) -> Rows:
    wanted = {"cmp": ["window", "shop"], "hslu": ["window", "shop"], "ecp": ["window"]}
    for name, classes in wanted.items():
        scores = default_model.score(pipeline, held_out(sets, name))
        yield from ((f"{name.upper()}: {x} IoU", f"{scores[x]:.1f}") for x in classes)


def behind_trees(pipeline: Pipeline, sets: Path) -> Rows:
    photos, streets, overlaps = held_out(sets, "cmp"), held_out(sets, "hslu"), Overlaps()

    def without_cars(stem: str) -> Example:
        photo, labels, _ = streets.example(stem)
        return Example(photo, labels, (labels == streets.classes.index("vegetation")).view("u1"))

    trees = cutouts_of(dataclasses.replace(streets, read_example=without_cars))
    for seed, stem in enumerate(tracked("behind trees", photos.stems)):
        rng = np.random.default_rng(seed)
        own, _ = hide_share(photos.example(stem), photos.classes, rng, trees, HIDDEN_SHARE)
        true = own.labels == photos.classes.index("window")
        overlaps.add("window", true, called(pipeline(own.photo), "window"), own.occlusion == HIDDEN)
    yield from overlaps.rows("CMP behind HSLU's test trees: hidden {} IoU")


def on_copies(pipeline: Pipeline, sets: Path) -> Rows:
    photos, overlaps = open_dataset("etrims", sets), Overlaps()
    for photo in map(photos.photo, tracked("copies", photos.sample(COPIED))):
        windows = called(pipeline(photo), "window")
        for name, copy in COPIES.items():
            overlaps.add(name, windows, called(pipeline(copy(photo)), "window"), windows | True)
    yield from overlaps.rows("A {} copy: window IoU with the original's parse")


PARTS = {
    "etrims": on_etrims,
    "houses": on_houses,
    "spb": on_spb,
    "no_building": without_buildings,
    "public": on_public_sets,
    "hidden": behind_trees,
    "copies": on_copies,
}


def main() -> None:
    arguments = sets_parser(__doc__)
    arguments.add_argument("--model", type=Path, metavar="DIR")
    arguments.add_argument("--part", nargs="+", choices=PARTS, default=list(PARTS))
    args = arguments.parse_args()
    pipeline = facade_jax.load(args.model)
    lines = [list(row) for part in args.part for row in PARTS[part](pipeline, args.sets)]
    print(markdown(["", "Score"], lines))


if __name__ == "__main__":
    command.run(main)
