from unittest.mock import Mock

import numpy as np
import pytest

from benchmarks.quality import parse as benchmark
from facade_jax import Parse
from facade_jax.data.drawn import read_drawings
from facade_jax.data.held_out import is_held_out
from facade_jax.data.knowledge import CLASSES, as_masks
from facade_jax.imaging.photo import open_photo
from facade_jax.vocabulary import IGNORE

HOUSES = read_drawings(benchmark.HOUSES)


def test_the_fixed_photos_are_held_out(tmp_path):
    names = [*HOUSES, *benchmark.NO_BUILDING.read_text().split()]
    assert len(HOUSES) >= 40 and all(is_held_out(tmp_path / name) for name in names)


@pytest.mark.parametrize("is_spoilt", [False, True])
def test_true_masks_score_100_and_a_window_on_the_lawn_is_found(monkeypatch, tmp_path, is_spoilt):
    drawing = HOUSES["unlabelled/houses/65.jpg"]
    monkeypatch.setattr(benchmark, "read_drawings", lambda _: {"a": drawing})
    labels, _ = as_masks(drawing.known(drawing.size[::-1]), ())
    labels[labels == IGNORE] = 0
    hidden = np.zeros(labels.shape, bool)
    if is_spoilt:
        labels[labels == CLASSES.index("roof")] = CLASSES.index("wall")
        labels[-25:-5, 50:90], hidden[-30:] = CLASSES.index("window"), True
    photo = open_photo(np.zeros((*labels.shape, 3), np.uint8))
    parse = Parse.of_mask(photo, labels, CLASSES, occlusion=hidden)
    rows = benchmark.on_houses(Mock(return_value=parse), tmp_path)
    roof, garage, wall, *_, inferred, _ = dict(rows).values()
    assert (roof, garage, inferred) == (
        ("0.0", "100.0", "1 of 1") if is_spoilt else ("100.0", "100.0", "0 of 1")
    )
    assert (wall == "100.0") != is_spoilt
