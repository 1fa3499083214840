"""Calibrates a model's 90% intervals, and writes `calibration.json` beside its weights.

    python -m benchmarks.quality.calibration SETS [--model DIR]

It measures twenty held-out houses that no benchmark scores, and those training photos of ECP, CMP,
Art-deco and labels/drawn.json that the model was not trained on.
"""

import dataclasses
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.records import RECORDS, ROOT
from benchmarks.quality.photos import sets_parser
from benchmarks.quality.true_walls import TrueWall, drawn_walls, rectified_walls
from facade_jax import FacadeError
from facade_jax.data.datasets.facades import training_photos
from facade_jax.facade.calibration import COVERAGE, FILE, Calibration, Signs
from facade_jax.files import digest_of, write_json
from facade_jax.progress import say
from facade_jax.weights.saved_model import SavedModel, weights_file

HOUSES, DRAWN = RECORDS / "calibration_houses.json", ROOT / "labels/drawn.json"
MOST_OF_A_SET, FEWEST = 20, 15
LEAST_ERROR = 0.005
"""No ratio is expected to be closer than this."""
FLAGGED, NARROW = 0.15, 0.05
"""The share of the ratios with the widest margins is flagged, unless those are this narrow."""


def unseen_walls(sets: Path, model: SavedModel) -> Iterator[TrueWall]:
    yield from drawn_walls(sets, HOUSES)
    yield from (x for x in drawn_walls(sets, DRAWN) if x.name not in model.seen_photos)
    for name in ("ecp", "cmp", "artdeco"):
        photos = training_photos(sets, name)
        unseen = sorted(set(photos.stems) - model.seen_among(name, photos.stems))
        yield from rectified_walls(photos.subset(unseen[:MOST_OF_A_SET]))


def expected_error(signs: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The signs' factors, none negative, for errors that scatter in proportion to their size."""
    factors, least = np.full(signs.shape[1], 0.1), LEAST_ERROR * np.eye(signs.shape[1])[0]
    for _ in range(100):
        expected = signs @ factors
        factors *= (errors / expected**2) @ signs / (1 / expected @ signs).clip(1e-9)
        factors = np.maximum(factors, least)
    return factors


def fitted(signs: np.ndarray, errors: np.ndarray, weights: str) -> Calibration:
    """Each photo's error is set against what the others lead one to expect, as in a jackknife."""
    if (count := len(errors)) < FEWEST:
        raise FacadeError(f"the model finds only {count} of the walls, and {FEWEST} are needed")
    others = ~np.eye(count, dtype=bool)
    expected = [
        x @ expected_error(signs[own], errors[own]) for x, own in zip(signs, others, strict=True)
    ]
    stretch = np.sort(errors / expected)[math.ceil(COVERAGE * (count + 1)) - 1]
    factors = (stretch * expected_error(signs, errors)).round(4)
    widest = round(max(NARROW, float(np.quantile(signs @ factors, 1 - FLAGGED))), 4)
    return Calibration(
        weights, count, dict(zip(Signs._fields, factors.tolist(), strict=True)), widest
    )


def main() -> None:
    arguments = sets_parser(__doc__)
    arguments.add_argument("--model", type=Path, metavar="DIR")
    args, signs, errors = arguments.parse_args(), [], []
    pipeline, weights = facade_jax.load(args.model), weights_file(args.model)
    for wall in unseen_walls(args.sets, pipeline.parser.saved):
        scene = pipeline.measure(wall.photo)
        at = wall.place_in(scene.layout)
        if at is not None and (ratio := scene.facades[at].window_wall_ratio) is not None:
            signs.append(Signs.of(scene.layout.facades[at]))
            errors.append(abs(ratio - wall.ratio))
    calibration = fitted(np.array(signs), np.array(errors), digest_of(weights))
    write_json(path := weights.with_name(FILE), dataclasses.asdict(calibration))
    say(f"Wrote {path}, from {calibration.photos} photos")


if __name__ == "__main__":
    command.run(main)
