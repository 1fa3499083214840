"""A photo's straight lines as planes through its camera, and which way is up by them."""

import functools
import math
from typing import NamedTuple, Self

import cv2
import numpy as np

from facade_jax.imaging.projections import (
    Pinhole,
    Projection,
    Pyramid,
    Resampling,
    Sphere,
    rays_at,
    turning,
)
from facade_jax.imaging.scaling import resize, size_within
from facade_jax.lafr.lines import detect_segments, lengths_of

UP = np.array([0.0, 0.0, 1.0])
FACES, FACE, FACE_PITCH = 6, Pinhole((640, 440), 360), math.radians(22)
"""Lines are straight in these flat views, which go round a panorama and leave out its vehicle."""
LINE_SIDE, SHORTEST = 1024, 12
"""In pixels."""
MOST_TILT = {Sphere: (27, 27), Pinhole: (40, 12)}
"""The degrees of pitch and of roll that are searched."""
MIN_UPRIGHT = 0.5
"""With fewer radians of upright lines, a camera is taken to be level."""


class Lines(NamedTuple):
    ends: np.ndarray
    """(lines, 2, 3): the rays to each one's ends."""
    normals: np.ndarray
    lengths: np.ndarray
    """In radians."""

    @classmethod
    def between(cls, ends: np.ndarray) -> Self:
        normals = np.cross(ends[:, 0], ends[:, 1])
        lengths = np.linalg.norm(normals, axis=1)
        return cls(ends, normals / lengths[:, None], lengths)

    @property
    def middles(self) -> np.ndarray:
        return self.ends.mean(axis=1)

    def taking(self, chosen: np.ndarray) -> Self:
        return type(self)(*(x[chosen] for x in self))

    def rotated(self, rotation: np.ndarray) -> Self:
        return type(self)(self.ends @ rotation.T, self.normals @ rotation.T, self.lengths)

    def agreement(self, directions: np.ndarray, degrees: float) -> np.ndarray:
        """(lines, directions), from 0 to 1: whether each line may run in each direction."""
        return closeness(self.normals @ directions.T, degrees)


def closeness(misses: np.ndarray, degrees: float) -> np.ndarray:
    return (1 - (misses / math.radians(degrees)) ** 2).clip(0) ** 2


def find_lines(pyramid: Pyramid) -> Lines:
    if isinstance(projection := pyramid.projection, Pinhole):
        size = size_within(projection.size, LINE_SIDE)
        scale = size[0] / projection.size[0]
        picture = resize(pyramid.at(projection.focal * scale), size)
        return Lines.between(projection.rays(_segments(picture) / scale))
    photo, found = pyramid.at(0.9 * FACE.focal), []
    for rotation, resampling in _faces(projection):
        found.append(FACE.rays(_segments(resampling.of_photo(photo))) @ rotation.T)
    return Lines.between(np.concatenate(found))


def levelling(lines: Lines, projection: Projection) -> np.ndarray:
    """The rotation from the camera's rays to level ones, whose centre keeps its bearing."""
    pitches, rolls = (np.radians(np.arange(-x, x + 1, 1.5)) for x in MOST_TILT[type(projection)])
    pitch, roll = (x.ravel() for x in np.meshgrid(pitches, rolls))
    ups = np.c_[np.sin(roll) * np.cos(pitch), np.sin(pitch), np.cos(roll) * np.cos(pitch)]
    standing = lines.taking(abs(lines.normals[:, 2]) < 0.7)
    # Most cameras are nearly level, and a row of leaning lamp posts must not say otherwise.
    votes = standing.lengths @ standing.agreement(ups, 3) * ups[:, 2]
    if votes.max() < MIN_UPRIGHT:
        return np.eye(3)
    rotation = _raising(ups[votes.argmax()])
    for degrees in (3, 2, 1.5):
        rotation = refined(rotation, standing, np.tile(UP, (len(standing.ends), 1)), degrees)
    return _raising(rotation[2])


def refined(
    rotation: np.ndarray, lines: Lines, directions: np.ndarray, degrees: float
) -> np.ndarray:
    """One step towards the rotation after which each line runs in its own direction."""
    normals = lines.normals @ rotation.T
    misses, slopes = (normals * directions).sum(axis=1), np.cross(normals, directions)
    weighted = slopes.T * closeness(misses, degrees) * lines.lengths**2
    step = np.linalg.solve(weighted @ slopes + 1e-4 * np.eye(3), -weighted @ misses)
    return cv2.Rodrigues(step)[0] @ rotation


def _raising(up: np.ndarray) -> np.ndarray:
    right = np.cross([0, 1, 0], up)
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(up, right), up])


def _segments(picture: np.ndarray) -> np.ndarray:
    # Without its blue, the sky is darker than a wall of the same brightness.
    segments = detect_segments(cv2.transform(picture, np.array([[0.6, 0.4, 0]])))
    return segments[lengths_of(segments) >= SHORTEST]


@functools.lru_cache(maxsize=2)
def _faces(sphere: Sphere) -> list[tuple[np.ndarray, Resampling]]:
    (height, width), faces = FACE.size, []
    centre = rays_at(0, FACE_PITCH)
    tilt = np.array([(1, 0, 0), centre, np.cross((1, 0, 0), centre)]).T
    to_rays = np.array([(1, 0, -width / 2), (0, 0, FACE.focal), (0, -1, height / 2)])
    for face in range(FACES):
        rotation = turning(math.tau * face / FACES) @ tilt
        faces.append((rotation, Resampling.of_plane(sphere, rotation @ to_rays, FACE.size)))
    return faces
