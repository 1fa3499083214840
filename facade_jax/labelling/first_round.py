"""The first round of labels: from the probe, and from the drawings of a few photos."""

from pathlib import Path

import cv2
import numpy as np
from flax.traverse_util import flatten_dict

from facade_jax.data.in_front import behind_things
from facade_jax.data.knowledge import (
    BUILDING,
    CLASSES,
    UNKNOWN,
    bits_of,
    likely,
    narrowed,
    seen,
)
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.scaling import resize, resize_mask, size_within
from facade_jax.imaging.surroundings import open_sky
from facade_jax.labelling import probe
from facade_jax.labelling.photos import Photos, drawings_of
from facade_jax.labelling.rounds import FINEST, write_round
from facade_jax.labelling.tokens import tokens_of
from facade_jax.weights.tensors import checksum

SUBDIVISION = 4
"""A mask has so many pixels along each patch."""
CONFIDENCE = 0.78
SKY_DOUBT = 0.005
"""Smooth, bright pixels may be sky if the probe gives it more than this."""
RADIUS, FLATNESS = 1, 0.003
"""Of the guided filter: in a mask's pixels, and as a variance of colours from 0 to 1."""
_MAY_BE_THING = UNKNOWN + 1
_MEANINGS = (*map(seen, CLASSES), _MAY_BE_THING)


def label_with_probe(photos: Photos, recipe: Path, work: Path, out: Path) -> None:
    weights, drawings = probe.read_probe(recipe), drawings_of(photos, recipe)

    def label(name: str) -> np.ndarray:
        photo = read_photo(photos[name])
        known = from_patches(probe.probabilities(weights, tokens_of(photos[name], work)), photo)
        if name not in drawings:
            return known
        size = size_within(photo.shape, FINEST)
        return narrowed(drawings[name].known(size), resize_mask(known, size))

    write_round(
        photos, drawings.keys(), label, (checksum(flatten_dict(weights)), drawings), work, out
    )


def from_patches(probabilities: np.ndarray, photo: np.ndarray) -> np.ndarray:
    """What the probe's output rules out. Near an edge it is unsure, so both sides stay possible."""
    size = SUBDIVISION * probabilities.shape[0], SUBDIVISION * probabilities.shape[1]
    probabilities = snapped(resize(probabilities, size), resize(photo, size))
    known = likely(probabilities, _MEANINGS, CONFIDENCE)
    best = np.array(_MEANINGS)[probabilities.argmax(axis=-1)]
    roofs = best & bits_of("roof") > 0
    behind = behind_things(best == _MAY_BE_THING, (best & BUILDING > 0) & ~roofs, roofs)
    # A thing that is only the second guess stands before whatever the first one is.
    behind = np.where(best & BUILDING, np.uint16(UNKNOWN ^ bits_of("outside")), behind)
    behind = np.where(best & bits_of("outside"), np.uint16(seen("other")), behind)
    known = (known & UNKNOWN) | (behind * (known >= _MAY_BE_THING))
    # The probe lets a building swell into the sky, whose edge the pixels show better.
    may_be_sky = resize_mask(probabilities[..., CLASSES.index("sky")] > SKY_DOUBT, photo.shape)
    is_sky, sky = resize_mask(open_sky(photo, may_be_sky), size), np.array(seen("sky"), np.uint16)
    return np.where(is_sky, narrowed(known, sky, known | sky), known)


def snapped(probabilities: np.ndarray, photo: np.ndarray) -> np.ndarray:
    """Moves their edges to the photo's, by He, Sun and Tang's guided filter."""

    def mean(x: np.ndarray) -> np.ndarray:
        return cv2.blur(x.reshape(*x.shape[:2], -1), (2 * RADIUS + 1,) * 2).reshape(x.shape)

    def covariance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return mean(a[..., None] * b[..., None, :]) - mean(a)[..., None] * mean(b)[..., None, :]

    def applied(colours: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        return np.einsum("yxc,yxck->yxk", colours, slopes)

    colours = photo / np.float32(255)
    spread = covariance(colours, colours) + FLATNESS * np.eye(3, dtype=np.float32)
    slopes = np.linalg.inv(spread) @ covariance(colours, probabilities)
    offsets = mean(probabilities) - applied(mean(colours), slopes)
    filtered = (applied(colours, mean(slopes)) + mean(offsets)).clip(0)
    return filtered / filtered.sum(axis=-1, keepdims=True)
