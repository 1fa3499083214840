"""Buildings in flat colours, cameras that see them, and a parser that only reads those colours."""

import cv2
import numpy as np

from benchmarks.harness.cameras import camera_matrix
from facade_jax.inference.parser import Parser
from facade_jax.inference.passes import Passes

CLASSES = ("sky", "wall", "window", "balcony", "door")
COLOURS = np.array(
    [(150, 190, 250), (220, 200, 160), (40, 60, 90), (130, 40, 130), (200, 90, 20)], np.uint8
)
TREE = (0, 160, 0)
SIZE = (600, 800)


def building(floors=4, columns=5, storey=70):
    """Bays of 60 with windows of 24 by 36, a balcony under two of them, and a door."""
    labels = np.ones(((floors + 1) * storey, 60 * columns), np.uint8)
    for top in range(16, floors * storey, storey):
        for left in range(18, 60 * columns, 60):
            labels[top : top + 36, left : left + 24] = 2
    labels[52:66, 12:108], labels[-50:, 76:104] = 3, 4
    return COLOURS[labels]


def ratio(floors=4, storey=70):
    return floors * 24 * 36 / ((floors + 1) * storey * 60)


def under_the_sky(*buildings, size=SIZE):
    photo, left = np.full((*size, 3), COLOURS[0]), 40
    for front in buildings:
        photo[size[0] - 30 - len(front) : size[0] - 30, left : left + front.shape[1]] = front
        left += front.shape[1]
    return grainy(photo)


def grainy(picture):
    """Flat colours would make it a mask."""
    return picture + np.random.default_rng(0).integers(
        5, size=(*picture.shape[:2], 1), dtype=np.uint8
    )


def pasted(front, matrix, photo=None):
    photo = np.full((*SIZE, 3), COLOURS[0]) if photo is None else photo
    return cv2.warpPerspective(
        front, matrix, SIZE[::-1], photo, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT
    )


def seen(front, yaw, pitch, lens):
    matrix = camera_matrix(front.shape, yaw, pitch, lens, SIZE)
    return pasted(front, matrix), matrix


class ColourParser(Parser):
    """Takes each pixel for the class of the nearest colour, and green for a hidden wall."""

    precision = "auto"

    def __init__(self):
        self.classes, self.refine, self.passes = CLASSES, "default", Passes()
        self.photos_at_once, self.calls = 2, 0

    def __str__(self):
        return "colours"

    def check_finds_occluders(self):
        pass

    def fingerprint(self):
        return self.refine

    def predict(self, photo):
        self.calls += 1
        photo = cv2.medianBlur(photo, 3)
        distances = [cv2.absdiff(photo, (*map(int, c), 0)).sum(-1) for c in (*COLOURS, TREE)]
        planes = np.eye(len(CLASSES) + 1, dtype=np.float32)[np.argmin(distances, axis=0)]
        planes[..., 1] += planes[..., -1]
        return planes
