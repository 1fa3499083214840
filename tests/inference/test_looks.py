"""With a stand-in for the network that reads each class from a channel of the photo."""

from types import SimpleNamespace

import numpy as np
import pytest

from facade_jax.imaging.scaling import MAX_STRETCH, STRIDE, resize, stretched_size
from facade_jax.inference import looks
from facade_jax.inference.tiling import tile_starts

SAVED = SimpleNamespace(tile=(200, 200), classes=("sky", "wall", "window"), opening_size=16)


def street(size, building, window):
    """`building` is the side of a square one, near the top left."""
    rows, columns = np.indices(size) - 40
    is_wall = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < building)
    is_window = is_wall & (rows // window % 2 == 1) & (columns // window % 2 == 1)
    return np.eye(3, dtype=np.uint8)[is_wall.astype(int) + is_window] * 255


def looked_at(photo):
    sizes = []

    def look(part, size):
        sizes.append(size)
        return np.moveaxis(resize(part, size), -1, 0).astype(np.float32, order="C") / 255

    return looks.whole(look, photo, SAVED), sizes


@pytest.mark.parametrize(
    ("size", "building", "window", "sizes"),
    [
        ((600, 800), 500, 70, [(200, 200)]),
        ((600, 800), 0, 20, [(200, 200)]),
        ((600, 800), 300, 20, [(200, 200), (200, 200)]),
        ((600, 800), 800, 20, [(200, 200), (350, 350)]),
        ((200, 200), 200, 6, [(200, 200)]),
    ],
    ids=["large windows", "no building", "far", "small windows", "no more to see"],
)
def test_only_small_windows_get_a_second_look(size, building, window, sizes):
    assert looked_at(street(size, building, window))[1] == sizes


def test_the_second_look_lands_on_the_first_and_sharpens_it():
    photo = street((600, 800), 300, 14)

    def error(planes):
        return np.abs(resize(planes[2], photo.shape[:2]) - photo[..., 2] / 255).mean()

    first = np.moveaxis(resize(photo, SAVED.tile), -1, 0) / 255
    assert error(looked_at(photo)[0]) < 0.85 * error(first)


def test_a_stretched_photo_fills_whole_tiles_and_is_not_stretched_too_far():
    for shape in np.random.default_rng(0).integers(300, 2400, (200, 2)).tolist():
        for across in (1, 2):
            size = stretched_size(shape, (224, 224), across)
            assert abs(np.log(size[0] / size[1] * shape[1] / shape[0])) <= np.log(MAX_STRETCH)
            starts = [tile_starts(side, 224, int(STRIDE * 224)) for side in size]
            assert min(map(len, starts)) == across
            assert {step for own in starts for step in np.diff(own)} <= {STRIDE * 224}
