import cProfile
import pstats
import tracemalloc

import numpy as np
import pytest
import shapely

from benchmarks.quality import model_checks
from facade_jax.building.geometry import Geometry
from facade_jax.building.massing import massing_of
from facade_jax.export import cga, mesh, splits
from facade_jax.facade.layout import Box, Element, Facade
from facade_jax.facade.structure import arranged
from tests.export.test_models import expanded, jumble

pytestmark = pytest.mark.slow(on="3.14")


def facade_of(rows, columns, is_regular):
    """Every fifth element is a balcony."""
    rng = np.random.default_rng(0)
    corners = 20.0 * np.indices((columns, rows)).reshape(2, -1).T + 8
    boxes = np.c_[corners, corners + 12]
    if not is_regular:
        boxes += np.tile(rng.uniform(-5, 5, corners.shape), 2) + rng.uniform(-1, 1, boxes.shape)
    elements = [
        Element("window" if at % 5 else "balcony", Box(*box), [], [], 1, 0, "seen")
        for at, box in enumerate(boxes.tolist())
    ]
    wall = Box(0, 0, 20 * columns + 8, 20 * rows + 8)
    return Facade(*wall[2:], [], 0, wall, [], elements, [[0, 1]], [], None, 0, "", [])


def calls(facade):
    with cProfile.Profile() as profile:
        arranged(facade.elements)
        cga.rules_of(massing_of(facade, facade.height / 8, 10))
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("is_regular", [True, False])
@pytest.mark.parametrize(("few", "many"), [((18, 18), (36, 36)), ((1, 300), (1, 1200))])
def test_four_times_the_windows_take_about_four_times_the_calls(few, many, is_regular):
    assert calls(facade_of(*many, is_regular)) < 6 * calls(facade_of(*few, is_regular))


def test_a_long_row_is_arranged_without_a_table_of_windows_by_columns():
    elements = facade_of(1, 2500, True).elements
    tracemalloc.start()
    _, floors, columns = arranged(elements)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(floors), len(columns)) == (1, 2000) and peak < 2000 * 2000 * 2


def test_a_wall_of_many_windows_is_not_left_to_geos(monkeypatch):
    monkeypatch.setattr(shapely, "constrained_delaunay_triangles", None)
    building = massing_of(facade_of(18, 18, False), 50, 10)
    building.balconies.clear()
    assert len(Geometry("a", building).meshes["window"].triangles) > 500


@pytest.mark.parametrize("seed", range(24))
def test_swept_faces_close_the_model_and_face_outward(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("facade_jax.building.meshes.MOST_CORNERS", 8)
    meshes = (model := Geometry("a", jumble(seed))).meshes
    for part in meshes.values():
        a, b, c = part.vertices[part.triangles.T]
        assert ((np.cross(b - a, c - a) * part.normals[part.triangles[:, 0]]).sum(1) > 1e-9).all()
    mesh.write_glb(tmp_path / "a.glb", model)
    assert model_checks.is_closed(model_checks.parts_of(tmp_path / "a.glb"))


def test_a_crowd_that_interlocks_expands_to_its_windows():
    building = massing_of(facade_of(14, 14, False), 36, 10)
    assert len(building.openings) > 2 * splits.FEW
    ours, theirs = (
        shapely.union_all([shapely.box(*x[1:]) for x in parts if x.kind == "window"])
        for parts in (building.openings, expanded(building))
    )
    assert ours.symmetric_difference(theirs).area == 0
