import shutil

import pytest

from tests.export.report.surveyor import Surveyor


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def user(browser, tmp_path):
    """Someone with a browser that is offline, in which nothing may go wrong."""
    with browser.new_context(offline=True, viewport={"width": 1500, "height": 900}) as context:
        page, faults = context.new_page(), []
        for event in ("pageerror", "dialog", "requestfailed"):
            page.on(event, lambda fault: faults.append(fault))
        yield Surveyor(page, tmp_path / "out")
    assert not faults
