"""Photographing a frontal facade with a known camera, and checking a rectification of that."""

from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from facade_jax.facade.camera import project
from facade_jax.imaging.metadata import FULL_FRAME_DIAGONAL

BACKDROP = (170, 190, 215)


def camera_matrix(
    shape: tuple[int, ...], yaw: float, pitch: float, lens: float, size: tuple[int, int]
) -> np.ndarray:
    """The homography to a photo of `size` that the facade nearly fills. Angles are in degrees."""
    height, width = shape[:2]
    turn, tilt = (cv2.Rodrigues(np.radians(x))[0] for x in ((0, yaw, 0), (-pitch, 0, 0)))
    focal = lens * np.hypot(*size) / FULL_FRAME_DIAGONAL
    camera = np.array([[focal, 0, size[1] / 2], [0, focal, size[0] / 2], [0, 0, 1]])
    centring = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    for distance in max(shape[:2]) * 0.6 * 1.03 ** np.arange(200):
        matrix = camera @ np.c_[(tilt @ turn)[:, :2], (0, 0, distance)] @ centring
        if (abs(project(matrix, corners) / size[::-1] - 0.5) < 0.48).all():
            break
    return matrix


def seen_through(matrix: np.ndarray, photo: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.warpPerspective(
        photo, matrix, size[::-1], flags=cv2.INTER_CUBIC, borderValue=BACKDROP
    )


def save_with_lens(path: Path, photo: np.ndarray, lens: int) -> None:
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = lens
    Image.fromarray(photo).save(path, quality=95, exif=exif)


def errors(round_trip: np.ndarray, shape: tuple[int, ...]) -> tuple[float, float]:
    """Of a homography that should only shift and scale a facade.

    They are the worst slope among its four sides, in degrees, and the percent of its aspect.
    """
    height, width = shape[:2]
    corners = project(round_trip, np.array([(0, 0), (width, 0), (width, height), (0, height)]))
    sides = np.roll(corners, -1, axis=0) - corners
    along, across = abs(sides).max(axis=1), abs(sides).min(axis=1)
    aspect = along[::2].sum() / along[1::2].sum() / (width / height)
    return np.degrees(np.arctan2(across, along)).max(), 100 * abs(aspect - 1)
