import codecs
import json
import tracemalloc

import numpy as np
import pyogrio
import pyproj
import pytest
import shapely
from shapely import affinity, box

from facade_jax.city.footprints import footprints_of, read_footprints
from facade_jax.city.frame import LocalFrame
from facade_jax.city.outlines import Outlines
from facade_jax.errors import FacadeError
from tests.city.towns import on_map, saved, town

BLOCK = box(0, 0, 30, 20) - box(10, 6, 20, 14)
PAIR = shapely.MultiPolygon([box(40, 0, 50, 8), box(60, 0, 64, 5)])


def table(footprints):
    walls = footprints.walls
    return np.c_[walls.buildings, footprints.azimuths, walls.lengths, walls.neighbours]


def in_crs(shapes, crs):
    transformer = pyproj.Transformer.from_crs(25832, crs, always_xy=True)
    return shapely.transform(on_map(shapes), transformer.transform, interleaved=False)


def written(path, shapes, ids=("007", "é 2"), crs="EPSG:25832", field="id", **options):
    shapes, options = shapely.to_wkb(shapes), options | {"crs": crs, "geometry_type": "Unknown"}
    pyogrio.raw.write(path, shapes, [np.array(ids)], [field], encoding="utf-8", **options)
    return path


def geojson(*features, shapes=None):
    shapes = in_crs([BLOCK, PAIR], 4326) if shapes is None else shapes
    features = [
        {"type": "Feature", "properties": {}, "geometry": x and x.__geo_interface__} | own
        for own, x in zip(features, shapes, strict=True)
    ]
    return {"type": "FeatureCollection", "features": features}


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("a.geojson", "EPSG:4326"),
        ("old.geojson", "EPSG:25832"),
        ("a.GPKG", "EPSG:3857"),
        ("a.gpkg", "EPSG:31468"),
        ("a.shp", "EPSG:25832"),
        ("a.shp.zip", "+proj=utm +zone=33 +datum=WGS84 +units=us-ft"),
    ],
)
def test_every_format_and_crs_gives_the_same_walls(tmp_path, name, crs):
    footprints = read_footprints(written(tmp_path / name, in_crs([BLOCK, PAIR], crs), crs=crs))
    assert footprints.ids == ["007", "é 2"]
    np.testing.assert_allclose(table(footprints), table(town(BLOCK, PAIR)), atol=0.01)


def test_azimuths_and_lengths_are_the_globes_far_from_the_middle_too():
    footprints = town(affinity.rotate(BLOCK, 20), affinity.translate(PAIR, 150_000))
    walls, frame = footprints.walls, footprints.frame
    feet = (*frame.positions(walls.starts)[::-1], *frame.positions(walls.ends)[::-1])
    along, _, lengths = pyproj.Geod(ellps="WGS84").inv(*feet)
    np.testing.assert_allclose(footprints.azimuths, (along + 90) % 360, atol=0.01)
    np.testing.assert_allclose(walls.lengths, lengths, rtol=1e-3)
    normals = frame.directions(walls.starts, footprints.azimuths)
    np.testing.assert_allclose(normals, walls.normals, atol=1e-9)


def test_the_frame_spans_the_date_line():
    frame = LocalFrame.around([-16.8, -16.8], [179.999, -179.999])
    assert frame.points(-16.8, -179.999) == pytest.approx((106.6, 0), abs=0.1)


def test_walls_face_outwards_however_they_were_drawn():
    footprints = town(BLOCK, PAIR)
    walls, whole = footprints.walls, shapely.union_all(footprints.polygons)
    middles = (walls.starts + walls.ends) / 2
    assert len(walls) == 16 and not walls.is_party.any()
    assert shapely.contains_xy(whole, *(middles - 0.1 * walls.normals).T).all()
    assert not shapely.contains_xy(whole, *(middles + 0.1 * walls.normals).T).any()
    np.testing.assert_allclose(table(town(BLOCK.reverse(), PAIR.reverse())), table(footprints))


@pytest.mark.parametrize("seed", range(20))
def test_many_short_edges_make_one_wall(seed):
    rng = np.random.default_rng(seed)
    shape = affinity.rotate(box(0, 0, 30, 20) - box(8, 8, 22, 20), seed % 2 * rng.uniform(0, 360))
    points = shapely.get_coordinates(shape.segmentize(0.7))[:-1]
    points = np.roll(points + rng.uniform(-0.03, 0.03, points.shape), rng.integers(99), axis=0)
    lengths = np.sort(town(shapely.Polygon(points)).walls.lengths)
    np.testing.assert_allclose(lengths, [8, 8, 12, 12, 14, 20, 20, 30], atol=0.15)


def test_a_round_tower_keeps_its_girth():
    lengths = town(shapely.Point(0, 0).buffer(10, 64)).walls.lengths
    assert len(lengths) <= 24 and lengths.sum() == pytest.approx(62.8, rel=0.015)


@pytest.mark.parametrize(("gap", "shared"), [(0, 6), (0.3, 6), (-0.4, 6), (1, 0)])
def test_only_the_shared_stretch_is_a_party_wall(gap, shared):
    shapes = box(0, 0, 10, 14), box(10 + gap, 3, 20, 9)
    walls = town(*(affinity.rotate(x, 33, (0, 0)) for x in shapes)).walls
    for own, other in [(0, 1), (1, 0)]:
        is_shared = (walls.buildings == own) & (walls.neighbours == other)
        assert walls.lengths[is_shared].sum() == pytest.approx(shared, abs=0.01)
    assert walls.lengths.sum() == pytest.approx(sum(x.length for x in shapes), abs=0.05)
    assert walls.is_party.sum() == 2 * bool(shared)


def test_crossed_and_missing_outlines_spoil_nothing_else(tmp_path, caplog):
    bow_tie = shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])
    shapes = in_crs([bow_tie, None, shapely.Point(5, 5), PAIR], 4326)
    path = saved(tmp_path / "a.geojson", geojson(*({"id": x} for x in "abcd"), shapes=shapes))
    footprints = read_footprints(path)
    assert [len(footprints.walls_of(x)) for x in range(4)] == [6, 0, 0, 8]
    assert "no walls, for b, c" in caplog.text


@pytest.mark.parametrize(
    ("features", "ids"),
    [
        ([{"id": 7}, {"id": 3}], ["7", "3"]),
        ([{"id": "way/7"}, {"id": 3}], ["way/7", "3"]),
        ([{"id": n, "properties": {"id": x}} for n, x in enumerate("ab")], ["a", "b"]),
        ([{"id": n, "properties": {"id": 5 + n}} for n in (0, 1)], ["5", "6"]),
        ([{"properties": {"ID": x}} for x in (2**60 + 1, 2)], [str(2**60 + 1), "2"]),
        ([{"properties": {"id": x}} for x in (12.0, 1.5)], ["12", "1.5"]),
        ([{"properties": {"id": x}} for x in ("2020/01/02", "2020/01/03")], None),
    ],
)
def test_ids_stay_as_they_were_written(tmp_path, features, ids):
    path = tmp_path / "a.geojson"
    path.write_bytes(codecs.BOM_UTF8 + json.dumps(geojson(*features)).encode())
    assert read_footprints(path).ids == (ids or [x["properties"]["id"] for x in features])


def test_a_geopackages_layer_and_key_can_be_chosen(tmp_path):
    path = written(tmp_path / "a.gpkg", on_map([BLOCK, PAIR]), field="name", layer="houses")
    assert read_footprints(path, "fid").ids == ["1", "2"]
    written(path, on_map([PAIR]), ["p"], layer="plots")
    with pytest.raises(FacadeError, match="houses, plots; choose one with --layer"):
        read_footprints(path)
    assert read_footprints(path, layer="plots").ids == ["p"]
    with pytest.raises(FacadeError, match=r"no field 'id'.*name, fid with --id-field"):
        read_footprints(path, layer="houses")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (geojson({}, {}), "no field 'id'"),
        (geojson({"id": 1}, {}), "no 'id' for footprint 2"),
        (geojson({"id": 1}, {"id": 1}), "several footprints have the id '1'"),
        (geojson(*[{"properties": {"id": 1}}] * 2), "several footprints have the id '1'"),
        (geojson({"properties": {"id": 1}}, {"properties": {"id": None}}), "for footprint 2"),
        (geojson({"id": 1}, shapes=on_map([BLOCK])), "outside WGS 84; give its real CRS"),
        (geojson({"id": 1}, shapes=[box(35, 139, 35.001, 139.001)]), "axes are swapped"),
        (geojson({"id": 1}, shapes=[shapely.Point(11, 48)]), "no polygons"),
        (geojson({"id": 1}, {"id": 2}, shapes=[box(0, 0, 1, 1), box(40, 0, 41, 1)]), "strays"),
        (geojson(shapes=[]), "no footprints"),
        ('{"type": "FeatureCollection", "features": [{', "not readable as footprints"),
        ("", "not readable as footprints"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(FacadeError, match=rf"a\.geojson: .*{message}"):
        read_footprints(saved(tmp_path / "a.geojson", content))


def test_a_shapefile_without_its_crs_or_with_swapped_axes(tmp_path):
    swapped = shapely.transform(on_map([BLOCK, PAIR]), lambda x: x[:, ::-1])
    with pytest.raises(FacadeError, match="swapped, and the easting must come first"):
        read_footprints(written(tmp_path / "swapped.shp", swapped))
    path = written(tmp_path / "a.shp", on_map([BLOCK, PAIR]))
    path.with_suffix(".prj").unlink()
    with pytest.raises(FacadeError, match="give that with --crs"):
        read_footprints(path)
    assert len(read_footprints(path, crs=25832).walls) == 16


def test_the_cameras_show_swapped_angles():
    footprints = town(BLOCK)
    footprints.check_near([0, 48.149], [0, 11.568])
    with pytest.raises(FacadeError, match="latitude and longitude are swapped"):
        footprints.check_near([11.568], [48.149])
    with pytest.raises(FacadeError, match="check their CRS"):
        footprints.check_near([48.2], [11.568])


def test_memory_grows_no_faster_than_the_terraces(monkeypatch):
    monkeypatch.setattr("facade_jax.city.walls._AT_ONCE", 300)
    monkeypatch.setattr("facade_jax.city.party_walls._WALLS_AT_ONCE", 700)
    peaks = []
    for rows in (20, 80):
        x, y = np.mgrid[:400:8, : 30 * rows : 30].reshape(2, -1)
        outlines = Outlines(list(map(str, range(len(x)))), on_map(box(x, y, x + 8, y + 9)), "25832")
        tracemalloc.start()
        walls = footprints_of(outlines).walls
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(walls) == 200 * rows and walls.is_party.sum() == 98 * rows
    assert peaks[1] < 4.5 * peaks[0]
