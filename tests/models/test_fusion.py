import numpy as np
import pytest

from facade_jax.models.fusion import FUSIONS, fuse, visible_pattern

CLASSES = ("balcony", "sky", "wall", "window")


def test_the_pattern_is_found_by_name_and_blank_where_hidden():
    coarse = np.array([[0.1, 0.2, 0.3, 0.4]] * 2, np.float32)
    pattern = visible_pattern(coarse, np.array([[0.0], [1.0]]), CLASSES)
    np.testing.assert_allclose(pattern, [[0.5, 0.4, 0.1], [0, 0, 0]], atol=1e-3)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("paper", ["window", "window", "balcony", "sky"]),
        ("hidden", ["wall", "window", "balcony", "sky"]),
        ("blend", ["wall", "window", "window", "sky"]),
    ],
)
def test_fusion(rule, expected):
    coarse = np.eye(4, dtype=np.float32)[[2, 2, 3, 1]]
    completed = np.array([[0.1, 0.8, 0.1], [0.1, 0.8, 0.1], [0.2, 0.2, 0.6], [0.8, 0.1, 0.1]])
    hidden = np.array([[0.0], [1.0], [1.0], [1.0]])
    fused = fuse(coarse, completed, hidden, CLASSES, rule)
    assert [CLASSES[index] for index in fused.argmax(-1)] == expected


def test_only_the_blend_removes_a_false_window():
    coarse, completed = np.array([[0.0, 0.01, 0.19, 0.8]]), np.array([[0.9, 0.1, 0.0]])
    fused = {rule: fuse(coarse, completed, np.ones((1, 1)), CLASSES, rule) for rule in FUSIONS}
    winners = {rule: CLASSES[x.argmax()] for rule, x in fused.items()}
    assert winners == {"blend": "wall", "hidden": "window", "paper": "window"}
    assert fused["blend"].sum() == pytest.approx(1)


def test_a_dataset_without_balconies_gets_none():
    coarse, completed = np.array([[1.0, 0.0]]), np.array([[0.3, 0.1, 0.6]])
    fused = fuse(coarse, completed, np.ones((1, 1)), ("Wall", "Window"), "paper")
    np.testing.assert_array_equal(fused, coarse)
    window = fuse(coarse, completed[:, [0, 2, 1]], np.ones((1, 1)), ("Wall", "Window"), "paper")
    np.testing.assert_allclose(window, [[0, 1]])
