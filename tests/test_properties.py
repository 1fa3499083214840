"""What must hold of the line revision and the exports, on seeded jumbles of rectangles."""

import csv
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from facade_jax import lafr
from facade_jax.data.datasets import open_dataset
from facade_jax.export import coco, labelme, tables
from facade_jax.vocabulary import IGNORE
from tests.lafr.scenes import CLASSES, DOOR, WINDOW, photograph

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


def jumble(seed):
    """Rectangles of any class that do not touch, on a wall of any size."""
    rng = np.random.default_rng(seed)
    labels = np.zeros(rng.integers(20, 200, 2), np.uint8)
    for top, left in np.ndindex(len(labels) // 20, labels.shape[1] // 20):
        (y, x), (height, width) = rng.integers(0, 4, 2), rng.integers(5, 16, 2)
        labels[20 * top + y :, 20 * left + x :][:height, :width] = rng.integers(len(CLASSES))
    return labels


@pytest.mark.parametrize("rule", ["default", "paper"])
@pytest.mark.parametrize("seed", range(12))
def test_a_revision_changes_only_what_it_may(seed, rule):
    rng, true = np.random.default_rng(seed), jumble(seed)
    rough = np.where(rng.random(true.shape) < 0.2, np.roll(true, 2, axis=(0, 1)), true)
    rough[rng.random(true.shape) < 0.01] = IGNORE
    first, second = (lafr.revise(photograph(true), rough, CLASSES, rule=rule) for _ in range(2))
    assert (first.labels == second.labels).all()
    assert ((first.labels == IGNORE) == (rough == IGNORE)).all()
    changed = first.labels != rough
    assert np.isin([rough[changed], first.labels[changed]], (WINDOW, DOOR)).any(axis=0).all()
    for element in first.elements:
        assert ((element.polygon >= 0) & (element.polygon <= true.shape[::-1])).all()


@pytest.mark.parametrize("seed", range(12))
def test_the_exports_can_be_trained_on(seed, tmp_path):
    labels = jumble(seed)
    labels[:4, :4] = WINDOW
    revision = lafr.revise(photograph(labels), labels, CLASSES, rule="none")
    for name in ("coco", "labelme"):
        (tmp_path / name).mkdir()
        Image.fromarray(photograph(labels)).save(tmp_path / name / "a.png")
    coco.write_part(tmp_path / "part.json", revision, CLASSES)
    coco.write_coco(tmp_path / "coco/coco.json", {"a.png": tmp_path / "part.json"}, CLASSES)
    outlines = labelme.outlines_of(revision, CLASSES, (), 0)
    labelme.write_labelme(tmp_path / "labelme/a.json", "a.png", outlines, revision.labels.shape)
    for name, share in [("coco", 0.99), ("labelme", 0.97)]:
        dataset = open_dataset("folder", tmp_path / name)
        names = np.take(dataset.classes, dataset.labels("a"))
        assert (names == np.take(CLASSES, labels)).mean() > share


@pytest.mark.parametrize("seed", range(12))
def test_any_name_stays_text_in_the_tables(seed, tmp_path):
    rng = np.random.default_rng(seed)
    names = ["".join(rng.choice(list('=+-@,;"\n\r\t é日<a'), 4)) for _ in range(20)]
    rows = [{"photo": name, "latitude": -1.5, "longitude": 2.5} for name in names]
    tables.write_csv(tmp_path / "a.csv", rows, list(rows[0]))
    tables.write_geojson(tmp_path / "a.geojson", rows, list(rows[0]))
    text = (tmp_path / "a.csv").read_bytes().decode()
    assert text.startswith("\ufeffphoto,")
    cells = [row[0] for row in csv.reader(io.StringIO(text, newline=""))][1:]
    assert [cell.replace("'", "") for cell in cells] == names
    assert not re.search(r"""[;\t\r\n][\s"]*[-=+@]""", text)
    features = json.loads((tmp_path / "a.geojson").read_bytes())["features"]
    assert [feature["properties"]["photo"] for feature in features] == names
