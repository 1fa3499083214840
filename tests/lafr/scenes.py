"""Small facades whose true outlines are known, and masks that blur them."""

import cv2
import numpy as np

from facade_jax.vocabulary import IGNORE

CLASSES = ("wall", "window", "door", "balcony", "tree", "roof", "shop")
WALL, WINDOW, DOOR, BALCONY, TREE, ROOF, SHOP = range(len(CLASSES))


def wall(height=120, width=160):
    return np.full((height, width), WALL, np.uint8)


def window_grid(rows=4, columns=5):
    """Windows of 30 by 44 pixels."""
    labels = wall(80 * rows + 20, 64 * columns + 20)
    for top in range(28, 80 * rows, 80):
        for left in range(27, 64 * columns, 64):
            labels[top : top + 44, left : left + 30] = WINDOW
    return labels


def photograph(labels):
    """A photo in which each class is one shade."""
    shades = np.full(256, 200, np.uint8)
    shades[: len(CLASSES)] = [200, 40, 70, 120, 90, 150, 20]
    return np.dstack([shades[labels]] * 3)


def blank(labels):
    return np.full((*labels.shape, 3), 128, np.uint8)


def coarse(labels, seed=0, patch=8, noise=0.1, classes=CLASSES):
    """The mask and the probabilities of a model that sees `patch` pixels as one."""
    size = labels.shape[::-1]
    grid = (size[0] // patch, size[1] // patch)
    rng = np.random.default_rng(seed)
    logits = []
    for label in range(len(classes)):
        share = cv2.resize(np.float32(labels == label), grid, interpolation=cv2.INTER_AREA)
        logits.append(6 * cv2.resize(share + noise * rng.standard_normal(share.shape), size))
    odds = np.exp(np.dstack(logits))
    return odds.argmax(axis=2).astype(np.uint8), np.float32(odds / odds.sum(axis=2, keepdims=True))


def cluttered(seed):
    """A true mask and a prediction, with elements that touch each other, trees and the border."""
    rng = np.random.default_rng(seed)
    truth = wall(168, 216)
    truth[:40] = ROOF
    for label in [WINDOW] * 12 + [DOOR, DOOR, BALCONY, BALCONY, BALCONY, SHOP]:
        (left, top), (width, height) = rng.integers(-10, (206, 158)), rng.integers(14, 40, 2)
        truth[max(top, 0) : top + height, max(left, 0) : left + width] = label
    for x, y in rng.integers(0, 168, (3, 2)).tolist():
        cv2.circle(truth, (x, y), 11, TREE, -1)
    predicted, _ = coarse(truth, seed, patch=6)
    predicted[rng.integers(168)] = IGNORE
    return truth, predicted


def iou(labels, truth, label=WINDOW):
    return ((labels == label) & (truth == label)).sum() / (
        (labels == label) | (truth == label)
    ).sum()
