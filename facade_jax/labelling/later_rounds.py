"""Self-labelling: a trained model settles what the labels that it learnt from left open."""

from pathlib import Path

import numpy as np

from facade_jax.data.datasets.model_labelled import Masks
from facade_jax.data.knowledge import CLASSES, HIDDEN_BUILDING, likely, narrowed, seen
from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.scaling import resize, resize_mask, size_within
from facade_jax.inference.parser import Parser
from facade_jax.labelling.rounds import FINEST, write_round

CONFIDENCE = 0.8
_MEANINGS = (*map(seen, CLASSES), HIDDEN_BUILDING)


def label_with_model(masks: Masks, parser: Parser, work: Path, out: Path) -> None:
    check_classes(parser)

    def label(name: str) -> np.ndarray:
        predicted = predicted_for(masks.photos[name], parser)
        return revised(masks.known(name), predicted, name in masks.drawn)

    write_round(masks.photos, masks.drawn, label, (parser.fingerprint(), masks.source), work, out)


def check_classes(parser: Parser) -> None:
    if parser.classes != CLASSES:
        raise FacadeError(f"the model must have the labels' classes: {', '.join(CLASSES)}")


def predicted_for(file: Path, parser: Parser) -> np.ndarray:
    """At the size of the photo's mask."""
    photo = read_photo(file)
    return resize(parser.predict(photo), size_within(photo.shape, FINEST))


def revised(earlier: np.ndarray, predicted: np.ndarray, is_drawn: bool) -> np.ndarray:
    """`predicted` is each class's probability and then that of being hidden.

    Where the model contradicts the earlier label, either may be right, unless that was drawn.
    What the model guesses behind a tree is no evidence, and is not kept.
    """
    hidden = predicted[..., -1:]
    own = likely(np.dstack([predicted[..., :-1] * (1 - hidden), hidden]), _MEANINGS, CONFIDENCE)
    earlier = resize_mask(earlier, own.shape)
    return narrowed(earlier, own, None if is_drawn else earlier | own)
