import json

import numpy as np
import pyproj
import pytest

from facade_jax.city.footprints import read_footprints
from facade_jax.errors import FacadeError
from tests.city.towns import MUNICH, citygml, cityjson, house, saved

HOUSES = {"high": house(), "low": house(12, eaves=3, ridge=5)}


def changed(change):
    document = cityjson(HOUSES)
    change(document)
    return document


def without_semantics(document):
    for own in document["CityObjects"].values():
        del own["geometry"][0]["semantics"]


def north_first(crs):
    transformer = pyproj.Transformer.from_crs(25832, crs)
    return lambda ring: np.c_[*transformer.transform(*ring.T[:2]), ring[:, 2]]


def in_feet():
    document = cityjson(HOUSES)
    document["transform"] = {
        x: np.divide(y, 0.3048).tolist() for x, y in document["transform"].items()
    }
    document["metadata"]["referenceSystem"] = "+proj=utm +zone=32 +ellps=GRS80 +units=ft"
    return document


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.city.json", cityjson(HOUSES)),
        ("triangles.json", cityjson(HOUSES, triangles=True, scale=0.01)),
        ("plain.json", changed(without_semantics)),
        ("closed.json", json.dumps(cityjson(HOUSES)).replace("WallS", "ClosureS")),
        ("feet.json", in_feet()),
        ("a.gml", citygml(HOUSES)),
        ("german.xml", citygml(HOUSES, "urn:adv:crs:ETRS89_UTM32*DE_DHHN2016_NH")),
        ("degrees.gml", citygml(HOUSES, "urn:ogc:def:crs:EPSG::4937", north_first(4258))),
        ("no_ground.gml", citygml({x: own[:1] + own[2:] for x, own in HOUSES.items()})),
    ],
    ids=lambda x: x if len(x) < 20 and isinstance(x, str) else "",
)
def test_a_model_gives_its_walls_their_eaves(tmp_path, name, content):
    footprints = read_footprints(saved(tmp_path / name, content))
    walls = footprints.walls
    assert footprints.ids == ["high", "low"]
    assert walls.heights == pytest.approx([6] * 4 + [3] * 4, abs=0.02)
    assert walls.elevations == pytest.approx(500)
    assert walls.lengths == pytest.approx([12, 9] * 4, abs=0.02)
    assert footprints.azimuths[:4] == pytest.approx([181.9, 91.9, 1.9, 271.9], abs=0.1)
    assert walls.neighbours.tolist() == [-1, 1, -1, -1, -1, -1, -1, 0]
    assert read_footprints(tmp_path / name, "register").ids == ["R-high", "R-low"]


def test_a_wall_is_divided_where_its_eaves_step_but_not_for_a_sliver(tmp_path):
    top = [(20, 2), (19.6, 2), (19.6, 4), (12, 4), (12, 9), (0, 9)]
    front = [(x, 0, z) for x, z in [(0, 0), (20, 0), *top]]
    ground = [(0, 0, 0), (0, 8, 0), (20, 8, 0), (20, 0, 0)]
    faces = [("WallSurface", front), ("GroundSurface", ground)]
    model = cityjson({"a": [(kind, np.add(ring, (*MUNICH, 0))) for kind, ring in faces]})
    walls = read_footprints(saved(tmp_path / "a.json", model)).walls
    assert walls.lengths[:2] == pytest.approx([12, 8], abs=0.1)
    assert walls.heights[:2].tolist() == [9, 4] and np.isnan(walls.heights[2:]).all()


def test_parts_make_one_building(tmp_path):
    document = cityjson(HOUSES)
    for own in document["CityObjects"].values():
        own |= {"type": "BuildingPart", "parents": ["both"]}
    document["CityObjects"] |= {"both": {"type": "Building", "children": [*HOUSES, "elsewhere"]}}
    gml = citygml(HOUSES).replace("b:Building", "b:BuildingPart")
    gml = gml.replace("cityObjectMember", "b:consistsOfBuildingPart").replace("\n<b:", "<b:")
    gml = gml.replace("</gml:boundedBy>", '</gml:boundedBy><b:Building gml:id="both">')
    gml = gml.replace("</CityModel>", "</b:Building></CityModel>")
    for name, content in [("a.json", document), ("a.gml", gml)]:
        footprints = read_footprints(saved(tmp_path / name, content))
        assert footprints.ids == ["both"] and footprints.walls.is_party.sum() == 2
        assert footprints.walls.heights == pytest.approx([6] * 4 + [3] * 4, abs=0.02)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", changed(lambda x: x.pop("metadata")), "give that with --crs"),
        ("a.json", changed(lambda x: x.pop("transform")), r"not CityJSON \(no 'transform'\)"),
        ("a.json", changed(lambda x: x.update(version="1.0")), "cjio upgrade"),
        ("a.json", changed(lambda x: x["vertices"].pop()), "not a city model"),
        ("a.json", changed(lambda x: x["CityObjects"].clear()), "no buildings"),
        ("a.gml", citygml(HOUSES)[:-20], "not valid XML"),
        ("a.gml", citygml(HOUSES).replace('"low"', '"high"'), "several buildings have the gml:id"),
        ("a.gml", citygml(HOUSES).replace(' gml:id="low"', ""), "on line 4 has no gml:id"),
        ("a.gml", citygml(HOUSES).replace(" 500.0<", "<"), "line 3 is not a ring"),
        ("a.gml", citygml(HOUSES, place=lambda x: x[:, [1, 0, 2]]), "axes are swapped"),
        ("a.gml", "<places/>", "no buildings"),
        ("a.dxf", "", "read from .geojson"),
    ],
    ids=lambda x: x if len(x) < 40 and isinstance(x, str) else "",
)
def test_a_fault_is_named_once(tmp_path, name, content, message):
    with pytest.raises(FacadeError, match=message) as fault:
        read_footprints(saved(tmp_path / name, content))
    assert str(fault.value).count(name) == 1


def test_real_models_have_the_heights_that_they_state(real_data):
    footprints = read_footprints(real_data / "city/the_hague.city.json", crs=7415)
    model, walls = footprints.model, footprints.walls
    parts = [name for own in model.buildings.values() for name in own]
    eaves = [model.objects[name]["attributes"]["AbsoluteEavesHeight"] for name in parts]
    eaves.pop()  # The last part is a sliver of 0.15 square metres.
    tops = walls.heights + walls.elevations
    lowest = [tops[walls.polygons == part].min() for part in range(len(eaves))]
    assert len(footprints) == 4 and lowest == pytest.approx(eaves, abs=0.05)
