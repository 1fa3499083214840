"""The shipped completion network."""

import json

import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax.imaging.masks.files import read_mask, write_hidden, write_mask
from facade_jax.inference.completion import shipped_completer
from facade_jax.weights.saved_model import COMPLETION_FOLDER
from tests.cli.test_commands import run

pytestmark = pytest.mark.slow(on="3.14")

CLASSES = ("Sky", "tree", "Building", "Windows")
SKY, TREE, WALL, WINDOW = range(4)


def facade(scale=1):
    """Labels with a grid of windows, and a crown that hides four of them whole."""
    rows, columns = np.indices((400 * scale, 360 * scale)) // scale
    windows = (rows % 60 > 25) & (abs(columns % 50 - 30) < 13) & (rows > 40) & (rows < 360)
    labels = np.where(rows < 40, SKY, np.where(windows, WINDOW, WALL)).astype(np.uint8)
    return labels, np.hypot(rows - 190, columns - 155) < 80


def window_iou(found, true, where):
    found, true = (labels[where] == WINDOW for labels in (found, true))
    return (found & true).sum() / (found | true).sum()


@pytest.mark.parametrize("scale", [1, 5])
def test_hidden_windows_come_back_at_any_size(scale):
    labels, hidden = facade(scale)
    completed = facade_jax.complete(np.where(hidden, TREE, labels), CLASSES, hidden)
    assert window_iou(completed, labels, hidden) > 0.7
    assert set(np.unique(completed[hidden])) == {WALL, WINDOW}
    np.testing.assert_array_equal(completed[~hidden], labels[~hidden])


def test_a_false_window_is_removed():
    labels, hidden = facade()
    completed = facade_jax.complete(np.where(hidden, WINDOW, labels), CLASSES, hidden)
    assert window_iou(completed, labels, hidden) > 0.7


def test_without_a_hole_or_a_pattern_nothing_changes():
    labels, hidden = facade()
    for mask in (np.zeros_like(hidden), np.ones_like(hidden)):
        np.testing.assert_array_equal(facade_jax.complete(labels, CLASSES, mask), labels)
    with pytest.raises(facade_jax.FacadeError, match="shape"):
        facade_jax.complete(labels, CLASSES, hidden.T)
    with pytest.raises(facade_jax.FacadeError, match="cannot complete windows"):
        facade_jax.complete(labels, ("a", "b", "c", "d"), hidden)


def test_refine_completes_and_marks_what_it_inferred(tmp_path):
    labels, hidden = facade()
    Image.fromarray(np.uint8(255 - 50 * labels)).save(tmp_path / "a.jpg")
    write_mask(tmp_path / "masks/a.png", np.where(hidden, TREE, labels), CLASSES)
    write_hidden(tmp_path / "hidden/a.png", hidden)
    (tmp_path / "masks/classes.json").write_text(json.dumps(CLASSES))
    given = [tmp_path / "a.jpg", "--masks", tmp_path / "masks", "--occlusion", tmp_path / "hidden"]
    run("refine", *given, "--out", tmp_path / "on")
    run("refine", *given, "--out", tmp_path / "off", "--iterations", 0)

    on, off = (read_mask(tmp_path / name / "a.png", CLASSES) for name in ("on", "off"))
    assert window_iou(on, labels, hidden) > 0.7 > 0.1 > window_iou(off, labels, hidden)
    marks = [x["visibility"] for x in json.loads((tmp_path / "on/a.json").read_text())["elements"]]
    assert marks.count("inferred") >= 4 and marks.count("partly hidden") >= 2
    assert marks.count("seen") > 20


def test_it_is_small():
    assert sum(path.stat().st_size for path in COMPLETION_FOLDER.iterdir()) < 3.5e6


def test_a_parse_is_completed_near_its_windows_and_nowhere_else():
    labels, crown = (np.pad(x, ((0, 0), (0, 900))) for x in facade())
    hidden = crown | (np.indices(labels.shape)[1] > 900)
    planes = np.stack([*(np.where(hidden, WALL, labels) == x for x in range(4)), hidden])
    fused = planes.astype(np.float32)
    shipped_completer().fuse_into(fused, CLASSES, "blend")
    assert window_iou(fused[:-1].argmax(axis=0), labels, crown) > 0.6
    np.testing.assert_array_equal(fused[:, ~crown], planes[:, ~crown])
