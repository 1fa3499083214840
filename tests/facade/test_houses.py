"""Houses in true labels of ten classes, at 30 pixels a metre."""

import dataclasses
import json

import cv2
import numpy as np
import pytest

from benchmarks.quality.calibration import fitted
from facade_jax import FacadeError, Parse
from facade_jax.data.knowledge import CLASSES
from facade_jax.facade.calibration import FILE, Calibration, Signs, read_calibration
from facade_jax.files import digest_of
from facade_jax.imaging.photo import Photo
from facade_jax.imaging.pictures import coloured
from facade_jax.pipeline.scene import scene_of
from facade_jax.weights.saved_model import weights_file

GROUND = 12
CALIBRATION = Calibration("", 50, dict(zip(Signs._fields, (0.01, 0, 1, 0), strict=True)), 0.05)


def box(name, left, bottom, right, top):
    return name, [(left, bottom), (right, bottom), (right, top), (left, top)]


def windows(lefts, sill):
    return [box("window", x, sill, x + 1.2, sill + 1.3) for x in lefts]


def scene(*shapes, hidden=()):
    def painted(own, canvas):
        for name, points in own:
            corners = np.int32([(30 * x, 30 * (GROUND - y)) for x, y in points])
            cv2.fillPoly(canvas, [corners], CLASSES.index(name))
        return canvas

    labels = np.full((450, 660), CLASSES.index("sky"), np.uint8)
    labels = painted([box("ground", 0, -3, 22, 0), *shapes], labels)
    behind = painted(hidden, np.zeros_like(labels)) > 0
    return scene_of(Parse.of_mask(Photo(coloured(labels, CLASSES)), labels, CLASSES, behind))


def eaves(facade):
    return facade.layout.wall.height / 30


BUNGALOW = [box("wall", 2, 0, 12, 3), *windows((3, 5.5, 10), 1), box("door", 8, 0, 9, 2.1)]


@pytest.mark.parametrize("rise", [2, 6])
def test_a_gable_is_wall_but_lies_above_the_eaves(rise):
    gable = "wall", [(2, 3), (12, 3), (7, 3 + rise)]
    (house,) = scene(*BUNGALOW, gable, box("window", 6.5, 3.4, 7.5, 4.3)).facades
    assert (eaves(house), house.storeys) == (pytest.approx(3, abs=0.25), 1)
    assert house.window_wall_ratio == pytest.approx((3 * 1.56 + 0.9) / (30 + 5 * rise), rel=0.06)


def test_dormers_are_no_storey():
    dormers = [box("wall", x, 3.5, x + 2, 5.4) for x in (2.8, 6, 9.2)]
    (house,) = scene(
        *BUNGALOW, box("roof", 1.5, 3, 12.5, 6), *dormers, *windows((3, 6.2), 3.8)
    ).facades
    assert (eaves(house), house.storeys) == (pytest.approx(3, abs=0.1), 1)


def test_a_low_wing_and_a_garage_belong_to_their_house_and_leave_its_eaves():
    wing = box("wall", 1, 0, 9, 2.8), box("roof", 1, 2.8, 9, 4), *windows((1.5, 3.3, 5.1, 7), 1)
    main = (
        box("wall", 9, 0, 16, 5.8),
        box("roof", 8.7, 5.8, 16.3, 7),
        *windows((9.5, 11.5, 13, 14.5), 4),
    )
    # A roof covers the way between the house and its garage.
    garage = box("wall", 17, 0, 21, 2.8), box("garage", 17.5, 0, 20.5, 2.1)
    (house,) = scene(*wing, *main, *garage, box("roof", 9, 2.8, 21, 3.6)).facades
    assert house.layout.wall.width / 30 == pytest.approx(20, abs=0.2)
    assert (eaves(house), house.storeys) == (pytest.approx(5.8, abs=0.1), 2)
    assert house.row["estimated_height_m"] == pytest.approx(5.8, abs=0.1)
    assert (house.row["height_m"], house.row["flags"]) == (None, "")


def test_windows_that_are_guessed_on_the_lawn_do_not_count():
    lawn = [box("wall", 0, -3, 22, -0.3)]
    (plain,), (house,) = (
        scene(*BUNGALOW, *x, hidden=lawn).facades for x in ([], [box("window", 4, -0.9, 9, -0.4)])
    )
    assert house.window_wall_ratio == plain.window_wall_ratio and house.row["windows"] == 3


def test_a_hidden_facade_gets_no_ratio():
    assert not scene(*BUNGALOW, hidden=[box("wall", 0, 0, 22, 5)]).facades
    found = scene(*BUNGALOW, hidden=[box("wall", 0, 0, 10.8, 5), box("wall", 11.2, 0, 22, 5)])
    (house,) = found.with_intervals(CALIBRATION).with_height(3).facades
    assert (house.window_wall_ratio, house.interval, house.row["window_area_m2"]) == (None,) * 3
    assert house.row["wall_area_m2"] == pytest.approx(30, rel=0.02)


def test_each_facade_may_have_a_height_of_its_own():
    found = scene(*BUNGALOW, box("wall", 15, 0, 20, 3), *windows((16,), 1))
    assert [x["height_m"] for x in found.with_height({2: 4}).rows()] == [None, 4]
    assert [x["height_m"] for x in found.with_height({1: 3.5}).rows()] == [3.5, 3.5]
    assert found.with_height({1: 3.5, 2: 4}).height_of(2) == 4
    with pytest.raises(FacadeError, match="has no facade 3"):
        found.with_height({3: 4})


def test_a_hidden_part_widens_the_interval_until_it_is_flagged():
    (clear,), (behind,) = (
        scene(*BUNGALOW, hidden=x).with_intervals(CALIBRATION).facades
        for x in ([], [box("wall", 0, 0, 6, 5)])
    )
    assert clear.interval == pytest.approx(
        clear.window_wall_ratio + np.array([-0.01, 0.01]), abs=1e-3
    )
    assert np.ptp(behind.interval) > 0.1
    assert (clear.row["flags"], behind.row["flags"]) == ("", "uncertain")


def test_a_calibration_covers_nine_new_errors_in_ten():
    rng = np.random.default_rng(0)
    signs = np.c_[np.ones(2200), rng.exponential(0.03, (2200, 3))]
    errors = abs(rng.normal(0, signs @ (0.005, 0, 1, 0.3)))
    factors = fitted(signs[:200], errors[:200], "").factors
    margins = signs[200:] @ list(factors.values())
    assert np.mean(errors[200:] <= margins) == pytest.approx(0.9, abs=0.04)
    assert factors["hidden"] > 3 * factors["one_window"]


def test_a_calibration_holds_only_for_its_own_weights(tmp_path):
    (weights := tmp_path / "model.safetensors").write_bytes(b"one")
    assert read_calibration(weights) is None
    own = dataclasses.replace(CALIBRATION, weights=digest_of(weights))
    (tmp_path / FILE).write_text(json.dumps(dataclasses.asdict(own)))
    assert read_calibration(weights) == own
    weights.write_bytes(b"another")
    assert read_calibration(weights) is None


def test_the_default_model_is_calibrated():
    assert read_calibration(weights_file(None)), "run python -m benchmarks.quality.calibration SETS"
