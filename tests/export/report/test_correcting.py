"""Correcting in Chromium. The page's figures must be those that `survey` then writes."""

import json

import numpy as np
import pytest
from PIL import Image

import facade_jax
from tests.export.report.surveyor import table
from tests.facade.streets import TREE, building, grainy, seen, under_the_sky
from tests.jobs.test_district import given, parser  # noqa: F401

pytestmark = pytest.mark.slow(on="3.15")


def middle(element):
    return np.reshape(element.box, (2, 2)).mean(axis=0).tolist()


def test_the_figures_follow_at_once_and_survey_writes_the_same(colour_parser, user, tmp_path):
    (photos := tmp_path / "in").mkdir()
    row = under_the_sky(building(4, 4), building(2, 3), size=(420, 520))
    row[300:390, 50:90] = TREE
    Image.fromarray(row).save(photos / "row.png")
    Image.fromarray(grainy(seen(building(3, 4), 25, 8, 35)[0])).save(photos / "oblique.png")
    found = facade_jax.survey(photos, user.out, height=17.5).rows
    oblique, large, _ = (
        facade
        for name in ("oblique", "row")
        for facade in facade_jax.read_layout(user.out / f"photos/{name}.layout.json").facades
    )
    page, calls = user.page, colour_parser.calls
    user.open()
    user.draw("Remove windows", middle(oblique.elements[2]))
    assert user.text("#of-windows") == "11"
    ratio = float(user.text("#of-window_wall_ratio")[:-1]) / 100
    assert ratio == pytest.approx(found[0]["window_wall_ratio"] * 11 / 12, abs=0.002)
    user.draw("Remove windows", middle(oblique.elements[2]))
    assert user.text("#of-windows") == "12"
    page.locator("#undo").click()
    x, y = middle(oblique.elements[3])
    user.draw("Add windows", (x, 2 * y - middle(oblique.elements[7])[1]))
    user.draw("Move edges", (x, oblique.wall.top), (x, oblique.wall.top - 12))
    page.locator("#accept").click()

    user.choose("row.png, facade 1")
    top = large.wall.top
    user.draw("Move edges", (100, top), (100, top + 70))
    user.draw("Move edges", (large.wall.right, 250), (180, 250))
    user.draw("Remove windows", (10, top + 145), (55, top + 200))
    user.draw("Add windows", (15, top + 295), (45, top + 325))
    page.locator("#storeys").fill("7")  # The click on another row ends it.
    user.choose("row.png, facade 2")
    page.locator("#reject").click(), page.locator("#reject").click()
    shown = user.export()
    assert [x["corrected"] for x in shown] == ["windows wall", "windows wall storeys", ""]
    assert [(x["windows"], x["floors"]) for x in shown] == [(12, 4), (9, 4), (6, 2)]
    assert shown[2]["height_m"] == pytest.approx(17.5 * 3 / 4, abs=0.2)  # By its neighbour's scale.
    user.open()
    assert user.export() == shown and "not in a file yet" in user.text("#work")

    user.save()
    facade_jax.survey(photos.rename(tmp_path / "renamed"), user.out)
    assert table(user.out / "facades.csv") == shown and colour_parser.calls == calls
    user.open()
    assert user.export() == shown and user.text("#work") == ""

    # A later file holds the earlier work too, and can take it back.
    page.locator("#reset").click()
    user.choose("row.png, facade 2")
    user.fill("#height", 9.25)
    assert len(json.loads(user.save("corrections (1).json").read_text())["corrections"]) == 3
    shown, rows = user.export(), facade_jax.survey(tmp_path / "renamed", user.out).rows
    assert table(user.out / "facades.csv") == shown
    assert rows[0] == found[0] and (rows[1]["storeys"], rows[2]["height_m"]) == (7, 9.25)


def test_work_that_is_in_no_file_outlasts_a_new_parse(colour_parser, user, tmp_path):
    Image.fromarray(under_the_sky(building(2, 3), size=(260, 260))).save(
        photo := tmp_path / "a.png"
    )
    facade_jax.survey(photo, user.out)
    user.open()
    window = facade_jax.read_layout(user.out / "photos/a.layout.json").facades[0].elements[0]
    user.draw("Remove windows", middle(window))
    facade_jax.survey(photo, user.out, corners=(40, 30, 220, 30, 220, 230, 40, 230))
    user.open()
    assert user.text("#of-windows") == "6" and "of an earlier parse" in user.text("#work")
    user.save()
    assert facade_jax.survey(photo, user.out).rows[0]["windows"] == 5


def test_a_district_is_mapped_and_corrected(given, parser, user, tmp_path):  # noqa: F811
    def survey():
        return facade_jax.survey(tmp_path / "photos", user.out, **given, views=1).district

    def seen_walls():
        return [x for x in table(user.out / "walls.csv") if x["views"]]

    def name(row):
        return "{building_id}, wall {wall:g}".format(**row)

    page, district, calls = user.page, survey(), parser.calls
    walls, drawings = seen_walls(), [district.measured[x] for x in sorted(district.measured)]
    user.open()
    doubts = {name(x): (len(x["flags"].split()), -x["seen_share"]) for x in walls}
    assert list(map(doubts.get, user.names())) == sorted(doubts.values(), reverse=True)
    feet = district.footprints.walls[np.array([min(district.measured)])]
    inside = (((feet.starts + feet.ends) / 2 - 2 * feet.normals)[0] * (1, -1)).tolist()
    (spot,) = user.on_screen("#map svg", inside)
    colour_there = "([x, y]) => getComputedStyle(document.elementFromPoint(x, y)).fill"
    user.choose(name(walls[1]))
    colour = page.evaluate(colour_there, spot)
    page.mouse.click(*spot)
    user.wait()
    assert user.text("#title") == name(walls[0]) and page.locator("#views img").count() == 1

    wall = drawings[0].drawing.wall
    user.draw("Remove windows", (1, wall.top), (wall.right / 2, wall.bottom))
    user.draw("Move edges", (wall.right / 2, wall.top), (wall.right / 2, wall.top + 30))
    assert page.evaluate(colour_there, spot) != colour
    building = user.text("#building")
    user.choose(name(walls[1]))
    user.fill("#height", 11), user.fill("#storeys", 9)
    user.choose(name(walls[2]))
    user.press("x")
    shown = sorted(user.export(), key=name)
    user.save()
    corrected = survey()

    assert shown == sorted((x for x in seen_walls() if x["review"] != "rejected"), key=name)
    first, second, third = (corrected.measured[x] for x in sorted(corrected.measured)[:3])
    assert first.set_height == pytest.approx(drawings[0].height - 1.5) and parser.calls == calls
    assert 0 < len(first.openings) < len(drawings[0].openings) and not third.openings
    rows = {x["building_id"]: x for x in table(user.out / "buildings.csv")}
    own, other, rejected = (rows[x["building_id"]] for x in walls[:3])
    assert (
        f"{own['window_wall_ratio']:.1%}, {own['storeys']:g} storeys, {own['height_m']:.1f} m"
        in building
    )
    assert (other["height_m"], second.storeys, rejected["window_wall_ratio"]) == (11, 9, "")
    assert [
        x["corrected_walls"] for x in (own, other, rejected, rows[walls[3]["building_id"]])
    ] == [1, 1, 1, ""]
    user.open()
    assert sorted(user.export(), key=name) == shown
