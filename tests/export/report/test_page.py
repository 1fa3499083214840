"""Judging, finding and leaving out rows, in Chromium."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax.export.report.page import Corrections, Item, write_page
from facade_jax.facade.layout import Layout
from facade_jax.facade.measures import rows_of
from tests.export.report.surveyor import table
from tests.facade.streets import COLOURS, TREE, building, under_the_sky

pytestmark = pytest.mark.slow(on="3.15")
HOSTILE = '=1,"<img src=x onerror=alert(1)> #50% &amp;.png'
LONG = "a_street_with_a_very_long_name_" * 4 + "2.png"


@pytest.fixture
def surveyed(tmp_path, colour_parser, user):
    (tmp_path / "in").mkdir()
    for name, floors, height in ((HOSTILE, 3, 330), (LONG, 1, 330), ("cut.png", 2, 240)):
        photo = under_the_sky(building(floors, 3), size=(height, 260))
        photo[250:290, 160:210] = TREE if name == HOSTILE else photo[250:290, 160:210]
        Image.fromarray(photo).save(tmp_path / "in" / name)
    Image.new("RGB", (50, 50), tuple(COLOURS[0])).save(tmp_path / "in/sky.png")
    (tmp_path / "in/<b>bad.jpg").write_bytes(b"")
    facade_jax.survey(tmp_path / "in", tmp_path / "first")
    (tmp_path / "first").rename(user.out)
    user.open()
    return {row["photo"].removeprefix("'"): row for row in table(user.out / "facades.csv")}


def test_a_row_shows_what_was_counted_and_the_rest_is_summarised(surveyed, user):
    page = user.page
    assert user.names() == [HOSTILE, LONG, "cut.png", "sky.png"] and user.text("#title") == HOSTILE
    assert user.text("#failures li").startswith("<b>bad.jpg")
    assert page.locator("#view .seen").count() == surveyed[HOSTILE]["windows"]
    low, high = (surveyed[HOSTILE][name] for name in ("ratio_low", "ratio_high"))
    assert user.text("#of-ratio_low") == f"{low:.1%} to {high:.1%}"
    corners = page.locator("#photo polygon").get_attribute("points").replace(",", " ").split()
    assert np.array(corners, float) == pytest.approx([40, 20, 220, 20, 220, 300, 40, 300], abs=2)
    width = page.locator("#view path.counted").bounding_box()["width"]
    page.locator("#view").get_by_label("Zoom in").click()
    assert page.locator("#view path.counted").bounding_box()["width"] > 1.4 * width
    page.get_by_label("Overlay").uncheck()
    assert page.locator("#pictures .counted:visible").count() == 0
    assert user.export() == list(surveyed.values())

    user.choose("cut.png")
    assert "runs out of the photo" in user.text("#doubts")
    page.get_by_label("cut off").check()
    page.get_by_label(f"Use {LONG}").uncheck()
    assert "cut.png" not in user.names() and user.text("#title") == LONG
    assert user.export() == [surveyed[HOSTILE], surveyed["sky.png"]]
    median = f"{surveyed[HOSTILE]['window_wall_ratio']:.1%}"
    assert (
        user.text("#summary").startswith("1 facade in 1 photo.")
        and user.text("#summary b") == median
    )
    bars = page.locator("#histogram div").evaluate_all("x => x.map((bar) => bar.title)")
    assert sum(int(title.split()[-2]) for title in bars) == 1


def test_the_chosen_row_follows_the_search_the_keyboard_and_the_back_button(surveyed, user):
    page = user.page
    user.press("ArrowDown", "ArrowDown")
    link = page.url
    page.get_by_label("Search").fill("SKY")
    assert user.names() == ["sky.png"] and user.text("#title") == "sky.png"
    page.get_by_label("Search").fill("nowhere")
    assert not page.locator("#title").is_visible()
    for title in ("cut.png", LONG):
        page.go_back()
        page.locator("#title").get_by_text(title).wait_for()
    user.open(link[link.index("#") :])
    assert user.text("#title") == "cut.png"
    page.get_by_role("button", name="Storeys").press("Enter")
    assert user.names() == [LONG, "cut.png", HOSTILE, "sky.png"]

    page.locator("tbody a").first.focus()
    user.press("ArrowDown")
    assert page.evaluate("document.activeElement.textContent") == user.text("#title") == "cut.png"
    user.wait()
    page.get_by_label("Add windows").press("Space")
    page.locator("#view svg").press("Enter")
    user.press("Shift+ArrowDown", "Shift+ArrowRight", "Enter")
    assert page.locator("#view .added").count() == 1

    page.set_viewport_size({"width": 360, "height": 700})
    too_wide = "x => x.filter((own) => own.scrollWidth > own.clientWidth).map((own) => own.id)"
    assert page.locator("html, main, #scroller, #panel, td.name").evaluate_all(too_wide) == []


def test_a_row_of_release_0_3_0_is_shown_and_can_be_judged(colour_parser, user, tmp_path):
    old = Path(__file__).parents[2] / "fixtures/results_0.3.0"
    shutil.copytree(old, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (tmp_path / "s").rename(user.out)
    Image.fromarray(under_the_sky(building(1, 2), size=(200, 200))).save(tmp_path / "b.png")
    facade_jax.survey(tmp_path / "b.png", user.out)
    user.open()
    assert user.text("#title") == "a.png" and "surveyed again" in user.text("#hint")
    user.fill("#height", 12), user.save()
    shown = user.export()
    facade_jax.survey(tmp_path / "b.png", user.out)
    assert shown == table(user.out / "facades.csv") and shown[0]["height_m"] == 12
    assert facade_jax.survey(tmp_path / "p", user.out).rows[0]["height_m"] == 12


def test_thousands_of_rows_are_listed_a_page_at_a_time(user):
    user.out.mkdir()
    for name in ("a.overlay.jpg", "a.report-photo.jpg"):
        Image.new("RGB", (9, 9)).save(user.out / name)
    layout = Layout("a", 9, 9, None, None, None, [])
    items = [
        Item(rows_of(layout, f"</script>{n}")[0], None, None, {"files": "a", "key": str(n)})
        for n in range(2000)
    ]
    write_page(
        user.out / "report.html", items, Corrections([], []), {"kind": "facades", "failed": []}
    )
    user.open("#row=1499/1")
    assert user.names() == [f"</script>{n}" for n in range(1400, 1500)]
    user.press("ArrowDown")
    assert user.text("#pages span") == "1,501 to 1,600 of 2,000"
    user.page.get_by_label("Search").fill("1999")
    assert user.names() == ["</script>1999"]
