"""Distillation: masks whose every pixel is drawn at random from a teacher's probabilities.

The cross-entropy on such a mask is, on average, that on the probabilities themselves. So the
teacher runs once a photo and not once a crop, and a student trains as on any other masks.
"""

import zlib
from pathlib import Path

import numpy as np

from facade_jax.data.datasets.model_labelled import Masks
from facade_jax.data.datasets.worldwide import public_photos, public_sets
from facade_jax.data.knowledge import BEHIND, CLASSES, IN_VIEW, UNKNOWN
from facade_jax.imaging.scaling import resize_mask
from facade_jax.inference.parser import Parser
from facade_jax.labelling.later_rounds import check_classes, predicted_for
from facade_jax.labelling.rounds import write_round

TRUE_SHARE = 0.5
"""So many of the pixels keep to the true label, where there is one."""
_FLOOR = 1e-4
"""Under one step of the probabilities. It lets a true label hold where the teacher rules it out."""


def label_softly(
    masks: Masks, parser: Parser, work: Path, out: Path, with_public_sets: bool = False
) -> int:
    """Returns the number of photos. Of `masks`, only those with a drawing count as true."""
    check_classes(parser)
    public = public_photos(masks.root, public_sets(masks.root)) if with_public_sets else {}
    photos = {name: masks.root / name for name in public} | masks.photos

    def label(name: str) -> np.ndarray:
        predicted, true = predicted_for(photos[name], parser), np.full((1, 1), UNKNOWN, np.uint16)
        if name in public:
            true = public[name].read()[1]
        elif name in masks.drawn:
            true = masks.known(name)
        return sampled(predicted, true, np.random.default_rng(zlib.crc32(name.encode())))

    write_round(photos, masks.drawn, label, ("soft", parser.fingerprint(), masks.source), work, out)
    return len(photos)


def sampled(predicted: np.ndarray, true: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One class and one view for each pixel of `predicted`, whose last channel is for hidden."""
    size, hidden = predicted.shape[:2], predicted[..., -1]
    allowed = np.where(rng.random(size) < TRUE_SHARE, resize_mask(true, size), np.uint16(UNKNOWN))
    classes = _one_of(1 << np.arange(len(CLASSES)), predicted[..., :-1], allowed, rng)
    views = _one_of(np.array([IN_VIEW, BEHIND]), np.dstack([1 - hidden, hidden]), allowed, rng)
    return classes | views


def _one_of(
    bits: np.ndarray, probabilities: np.ndarray, allowed: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    bits = bits.astype(np.uint16)
    totals = (np.maximum(probabilities, _FLOOR) * (allowed[..., None] & bits > 0)).cumsum(axis=-1)
    drawn = (1 - rng.random((*allowed.shape, 1))) * totals[..., -1:]
    return bits[(totals < drawn).sum(axis=-1)]
