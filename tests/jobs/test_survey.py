import csv
import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import facade_jax
from facade_jax.data.datasets import open_dataset
from facade_jax.imaging.masks.files import read_mask
from tests.cli.test_commands import fails, run
from tests.facade.streets import CLASSES, COLOURS, building, ratio, under_the_sky
from tests.imaging.test_metadata import SYDNEY, save

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    (folder / "é").mkdir(parents=True)
    save(folder / "=a.png", gps=SYDNEY, photo=Image.fromarray(under_the_sky(building())))
    Image.fromarray(under_the_sky(building(2, 3))).save(folder / "é/b.png")
    Image.new("RGB", (50, 50), tuple(COLOURS[0])).save(folder / "sky.png")
    return folder


def table(out):
    with (out / "facades.csv").open(encoding="utf-8-sig") as file:
        return {row["photo"]: row for row in csv.DictReader(file)}


def test_the_table_and_the_map(photos, tmp_path, colour_parser):
    (tmp_path / "heights.csv").write_text("photo,height\n=a,17.5\n")
    run("survey", photos, "--out", tmp_path / "out", "--height", tmp_path / "heights.csv")
    rows = table(tmp_path / "out")
    first, second, sky = rows["'=a.png"], rows["é/b.png"], rows["sky.png"]
    assert float(first["window_wall_ratio"]) == pytest.approx(ratio(), abs=0.003)
    assert [first[x] for x in ("windows", "doors", "balconies", "floors")] == ["20", "1", "1", "4"]
    metres = [float(first[x]) for x in ("width_m", "wall_area_m2", "window_area_m2")]
    assert metres == pytest.approx([15, 262.5, 20 * 1.2 * 1.8], rel=0.02)
    assert (second["floors"], second["width_m"], second["latitude"]) == ("2", "", "")
    assert {x for x, value in sky.items() if value} == {"photo", "flags"}

    (point,) = json.loads((tmp_path / "out/facades.geojson").read_text())["features"]
    assert point["geometry"]["coordinates"] == [151.21, -33.86]
    assert point["properties"]["heading"] == 271.5
    layout = facade_jax.read_layout(tmp_path / "out/photos/=a.layout.json")
    layout.write(tmp_path / "again.json")
    assert facade_jax.read_layout(tmp_path / "again.json") == layout


def test_the_exports_give_the_masks_back(photos, tmp_path, colour_parser):
    facade_jax.survey(photos, tmp_path / "out")
    labels = read_mask(tmp_path / "out/photos/é/b.png", CLASSES)
    coco = COCO(tmp_path / "out/coco.json")
    (image,) = (x for x in coco.imgs.values() if x["file_name"] == "é/b.png")
    painted = np.full_like(labels, 255)
    for annotation in coco.imgToAnns[image["id"]]:
        name = coco.cats[annotation["category_id"]]["name"]
        painted[coco.annToMask(annotation) > 0] = CLASSES.index(name)
    assert (painted == labels).mean() > 0.998

    dataset = open_dataset("folder", tmp_path / "out/labelme")
    assert (
        np.take(dataset.classes, dataset.labels("é/b")) == np.take(CLASSES, labels)
    ).mean() > 0.99


def test_a_rerun_does_only_what_has_changed(photos, tmp_path, colour_parser):
    out = photos / "survey"

    def parsed(**options):
        before = colour_parser.calls
        assert len(facade_jax.survey(photos, out, **options).rows) == 3
        return colour_parser.calls - before

    assert (parsed(), parsed(), parsed(height=9)) == (3, 0, 0)
    assert table(out)["é/b.png"]["height_m"] == "9.0"
    Image.fromarray(under_the_sky(building(3, 3))).save(photos / "é/b.png")
    (out / "photos/sky.layout.json").unlink()
    assert parsed() == 2
    assert table(out)["é/b.png"]["floors"] == "3"

    corrected = out / "labelme/=a.json"
    corrected.write_text(text := corrected.read_text().replace('"door"', '"gate"'))
    colour_parser.refine = "none"
    assert parsed() == 3
    assert corrected.read_text() == text

    (out / "facades.csv").write_text("my notes")
    assert parsed() == 0
    assert (out / "facades.edited1.csv").read_text() == "my notes" and len(table(out)) == 3


def test_the_buildings_of_a_row_share_one_scale(tmp_path, colour_parser):
    Image.fromarray(under_the_sky(building(5), building(2))).save(tmp_path / "row.png")
    rows = facade_jax.survey(tmp_path / "row.png", tmp_path / "out", height=21).rows
    assert [row["height_m"] for row in rows] == pytest.approx([21, 10.5], rel=0.02)
    assert [row["width_m"] for row in rows] == pytest.approx([15, 15], rel=0.02)

    (heights := tmp_path / "heights.csv").write_text("photo,facade,height\nrow,,20\nrow,2,9\n")
    for given in (heights, None):
        rows = facade_jax.survey(tmp_path / "row.png", tmp_path / "out", height=given).rows
        assert [(x["height_m"], x["estimated_height_m"]) for x in rows] == [(20, None), (9, None)]


def test_bad_photos_are_named_and_the_rest_finish(photos, tmp_path, colour_parser, capsys):
    (photos / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    save(photos / "round.jpg", xmp=b'<rdf:Description GPano:ProjectionType="equirectangular"/>')
    assert "2 of 5 photos failed" in fails("survey", photos, "--out", tmp_path / "out")
    assert "round.jpg: is a panorama of unknown angles" in capsys.readouterr().err
    assert len(table(tmp_path / "out")) == 3


def test_bad_arguments_are_refused_at_once(photos, tmp_path):
    given = ("survey", photos, "--out", tmp_path / "out")
    assert "1 to 1000 metres" in fails(*given, "--height", "0")
    assert "8 numbers" in fails(*given, "--corners", "1,2,3")
    assert "fits one photo" in fails(*given, "--corners", "0,0,9,0,9,9,0,9")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.html").write_text("mine")
    assert "not an earlier result of survey" in fails(*given)
