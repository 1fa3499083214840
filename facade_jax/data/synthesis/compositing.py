"""Laying cut-outs over pictures."""

import cv2
import numpy as np

COVERED = 128
"""The alpha from which a pixel counts as hidden: half of it or more."""


def overlay(photo: np.ndarray, cover: np.ndarray, cutout: np.ndarray, top: int, left: int) -> None:
    """Lays a premultiplied RGBA cut-out on the photo in place, and adds its alpha to `cover`."""
    rows = slice(max(top, 0), min(top + cutout.shape[0], photo.shape[0]))
    columns = slice(max(left, 0), min(left + cutout.shape[1], photo.shape[1]))
    if rows.start >= rows.stop or columns.start >= columns.stop:
        return
    cutout = cutout[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]
    alpha = cv2.extractChannel(cutout, 3)
    clear = cv2.bitwise_not(alpha)
    behind = cv2.multiply(photo[rows, columns], cv2.merge([clear] * 3), scale=1 / 255)
    photo[rows, columns] = cv2.add(behind, cv2.cvtColor(cutout, cv2.COLOR_RGBA2RGB))
    cover[rows, columns] = cv2.add(cv2.multiply(cover[rows, columns], clear, scale=1 / 255), alpha)


def recolour(cutout: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Multiplies an RGBA cut-out's red, green and blue."""
    return cv2.transform(cutout, np.diag([*gains, 1.0]))
