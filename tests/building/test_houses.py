"""Drawn houses of 12 metres, at 40 pixels a metre, from their labels to their models."""

import dataclasses

import cv2
import numpy as np
import pytest

from benchmarks.quality import model_checks
from facade_jax.building.dimensions import Dimensions
from facade_jax.data.knowledge import CLASSES
from facade_jax.export import cga
from facade_jax.facade.layout import read_layout
from facade_jax.imaging.metadata import Metadata
from facade_jax.imaging.photo import Photo
from facade_jax.inference.parse import Parse
from facade_jax.pipeline.building import building_of
from facade_jax.pipeline.scene import scene_of
from tests.export.cga_interpreter import Rules
from tests.export.test_models import facade_of
from tests.facade.streets import SIZE, ColourParser, building, pasted

PAINT = {"sky": (0, 0, 255), "ground": (0, 255, 0), "wall": (220, 180, 150), "roof": (150, 40, 30)}
PAINT |= {"window": (40, 40, 40), "garage": (250, 250, 250)}
GROUND_FLOOR = ("wall", 0, 0, 12, 3), ("window", 1, 1, 2.5, 2.2)


def scene(*shapes, eaves=3):
    """A shape is a class, and then a box or a polygon's x and y, in metres."""
    labels = np.full((520, 640), CLASSES.index("sky"), np.uint8)
    labels[460:] = CLASSES.index("ground")
    for name, *at in shapes:
        points = np.array(at)[[0, 1, 2, 1, 2, 3, 0, 3]] if len(at) == 4 else at
        points = np.reshape(points, (-1, 2)) * (40, -40) + (80, 460)
        cv2.fillPoly(labels, [points.astype(np.int32)], CLASSES.index(name))
    photo = np.array([PAINT.get(name, (0, 0, 0)) for name in CLASSES], np.uint8)[labels]
    top = 460 - 40 * eaves
    corners = [80, top, 560, top, 560, 460, 80, 460]
    return scene_of(Parse.of_mask(Photo(photo), labels, CLASSES), corners)


def model(own, height=3, **sizes):
    seen, layout = ((own.parse.photo.pixels, own.parse.occlusion), own.parse), own.layout
    return building_of("a", layout, layout.facades[0], Dimensions.checked(height, **sizes), seen)


def near(*lengths):
    return pytest.approx(lengths, abs=200)


def faults(house, folder):
    assert model_checks.is_closed(model_checks.parts_of(house.save(folder / "a.glb")))
    return list(model_checks.cityjson_faults(house.save(folder / "a.city.json")))


def test_a_gable_faces_the_street_whatever_its_chimney_and_its_window_is_no_dormer():
    own = scene(*GROUND_FLOOR, ("wall", 0, 3, 6, 6.5, 12, 3), ("wall", 5.3, 5, 6.7, 7.3))
    attic = facade_of([("window", 220, -80, 260, -32)]).elements
    own.layout.facades[0].elements.extend(attic)
    massing = model(own).massing
    ((*_, eaves, rise, _, (gable,), _, run),) = massing.wings
    assert (eaves, rise, run) == (3000, 0, None) and gable == near(0, 6000, 12000, 3500)
    assert massing.openings[1][1:] == near(5500, 3800, 6500, 5000)


@pytest.mark.parametrize("hip", [0, 4])
def test_a_roof_is_pitched_or_hipped_whatever_its_chimney(hip, tmp_path):
    roof = ("roof", 0, 3, hip, 5.5, 12 - hip, 5.5, 12, 3), ("roof", 6, 5, 6.6, 6.8)
    house = model(scene(*GROUND_FLOOR, *roof))
    (wing,) = house.massing.wings
    assert (wing.rise, *wing.hips) == near(2500, 1000 * hip, 1000 * hip) and not wing.gables
    assert sum(face.kind == "roof" for face in house.shell.body) == (4 if hip else 2)
    assert not faults(house, tmp_path)


def test_a_porchs_gable_ends_in_the_roof_and_not_at_the_back(tmp_path):
    house = model(scene(*GROUND_FLOOR, ("roof", 0, 3, 12, 6), ("wall", 4, 3, 6, 4.6, 8, 3)))
    tops = {x.surface: max(y for _, y, _ in x.rings[0]) for x in house.massing.body}
    assert (tops["front"], tops["back"]) == near(4600, 3000) and not faults(house, tmp_path)
    z = np.array([-0.1, -9.9])
    heights = Rules(cga.rules_of(house.massing)).heights(np.full(2, 6), z)
    assert heights == pytest.approx([4.6, 3], abs=0.2)


def test_a_garage_stands_before_the_upper_storey_and_beside_it(tmp_path):
    upper = ("wall", 0, 3, 8, 6), ("window", 1, 4.3, 2.5, 5.5), ("roof", 0, 6, 8, 7.5)
    garage = ("roof", 5, 3, 12, 3.8), ("garage", 6, 0, 11, 2.2)
    house = model(scene(*GROUND_FLOOR, *upper, *garage, eaves=6), 6)
    (high, low), (porch,) = house.massing.wings, house.massing.porches
    assert (high.eaves, high.right, low.eaves, porch.left) == near(6000, 8000, 3000, 5000)
    assert house.meshes["garage"].vertices[:, 2] == pytest.approx(1.25)
    assert np.ptp(house.meshes["garage"].vertices[:, 0]) == pytest.approx(5, abs=0.1)
    assert not faults(house, tmp_path)
    heights = Rules(cga.rules_of(house.massing)).heights(np.array([2, 6, 10]), np.full(3, 1.49))
    assert heights == pytest.approx([0, 3, 3], abs=0.1)


def test_no_sky_or_ground_is_in_the_texture():
    # The wall stands on a slope, and the roof has a ragged end.
    shapes = ("roof", 0, 3, 1.2, 5, 12, 5, 12, 3), ("ground", 4, 0, 12, 0.8, 12, 0)
    house = model(scene(*GROUND_FLOOR, *shapes))
    red, green, blue = np.moveaxis(house.texture.picture.astype(int), -1, 0)
    assert not (np.maximum(green, blue) > red + 10).any()
    (back,) = (at for at, face in enumerate(house.shell.faces) if face.surface.startswith("back s"))
    ((x, y),) = house.texture.places(np.zeros((1, 3)), house.shell.faces, [back]).astype(int)
    assert tuple(house.texture.picture[y, x]) == PAINT["roof"]


def test_a_saved_layout_gives_the_same_model_and_one_without_a_roofline_a_box(tmp_path):
    own = scene(*GROUND_FLOOR, ("wall", 0, 3, 6, 6.5, 12, 3))
    own.layout.write(tmp_path / "a.json")
    layout, sizes = read_layout(tmp_path / "a.json"), Dimensions.checked(3)
    assert building_of("a", layout, layout.facades[0], sizes).massing == model(own).massing
    plain = dataclasses.replace(layout.facades[0], roofline=None)
    assert building_of("a", layout, plain, sizes).massing.top == 3000


@pytest.mark.parametrize("way", [1, -1])
def test_a_corner_gives_the_depth_and_a_second_wall(way, tmp_path):
    photo, camera = None, np.array([[700, 0, 400], [0, 700, 300], [0, 0, 1]])
    tilt = cv2.Rodrigues(np.array([-0.2, 0, 0]))[0]
    for columns, along, start in ((6, (0.8, 0, -0.6), -360), (4, (0.6, 0, 0.8), 0)):
        origin = np.array([20, -290, 560]) + start * np.array(along)
        matrix = camera @ np.c_[tilt @ along, tilt[:, 1], tilt @ origin]
        lit = cv2.convertScaleAbs(building(columns=columns), alpha=1 if start else 0.85)
        photo = pasted(lit, matrix, photo)
    lens = Metadata(700 * 43.27 / np.hypot(*SIZE))
    own = scene_of(ColourParser()(Photo(photo[:, ::way].copy(), metadata=lens)))
    house = model(own, 17.5)
    side = house.massing.side
    assert side.quarters == way and house.massing.depth == pytest.approx(12000, rel=0.08)
    assert sum(part.kind == "window" for part in side.openings) == 16 and side.balconies
    window = house.meshes["window"]
    on_side = window.triangles[window.normals[window.triangles[:, 0], 0] == way]
    height, width, _ = house.texture.picture.shape
    x, y = (abs(window.places[on_side].mean(axis=1) - (0, 1)) * (width, height)).astype(int).T
    assert len(x) == 32 and (house.texture.picture[y, x, 0] < 60).all()
    assert not faults(house, tmp_path)
    assert model(own, 17.5, depth=20).massing.depth == 20000
