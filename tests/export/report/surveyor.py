"""What a user does in the report."""

import csv


def table(path):
    """With numbers as numbers, since Python writes 9.0 where JavaScript writes 9."""

    def value(text):
        return float(text) if text.lstrip("-").replace(".", "", 1).isdigit() else text

    with path.open(encoding="utf-8-sig", newline="") as file:
        return [{key: value(x) for key, x in row.items()} for row in csv.DictReader(file)]


class Surveyor:
    def __init__(self, page, out):
        self.page, self.out = page, out

    def open(self, address=""):
        self.page.goto("about:blank")
        self.page.goto((self.out / "report.html").as_uri() + address)
        self.wait()

    def wait(self):
        self.page.wait_for_selector("#panel[aria-busy=false]")

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def names(self):
        return self.page.locator("td.name").all_text_contents()

    def choose(self, name):
        self.page.locator("tbody").get_by_role("link", name=name, exact=True).click()
        self.wait()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def fill(self, field, value):
        self.page.locator(field).fill(str(value))
        self.press("Enter")

    def on_screen(self, drawing, *points):
        script = """(svg, points) => points.map(
            (x) => new DOMPoint(...x).matrixTransform(svg.getScreenCTM())).map((p) => [p.x, p.y])"""
        return self.page.locator(drawing).evaluate(script, list(points))

    def draw(self, tool, start, end=None):
        """The points are in the pixels of the frontal view. Without an end it is a click."""
        self.page.get_by_label(tool).check()
        start, end = self.on_screen("#view svg", start, end or start)
        mouse = self.page.mouse
        mouse.move(*start), mouse.down(), mouse.move(*end), mouse.up()

    def download(self, button, path):
        with self.page.expect_download() as coming:
            self.page.locator(button).click()
        coming.value.save_as(path)
        return path

    def save(self, name="corrections.json"):
        return self.download("#save", self.out / name)

    def export(self):
        return table(self.download("#export", self.out.parent / "exported.csv"))
