"""The report, in Chromium."""

import shutil

import pytest
from PIL import Image

import facade_jax
from facade_jax.export.report import write_report
from tests.facade.streets import building, under_the_sky

playwright = pytest.importorskip("playwright.sync_api")
HOSTILE = "<img src=x onerror=alert(1)> #50% &amp;.png"


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page, faults = browser.new_page(offline=True), []
        for event in ("pageerror", "dialog", "requestfailed"):
            page.on(event, lambda fault: faults.append(fault))
        yield page
        browser.close()
    assert not faults


def column(page, number):
    return page.locator(f"tbody td:nth-child({number})").all_text_contents()


def test_it_sorts_shows_pictures_and_keeps_names_as_text(tmp_path, colour_parser, page):
    (tmp_path / "in").mkdir()
    for name, floors in ((HOSTILE, 4), ("b.png", 2), ("c.png", 3)):
        Image.fromarray(under_the_sky(building(floors))).save(tmp_path / "in" / name)
    facade_jax.survey(tmp_path / "in", tmp_path / "out")
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    page.goto((moved / "report.html").as_uri())

    assert page.locator("#title").text_content() == f"{HOSTILE}, facade 1"
    for picture in ("#photo", "#view"):
        assert page.locator(picture).evaluate("x => x.decode().then(() => x.naturalWidth)") > 100
    page.get_by_label("Overlay").uncheck()
    assert (
        page.locator("#photo")
        .evaluate("x => x.decode().then(() => x.src)")
        .endswith("report-photo.jpg")
    )
    for expected in (["b.png", "c.png", HOSTILE], [HOSTILE, "c.png", "b.png"]):
        page.get_by_role("button", name="Floors").click()
        assert column(page, 1) == expected
    page.keyboard.press("ArrowDown")
    assert page.locator("#title").text_content() == "c.png, facade 1"
    assert (
        page.locator("#histogram").evaluate(
            "x => [...x.children].reduce((sum, bar) => sum + +bar.title.split(' ').at(-2), 0)"
        )
        == 3
    )


def test_thousands_of_rows_are_listed_as_they_are_needed(tmp_path, page):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.overlay.jpg")
    common = {"pictures": "a", "outline": [], "flags": ""}
    rows = [common | {"photo": f"</script>{n}", "window_wall_ratio": n / 4000} for n in range(2000)]
    write_report(tmp_path / "report.html", rows, ["<b>bad.jpg"], {})
    page.goto((tmp_path / "report.html").as_uri())
    assert len(column(page, 1)) == 200
    assert page.locator("#failures li").text_content() == "<b>bad.jpg"
    page.locator("#scroller").evaluate("x => x.scrollTop = x.scrollHeight")
    page.locator("tbody tr").nth(399).wait_for()
    page.get_by_label("Filter").fill("1999")
    assert column(page, 1) == ["</script>1999"]
