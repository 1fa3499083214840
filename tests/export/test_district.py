import csv
import json
import shutil
import sqlite3
from contextlib import closing

import jsonschema_rs
import numpy as np
import pyogrio
import pytest
import shapely
from shapely import box

from benchmarks.quality import model_checks
from facade_jax.city.district import District, Opening, WallMeasures
from facade_jax.city.footprints import footprints_of, read_footprints
from facade_jax.city.outlines import Outlines
from facade_jax.export.district import FILES, write_district
from tests.city import towns
from tests.city.towns import MUNICH, house, saved, town

SHOP, WINDOW = Opening("shop", 1, 0.3, 4, 3), Opening("window", 6, 4, 8, 5.5)
FRONT = WallMeasures(6, 2, 3 / 72, 2, 1, (), (SHOP, WINDOW))


def written(folder, district):
    write_district(folder.joinpath, district)
    return folder


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def read(path):
    return json.loads(path.read_bytes())


def surfaces_of(city, geometry, kind):
    """The outlines of its faces of that kind, on the map."""
    points = (
        np.multiply(city["vertices"], city["transform"]["scale"]) + city["transform"]["translate"]
    )
    surfaces, (values,) = geometry["semantics"].values()
    faces = zip(geometry["boundaries"][0], values, strict=True)
    return [points[face[0]] - (*MUNICH, 0) for face, at in faces if surfaces[at]["type"] == kind]


def extent(ring):
    return [*np.min(ring, axis=0), *np.max(ring, axis=0)]


def area(face):
    ring = np.array(face["geometry"]["boundary"])
    return np.linalg.norm(np.cross(ring, np.roll(ring, -1, axis=0)).sum(axis=0)) / 2


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    """A house seen from the south and the west, its lower neighbour, and an unseen one."""
    shapes = box(0, 0, 12, 9), box(12, 0, 20, 9), box(30, 0, 40, 9)
    measured = {
        0: FRONT,
        3: WallMeasures(6, 2, 0.2, 1, 0.5, ("mostly_hidden",)),
        4: WallMeasures(3, 1, 0.0, 1, 1),
    }
    district = District(town(*shapes, ids=["007", "Bäckerei/2", "=far"]), measured)
    return written(tmp_path_factory.mktemp("street"), district)


def test_the_tables_leave_blank_what_was_not_seen(street):
    assert sorted(x.name for x in street.iterdir()) == sorted(FILES)
    assert [",".join(x.values()) for x in rows_of(street / "walls.csv")[:4]] == [
        "007,1,181.9,12.0,6.0,2,0.0417,2,1.0,,,",
        "007,2,91.9,9.0,,,,0,,party_wall,,",
        "007,3,1.9,12.0,,,,0,,unseen,,",
        "007,4,271.9,9.0,6.0,2,0.2,1,0.5,mostly_hidden,,",
    ]
    assert [",".join(x.values()) for x in rows_of(street / "buildings.csv")] == [
        f"007,2,6.0,{(3 + 0.2 * 54) / (72 + 54):.4f},,,0.0417,0.2,",
        "Bäckerei/2,1,3.0,0.0,,,0.0,,",
        "'=far,,,,,,,,",
    ]


def test_the_geopackage_has_the_given_outlines_and_real_nulls(street):
    about, _, shapes, _ = pyogrio.raw.read(street / "buildings.gpkg")
    assert (about["crs"], about["geometry_type"]) == ("EPSG:25832", "MultiPolygon")
    assert shapely.from_wkb(shapes[0]).equals(towns.on_map([box(0, 0, 12, 9)])[0])
    with closing(sqlite3.connect(street / "buildings.gpkg")) as base:
        rows = base.execute("select building_id, storeys, wwr_south from buildings").fetchall()
    assert rows == [("007", 2, 0.0417), ("Bäckerei/2", 1, 0.0), ("=far", None, None)]


def test_city_energy_analyst_gets_no_blanks_and_is_told_what_is_assumed(street):
    first, _ = rows_of(street / "cea_envelope.csv")
    ratios = {"wwr_north": "0.1095", "wwr_east": "0.1095", "wwr_south": "0.0417", "wwr_west": "0.2"}
    assert first == {"name": "007", **ratios, "assumed": "north east"}


def test_honeybee_gets_each_walls_glass_and_what_lies_beyond_it(street):
    rooms = read(street / "district.hbjson")["rooms"]
    assert [x["user_data"]["building_id"] for x in rooms] == ["007", "007", "Bäckerei/2"]
    south, east, north, west = zip(*(room["faces"][2:] for room in rooms[:2]), strict=True)
    assert [x["boundary_condition"]["type"] for x in east] == ["Adiabatic", "Outdoors"]
    for faces, ratio, source in [
        (south, (3 + 9) / 72, "located"),
        (west, 0.2, "from_ratio"),
        (north, 0.1095, "assumed"),
    ]:
        glass = sum(area(x) for face in faces for x in face["apertures"])
        assert glass / sum(map(area, faces)) == pytest.approx(ratio, abs=0.002)
        assert {face["user_data"]["windows"] for face in faces} == {source}


def test_a_footprint_becomes_a_block_with_its_openings_in_place(street):
    city = read(street / "district.city.json")
    assert list(city["CityObjects"]) == ["007", "Bäckerei/2"]
    assert city["metadata"]["referenceSystem"].endswith("/25832")
    shop, window = surfaces_of(city, city["CityObjects"]["007"]["geometry"][0], "Window")
    assert extent(shop) == pytest.approx([1, 0, 0, 4, 0, 3], abs=0.005)
    assert extent(window) == pytest.approx([6, 0, 4, 8, 0, 5.5], abs=0.005)


def test_degrees_go_to_their_utm_zone(tmp_path):
    outlines = Outlines(["a"], np.array([box(151.2, -33.87, 151.2002, -33.8699)]), "EPSG:4326")
    city = read(written(tmp_path, towns.surveyed(footprints_of(outlines))) / "district.city.json")
    assert city["metadata"]["referenceSystem"].endswith("/32756")


def test_a_district_that_nobody_saw_has_only_tables(tmp_path):
    folder = written(tmp_path, District(town(box(0, 0, 9, 9)), {}))
    assert sorted(x.name for x in folder.iterdir()) == sorted(FILES[:4])


def test_without_the_extra_there_is_no_honeybee_model(tmp_path, monkeypatch):
    monkeypatch.setattr("facade_jax.export.district.find_spec", lambda _: None)
    folder = written(tmp_path, District(town(box(0, 0, 12, 9)), {0: FRONT}))
    assert set(FILES) - {x.name for x in folder.iterdir()} == {"district.hbjson"}


@pytest.mark.parametrize("form", ["polygons", "triangles", "gml"])
def test_a_given_model_gains_openings_and_loses_nothing(tmp_path, form):
    houses = {"seen": house(), "unseen": house(20)}
    given = towns.citygml(houses) if form == "gml" else towns.cityjson(houses, form != "polygons")
    footprints = read_footprints(saved(tmp_path / ("a.gml" if form == "gml" else "a.json"), given))
    before = json.dumps(footprints.model.document)
    path = written(tmp_path, District(footprints, {0: FRONT})) / "district.city.json"
    assert json.dumps(footprints.model.document) == before
    assert not list(model_checks.cityjson_faults(path))

    city, given = read(path), json.loads(before)["CityObjects"]
    seen, unseen = city["CityObjects"].values()
    coarse, fine = seen["geometry"]
    assert unseen == given["unseen"] and [coarse] == given["seen"]["geometry"]
    assert given["seen"]["attributes"].items() <= seen["attributes"].items()
    assert (seen["attributes"]["register"], seen["attributes"]["wwr_south"]) == ("R-seen", 0.0417)
    np.testing.assert_equal(*(surfaces_of(city, x, "RoofSurface") for x in (coarse, fine)))
    shop, window = surfaces_of(city, fine, "Window")
    assert extent(shop) == pytest.approx([1, 0, 500, 4, 0, 503], abs=0.005)
    assert extent(window) == pytest.approx([6, 0, 504, 8, 0, 505.5], abs=0.005)
    assert max(map(len, fine["boundaries"][0])) == 2  # The shop is a notch.
    if form == "gml":
        assert seen["attributes"]["measuredHeight"] == 9.5
        assert fine["semantics"]["surfaces"][0]["id"] == "seens0"
    shades = read(tmp_path / "district.hbjson")["orphaned_shades"]
    assert [x["display_name"] for x in shades] == ["unseen"] * 4


@pytest.fixture(scope="module")
def jumbles(tmp_path_factory):
    districts = (towns.cluttered(towns.jumble(seed), seed) for seed in range(6))
    return [written(tmp_path_factory.mktemp("jumble"), x) for x in districts]


def test_any_footprints_and_openings_give_valid_solids(jumbles):
    paths = [folder / "district.city.json" for folder in jumbles]
    assert not [fault for path in paths for fault in model_checks.cityjson_faults(path)]
    assert not model_checks.cjio_faults(paths)


@pytest.mark.skipif(not shutil.which("honeybee"), reason="needs honeybee-core's command")
def test_honeybee_accepts_them(street, jumbles, tmp_path):
    for folder in (street, *jumbles[:2]):
        assert not model_checks.honeybee_faults(folder / "district.hbjson")
    model = read(street / "district.hbjson")
    model["rooms"][0]["faces"].pop()
    assert model_checks.honeybee_faults(saved(tmp_path / "open.hbjson", model))


@pytest.mark.parametrize(
    "name", ["3dbag.city.json", "the_hague.city.json", "DEBY_LOD2_4959323.gml"]
)
def test_real_models_stay_valid(name, real_data, tmp_path):
    footprints = read_footprints(real_data / "city" / name, crs=7415 if "json" in name else None)
    path = written(tmp_path, towns.cluttered(footprints, 2)) / "district.city.json"
    jsonschema_rs.validate(read(real_data / "cityjson.min.schema.json"), read(path))
    faults = list(model_checks.cityjson_faults(path))
    # Three of The Hague's own faces are over 2 mm from flat.
    assert len(faults) == 3 * ("hague" in name) and all("not flat" in x for x in faults)
    assert '"Window"' in path.read_text("utf-8")
