"""The whole stage: from a photo and its mask to a revised mask and its elements."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.imaging.scaling import check_shape
from facade_jax.lafr import default_rule, paper_rule
from facade_jax.lafr.elements import Detection, describe_elements
from facade_jax.lafr.instances import find_instances, stride_for
from facade_jax.lafr.painting import paint
from facade_jax.lafr.proposal import Evidence
from facade_jax.lafr.roles import named_targets
from facade_jax.lafr.runs import Runs
from facade_jax.lafr.sampling import Raster
from facade_jax.vocabulary import ELEMENTS, IGNORE, classes_among

_RULES = {"default": default_rule, "paper": paper_rule}
RULES = (*_RULES, "none")


@dataclasses.dataclass(frozen=True, eq=False)
class Revision:
    labels: np.ndarray
    """uint8 (height, width)."""
    elements: tuple[Detection, ...]
    """Every window, door, balcony, shop and target, revised or not."""
    targets: tuple[str, ...]
    """The classes that were open to revision."""
    segments: np.ndarray
    """float (segments, 2 ends, 2): the photo's straight lines, as x and y."""


def revise(
    photo: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[str],
    *,
    probabilities: np.ndarray | None = None,
    occlusion: np.ndarray | None = None,
    rule: str = "default",
    targets: Sequence[str] | None = None,
) -> Revision:
    """Straightens the elements of a mask along the lines of its photo. No input is changed.

    Args:
        photo: uint8 (height, width, 3), RGB.
        labels: (height, width) indices into `classes`. Pixels of 255 are left as they are.
        classes: The names by index, in any letter case.
        probabilities: float (any height, any width, classes), covering the whole photo.
        occlusion: bool (height, width), true where the photo's lines are not the facade's.
        rule: "default", "paper", or "none" to list the elements without revising any.
        targets: The classes to revise; if None, the rule chooses.
    """
    if rule not in RULES:
        raise FacadeError(f"unknown revision rule {rule!r}; choose from {', '.join(RULES)}")
    photo, labels = np.asarray(photo), np.asarray(labels)
    occlusion = None if occlusion is None else np.asarray(occlusion)
    _check_shapes(photo, labels, occlusion)
    beliefs = None
    if probabilities is not None:
        probabilities = np.asarray(probabilities)
        _check_probabilities(probabilities, len(classes))
        beliefs = Raster(probabilities, labels.shape)
    labels = checked_labels(labels, len(classes))
    if targets is not None:
        chosen = named_targets(targets, classes)
    else:
        chosen = classes_among(_RULES[rule].TARGETS, classes) if rule in _RULES else []

    listed = sorted({*classes_among(ELEMENTS, classes), *chosen})
    elements: list[Detection] = []
    hidden = unseen = None
    if occlusion is not None and occlusion.any():
        hidden = occlusion.astype(bool, copy=False)
        unseen = Raster.of_mask(hidden)
    runs = Runs.of_mask(labels)
    if rule in _RULES and chosen:
        evidence = Evidence(photo, labels, runs, classes, chosen, beliefs, hidden)
        proposal = _RULES[rule].propose(evidence)
        revised, segments = paint(labels, runs, classes, proposal), proposal.segments
        corners = dict(zip(proposal.accepted.tolist(), proposal.quads.corners(), strict=True))
        elements += describe_elements(
            proposal.instances, corners, classes, beliefs, unseen, labels.shape
        )
        listed, runs = [label for label in listed if label not in chosen], Runs.of_mask(revised)
    else:
        revised, segments = labels.copy(), np.zeros((0, 2, 2))
    others = find_instances(runs, listed)
    elements += describe_elements(others, {}, classes, beliefs, unseen, labels.shape)
    return Revision(revised, tuple(elements), tuple(classes[label] for label in chosen), segments)


def _check_shapes(photo: np.ndarray, labels: np.ndarray, occlusion: np.ndarray | None) -> None:
    if photo.dtype != np.uint8 or photo.shape[2:] != (3,) or not photo.size:
        raise FacadeError(
            f"the photo must be uint8 (height, width, 3), but is {photo.dtype} {photo.shape}"
        )
    check_shape("mask", labels, photo.shape[:2])
    check_shape("occlusion mask", occlusion, photo.shape[:2])


def _check_probabilities(probabilities: np.ndarray, class_count: int) -> None:
    if probabilities.shape[2:] != (class_count,) or not probabilities.size:
        raise FacadeError(
            f"the probabilities must be (height, width, {class_count} classes), "
            f"but are {probabilities.shape}"
        )
    # A sample is enough to tell logits or bytes, without a pass over a large array.
    step = stride_for(probabilities.shape, 1024)
    sample = probabilities[::step, ::step]
    if not (sample.min() >= -0.01 and sample.max() <= 1.01):
        raise FacadeError(
            f"the probabilities must lie from 0 to 1, but reach {sample.min()} and {sample.max()}"
        )


def checked_labels(labels: np.ndarray, class_count: int) -> np.ndarray:
    if labels.dtype.kind not in "iub":
        raise FacadeError(f"the mask must hold class indices, but is {labels.dtype}")
    lowest, highest = int(labels.min()), int(labels.max())
    if highest == IGNORE:
        highest = int(labels.max(where=labels != IGNORE, initial=0))
    if lowest < 0 or highest >= class_count:
        raise FacadeError(
            f"the mask holds id {lowest if lowest < 0 else highest}, "
            f"but the {class_count} classes have ids 0 to {class_count - 1}"
        )
    return np.ascontiguousarray(labels, np.uint8)
