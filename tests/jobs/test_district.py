import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS
from shapely.geometry import mapping

import facade_jax
from facade_jax import FacadeError
from tests.city.streets import RATIO, panorama, street
from tests.cli.test_commands import fails, run
from tests.facade.streets import COLOURS
from tests.imaging.test_metadata import save


@pytest.fixture
def parser(colour_parser):
    colour_parser.refine = "none"
    return colour_parser


@pytest.fixture
def given(tmp_path):
    """The first photo has its pose in its EXIF, and the others in the CSV file."""
    (tmp_path / "photos").mkdir()
    lines = ["photo,lat,lon,heading"]
    for number, (lat, lon, heading, _) in enumerate(street().poses):
        exif = {GPS.GPSLatitude: (lat,), GPS.GPSLongitude: (lon,), GPS.GPSImgDirection: heading}
        photo = Image.fromarray(panorama(number))
        save(tmp_path / f"photos/{number}.jpg", gps=() if number else exif, photo=photo, quality=95)
        lines += [f"{number},{lat},{lon},{heading}"] * bool(number)
    (tmp_path / "poses.csv").write_text("\n".join(lines))
    features = [
        {"type": "Feature", "properties": {"name": f"</script>{name}"}, "geometry": mapping(shape)}
        for name, shape in zip(*street().outlines[:2], strict=True)
    ]
    footprints = tmp_path / "houses.geojson"
    footprints.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return {"footprints": footprints, "poses": tmp_path / "poses.csv", "id_field": "name"}


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_district_in_memory(parser, tmp_path):
    town, photos = street().town, [panorama(x) for x in range(3)]
    poses = [x[:3] for x in street().poses]
    district = facade_jax.load().measure_district(iter(photos), street().footprints, poses, 2)
    assert district.counts() == (4, 4) and parser.calls == 2 * 4
    for house, row in zip(town.houses, district.rows(), strict=True):
        ratios = [x for name, x in row.items() if name.startswith("wwr_") and x is not None]
        if ratios:
            assert ratios == pytest.approx([RATIO], abs=0.02)
            assert row["height_m"] == pytest.approx(house.height, rel=0.03)
            assert row["storeys"] in [x.storeys for x in house.fronts]
        else:
            assert set(row.values()) == {house.id, None}
    assert len(table(district.save(tmp_path) / "buildings.csv")) == len(town.houses)
    with pytest.raises(FacadeError, match="replace=True"):
        district.save(tmp_path)
    with pytest.raises(FacadeError, match="photo 2: has no position"):
        facade_jax.load().measure_district(photos[:2], street().footprints, [poses[0], None])
    with pytest.raises(FacadeError, match="give lists"):
        facade_jax.load().measure_district(Image.fromarray(photos[0]), street().footprints)


def test_the_files_shards_and_reruns(given, parser, tmp_path):
    photos, whole, out = (tmp_path / x for x in ("photos", "whole", "shared"))
    options = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
    run("survey", photos, *options, "--views=1", "--out", whole)
    walls = [x for x in table(whole / "walls.csv") if x["window_wall_ratio"]]
    assert [float(x["window_wall_ratio"]) for x in walls] == pytest.approx([RATIO] * 4, abs=0.02)
    views = {(x["building_id"], x["wall"]): x for x in table(whole / "facades.csv")}
    for wall in walls:
        view = views.pop((wall["building_id"], wall["wall"]))
        assert float(view["height_m"]) == pytest.approx(float(wall["height_m"]), abs=0.2)
    assert not views and (whole / "report.html").read_text().count("</script>") == 3
    for number, camera in enumerate(table(whole / "cameras.csv")):
        if camera["flags"] != "unused":
            place = street().footprints.frame.points(float(camera["lat"]), float(camera["lon"]))
            assert np.hypot(*place - street().true_station(number).place) < 0.3

    def survey(**changes):
        before = parser.calls
        result = facade_jax.survey(photos, out, **given | {"views": 1} | changes)
        return result, parser.calls - before

    (first, calls), (last, more) = survey(shard=(1, 2)), survey(shard=(0, 2))
    assert first.rows is None and last.district.counts() == (4, 4) and calls + more == 4
    for name in ("walls.csv", "buildings.csv", "facades.csv", "cameras.csv", "report.html"):
        assert (out / name).read_text() == (whole / name).read_text()
    assert survey(poses=None)[1] == 0
    assert (out / "walls.csv").read_text() == (whole / "walls.csv").read_text()

    for own in ({"poses": out / "cameras.csv"}, {"footprints": out / "buildings.gpkg"}):
        with pytest.raises(FacadeError, match="a result would take its place"):
            survey(id_field="building_id" if "footprints" in own else "name", **own)

    (photos / "2.jpg").unlink()
    result, calls = survey()
    assert {x["photo"] for x in result.rows} == {"0.jpg", "1.jpg"} and 0 < calls <= 4


def test_a_photo_without_a_pose_is_named_and_the_rest_finish(given, parser, tmp_path):
    (photos := tmp_path / "photos").joinpath("cut.jpg").write_bytes(b"\xff\xd8\xff")
    shutil.move(photos / "2.jpg", photos / "lost.jpg")
    given["poses"].write_text("photo,lat,lon\n1,47.6,9.4")
    rows, done, failed = facade_jax.survey(photos, tmp_path / "out", **given, views=1)
    assert [x.name for x in done] == ["0.jpg"] and rows
    assert "has no position" in failed[photos / "lost.jpg"]
    assert "has no true heading" in failed[photos / "1.jpg"]
    assert "not an image" in failed[photos / "cut.jpg"]


def test_bad_arguments_are_refused_before_a_model_is_loaded(given, tmp_path):
    photos = "survey", tmp_path / "photos/1.jpg", "--out", tmp_path / "out", "--model", "nowhere"
    district = *photos, "--footprints", given["footprints"], "--id-field", "name"
    assert "give its footprints too" in fails(*photos, "--poses", given["poses"])
    assert "leave out height" in fails(*district, "--height", "9")
    assert "1 or more" in fails(*district, "--views", "0")
    assert "give a CSV file as the poses" in fails(*district)
    given["poses"].write_text("photo,lat,lon,heading\n1,9.4,47.6,0")
    assert "swapped" in fails(*district, "--poses", given["poses"])
    assert "either PHOTOS" in fails(*photos, "--example")


@pytest.mark.parametrize("size", [(1, 1), (1, 2), (4, 900), (900, 4), (60, 120)])
@pytest.mark.parametrize("field_of_view", [None, 360])
def test_a_photo_that_shows_nothing_leaves_every_wall_blank(parser, size, field_of_view):
    sky = np.full((*size, 3), COLOURS[0])
    pose = street().poses[0]._replace(field_of_view=field_of_view)
    district = facade_jax.load().measure_district([sky], street().footprints, [pose], views=1)
    assert district.counts() == (0, 0)
