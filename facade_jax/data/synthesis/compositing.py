"""Resizing pictures quickly, and laying cut-outs over them."""

import cv2
import numpy as np

COVERED = 128
"""The alpha from which a pixel counts as hidden: half of it or more."""


def resample(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resizes to (height, width) with little aliasing, quickly enough for every training crop."""
    shrink = max(image.shape[0] / size[0], image.shape[1] / size[1])
    if shrink >= 2:
        return cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA)
    if shrink > 1.2:
        # About as smooth as INTER_AREA, which is several times slower at fractional ratios.
        image = cv2.GaussianBlur(image, (3, 3), np.sqrt((shrink**2 - 1) / 5))
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_LINEAR)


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
