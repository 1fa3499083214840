import dataclasses
import functools
import json
import re

import jsonschema_rs
import numpy as np
import pytest
import shapely

from benchmarks.quality import model_checks
from facade_jax.building.corner import Corner
from facade_jax.building.massing import Massing, massing_of
from facade_jax.building.parts import METRE, Part
from facade_jax.building.site import Site, site_of
from facade_jax.building.textures import Texture
from facade_jax.building.wings import Wing
from facade_jax.export import cga
from facade_jax.facade.layout import Box, Element, Facade, Roofline
from facade_jax.pipeline.building import Building
from tests.export.cga_interpreter import Rules

BERLIN = site_of((392000, 5820000, 392009, 5820012), 25833, 34.5)


def facade_of(boxes, roof_height=0):
    """A wall of 300 by 400 pixels, whose eaves are at y = 60."""
    elements = [Element(kind, Box(*box), [], [], 1, 0, "seen") for kind, *box in boxes]
    wall = Box(0, 60, 300, 460)
    return Facade(300, 460, [], 0, wall, [], elements, [[0, 1]], [], None, 0, "", [], roof_height)


def grid(rng=None):
    places = [(x, y) for y in range(80, 380, 75) for x in range(18, 300, 60)]
    boxes = np.array([(x, y, x + 24, y + 40) for x, y in places], float)
    return [("window", *box) for box in boxes + (rng.uniform(-0.5, 0.5, boxes.shape) if rng else 0)]


def skyline(rng, low, high):
    """Of level stretches, steps and gables."""
    x, y = np.arange(128), np.full(128, rng.uniform(low, high))
    y[rng.integers(200) :] = rng.uniform(low, high)
    for at in rng.integers(128, size=rng.integers(3)):
        peak = y[at] - rng.uniform(0.2, 1) * (high - low)
        y = np.minimum(y, peak + abs(x - at) * rng.uniform(0.6, 3.5))
    return y


def cluttered(rng, seed):
    """Elements of any size that overlap, touch, and cross the eaves and the wall's edges."""
    corners = rng.uniform(-20, (300, 460), (rng.integers(1, 40), 2))
    boxes = np.c_[corners, corners + rng.uniform(1, 90, corners.shape)]
    kinds = rng.choice(["window", "window", "door", "shop", "balcony"], len(boxes)).tolist()
    elements = zip(kinds, *(boxes // 10 * 10 if seed % 2 else boxes).T, strict=True)
    if seed % 4 == 0:
        return facade_of(elements, seed % 3 * 25)
    wall, porch = skyline(rng, -20, 90), skyline(rng, 130, 330)
    roof = np.minimum(wall, skyline(rng, -60, 60))
    porch[skyline(rng, -1, 2) < 0] = np.nan
    lines = wall, roof, porch, porch - rng.choice([5, 30])
    line = Roofline(*([None if np.isnan(y) else round(y) for y in own] for own in lines))
    kept = [x for x in elements if seed % 3 == 0 or x[2] > 60]
    return dataclasses.replace(facade_of(kept), roofline=line)


@functools.cache
def jumble(seed):
    rng, height = np.random.default_rng(seed), 20 if seed % 5 < 2 else 12
    corner = Corner(cluttered(rng, seed), seed % 3 - 1, 1, 0, True) if seed % 3 != 1 else None
    return massing_of(cluttered(rng, seed), height, 1 + seed % 13, corner=corner)


def textured(building, view):
    views = [np.eye(3)] * (2 if building.side else 1)
    return Texture.of(building, view, np.zeros(view.shape[:2], np.uint8), views)


def written(folder, building, site=BERLIN, view=None):
    model = Building("a", building, site, None if view is None else textured(building, view))
    for name in ("a.glb", "a.obj", "a.city.json"):
        model.save(folder / name)
    return folder / "a.glb", folder / "a.obj", folder / "a.city.json"


def expanded(building, face="front", **attributes):
    return [
        Part(name.lower(), *np.round(METRE * np.r_[own.low[:2], (own.low + own.size)[:2]]))
        for name, own in Rules(cga.rules_of(building), **attributes).leaves
        if own.face == face
    ]


@pytest.mark.parametrize("seed", range(24))
def test_any_layout_gives_valid_files(seed, tmp_path):
    site = site_of((392000, 5820000, 392009 + 0.37 * seed, 5820012), 25833)
    glb, obj, city = written(tmp_path, jumble(seed), site)
    assert not list(model_checks.cityjson_faults(city))
    for path in (glb, obj):
        assert model_checks.is_closed(model_checks.parts_of(path))


@pytest.mark.parametrize("seed", range(24))
def test_the_rules_expand_to_the_layout(seed):
    building = jumble(seed)
    walls = {"front": building} | ({x.surface: x} if (x := building.side) else {})
    for face, wall in walls.items():
        leaves = expanded(building, face)
        for kind in ("window", "door", "garage", "shop", "balcony"):
            ours, theirs, dormers = (
                shapely.union_all([shapely.box(*x[1:]) for x in parts if x.kind == own])
                for parts, own in (
                    ((*wall.openings, *wall.balconies), kind),
                    (leaves, kind),
                    (leaves, "dormer"),
                )
            )
            assert ours.symmetric_difference(theirs).difference(dormers).area == 0


@pytest.mark.parametrize("seed", range(24))
def test_the_rules_raise_the_same_roofs_as_the_mesh(seed):
    building = jumble(seed)
    span = (0, -building.depth), (building.width, 2000)
    x, z = np.random.default_rng(0).uniform(*span, (2000, 2)).T
    heights = np.zeros(len(x))
    for face in (face for face in building.body if face.normal[1] > 1e-6):
        plan, (across, up, out) = np.array(face.rings[0]), face.normal
        own = (face.normal @ plan[0] - across * x - out * z) / up
        heights += own * shapely.contains_xy(shapely.Polygon(plan[:, ::2]), x, z)
    assert (
        abs(METRE * Rules(cga.rules_of(building)).heights(x / METRE, z / METRE) - heights).max()
        < 20
    )


def test_the_ridge_runs_along_the_front_of_a_narrow_house_too():
    rules = Rules(cga.rules_of(massing_of(facade_of(grid(), 40), 8, 20)))
    assert rules.heights(np.array([0.1, 3, 5.9]), np.full(3, -10.0)) == pytest.approx(8.8)


def test_interlocked_windows_expand_too():
    boxes = [(1, 1, 5, 2), (6, 1, 7, 5), (3, 6, 7, 7), (1, 3, 2, 7)]
    pinwheel = [Part("window", *np.multiply(box, METRE).tolist()) for box in boxes]
    building = Massing(8000, 8000, 8000, [Wing(0, 8000, 8000)], [], pinwheel, [], 1, np.eye(3))
    assert sum(np.prod(x.sides) for x in expanded(building) if x.kind == "window") == 16 * METRE**2


def test_a_rough_grid_becomes_one_repeated_tile_and_an_odd_window_stays_odd():
    boxes = [*grid(np.random.default_rng(0)), ("window", 100, 400, 140, 430)]
    building = massing_of(facade_of(boxes), 20, 10)
    odd, *regular = building.openings
    assert odd == ("window", 5000, 1500, 7000, 3000)
    assert len({x.sides for x in regular}) == 1
    assert len(set(np.diff(sorted({x.left for x in regular})))) == 1
    assert cga.rules_of(building).count("}*") >= 2
    assert sorted(x for x in expanded(building) if x.kind == "window") == sorted(building.openings)
    wider = expanded(dataclasses.replace(building, openings=regular), width=21)
    assert sum(x.kind == "window" for x in wider) == 4 * 7


def test_the_front_view_and_the_texture_show_the_windows(tmp_path):
    building = massing_of(facade_of([*grid(), ("window", 30, 20, 50, 50)], 55), 20, 10)
    view = np.full((460, 300, 3), 200, np.uint8)
    for _, left, top, right, bottom in [*grid(), ("", 30, 20, 50, 50)]:
        view[int(top) : int(bottom), int(left) : int(right)] = (0, 0, 250)
    parts = model_checks.parts_of(written(tmp_path, building, view=view)[0])
    seen = model_checks.front_view(parts, building.to_view * (METRE, METRE, 1), view.shape)
    assert (seen != (view[..., 0] == 0)).sum() < 0.02 * seen.sum()
    window = parts["window"]
    assert (window.face_normals == (0, 0, 1)).all() and window.bounds[1, 2] < 0
    middles = window.visual.uv[window.faces].mean(axis=1)
    assert (window.visual.material.to_color(middles)[:, 0] < 30).all()


def test_it_stands_on_its_corners_and_behind_them(tmp_path):
    building = massing_of(facade_of([*grid(), ("door", 130, 400, 160, 455)]), 20, 10, BERLIN.width)
    city = json.loads(written(tmp_path, building)[2].read_text())
    points = (
        np.array(city["vertices"]) * city["transform"]["scale"] + city["transform"]["translate"]
    )
    # From the street its wall runs to the north-east, so the building lies to the north-west.
    for corner in [(392000, 5820000, 34.5), (392009, 5820012, 54.5), (391992, 5820006, 34.5)]:
        assert np.linalg.norm(points - corner, axis=1).min() < 0.002
    assert city["metadata"]["referenceSystem"].endswith("/25833")
    (geometry,) = city["CityObjects"]["a"]["geometry"]
    assert max(map(len, geometry["boundaries"][0])) == 1 + 20  # The door is a notch.


@pytest.mark.parametrize(
    ("crs", "code", "vertical"),
    [
        ("EPSG:7415", 7415, None),
        ("EPSG:28992+5709", 7415, None),
        ("28992+5710", 28992, "Ostend height"),
    ],
)
def test_the_heights_keep_their_datum(tmp_path, crs, code, vertical):
    site = site_of((85000, 446000, 85015, 446000), crs)
    file = written(tmp_path, massing_of(facade_of(grid()), 20, 10), site)[2]
    city = json.loads(file.read_text())
    assert city["metadata"]["referenceSystem"].endswith(f"/{code}")
    assert city["CityObjects"]["a"]["attributes"].get("verticalReferenceSystem") == vertical


def test_an_obj_finds_its_own_texture_whatever_its_name(tmp_path):
    building = massing_of(facade_of(grid()), 20, 10)
    names = ["a_b", "a b", "a\nb", "a#b", "-s", "é"]
    for shade, name in enumerate(names):
        texture = textured(building, np.full((460, 300, 3), 40 * shade, np.uint8))
        Building(name, building, texture=texture).save(tmp_path / f"{name}.obj")
    for shade, name in enumerate(names):
        path = tmp_path / f"{name}.obj"
        (library,) = re.findall(r"(?m)^mtllib ([^\s#]+)$", path.read_text("utf-8"))
        assert re.search(r"(?m)^map_Kd [^-][^\s#]*$", (tmp_path / library).read_text("utf-8"))
        parts = model_checks.parts_of(path)
        assert set(parts) == set(Building(name, building).meshes)
        assert parts["window"].visual.material.image.getpixel((20, 20)) == (40 * shade,) * 3


def test_the_checks_can_fail(tmp_path):
    city = json.loads(
        written(tmp_path, massing_of(facade_of(grid()), 20, 10), Site())[2].read_text()
    )
    (shell,), points = (
        city["CityObjects"]["a"]["geometry"][0]["boundaries"],
        np.array(city["vertices"]),
    )
    for changed, vertices, fault in [
        (shell[1:], points, "open"),
        ([[ring[::-1] for ring in face] for face in shell], points, "inside out"),
        (shell, points + 50 * (np.arange(len(points)) == 0)[:, None], "not flat"),
        (shell, points[:-1], "out of range"),
    ]:
        assert any(fault in x for x in model_checks.solid_faults(changed, vertices / METRE))
    wall = [(0, 0, 0), (9, 0, 0), (9, 0, 3), (0, 0, 3)]
    holes = [(x, y, z) for x, y in [(0.02, 0), (1, 0), (1.02, 0.001), (2, 0)] for z in (1, 2.98)]
    folded = [[[0, 1, 2, 3], [4, 5, 7, 6], [8, 9, 11, 10]]]
    assert "a face has a fold" in model_checks.solid_faults(folded, np.array(wall + holes))


@pytest.fixture
def samples(tmp_path):
    view = np.random.default_rng(0).integers(256, size=(460, 300, 3), dtype=np.uint8)
    return [written(tmp_path / str(n), jumble(n), view=view if n % 2 else None) for n in range(6)]


def test_cjio_loads_it(samples):
    assert not model_checks.cjio_faults([city for _, _, city in samples])


def test_it_passes_the_schema(samples, real_data):
    schema = json.loads((real_data / "cityjson.min.schema.json").read_text())
    for _, _, city in samples:
        jsonschema_rs.validate(schema, json.loads(city.read_text()))


@pytest.mark.skipif(not model_checks.has_validator(), reason="needs npm's gltf-validator")
def test_it_passes_khronoss_validator(samples):
    assert not model_checks.glb_faults([glb for glb, _, _ in samples])


def test_a_dormer_behind_a_railing_of_its_own_width_is_in_the_rules():
    facade = facade_of([*grid(), ("window", 100, 20, 140, 52), ("balcony", 100, 44, 140, 52)], 55)
    massing = massing_of(facade, 18, 10)
    (railing,), dormer = massing.balconies, max(massing.openings, key=lambda x: x.top)
    assert railing[1:4] == dormer[1:4]
    assert cga.rules_of(massing).count("comp(f) { front : Fittings") == 2
