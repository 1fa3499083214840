import numpy as np
import pytest

from facade_jax.imaging.classes import palette
from facade_jax.lafr import RULES, draw_stages, revise
from tests.lafr.scenes import CLASSES, WINDOW, blank, coarse, photograph, wall, window_grid


def test_six_panels_show_the_stages():
    truth = window_grid()
    photo, (labels, _) = photograph(truth), coarse(truth)
    revision = revise(photo, labels, CLASSES)
    picture = draw_stages(photo, labels, revision, CLASSES)
    assert picture.dtype == np.uint8
    panels = [panel for row in np.split(picture, 2) for panel in np.split(row, 3, axis=1)]

    def share(panel, colour):
        return (panels[panel] == colour).all(axis=2).sum() / 640**2

    window = palette(CLASSES)[WINDOW]
    assert share(0, 40) == pytest.approx((truth == WINDOW).mean(), rel=0.15)
    assert share(1, window) == pytest.approx((labels == WINDOW).mean(), rel=0.01)
    assert share(2, 0) == pytest.approx((labels != WINDOW).mean(), rel=0.01)
    assert (panels[3][..., 0] > panels[3][..., 1].astype(int) + 100).mean() > 0.01
    assert share(4, (0, 255, 80)) > 0.01
    assert share(5, window) == pytest.approx((revision.labels == WINDOW).mean(), rel=0.01)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 2)])
def test_any_photo_gives_a_picture_of_a_viewable_size(rule, shape):
    labels = wall(*shape)
    revision = revise(blank(labels), labels, CLASSES, rule=rule)
    assert 640 < max(draw_stages(blank(labels), labels, revision, CLASSES).shape) < 2500
