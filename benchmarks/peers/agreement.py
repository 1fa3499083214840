"""Whether two sides computed the same thing, so that a broken one cannot look fast."""

import numpy as np

TOLERANCES = {"inference": 0.25, "iteration": 0.4, "train": 0.03, "photo": 0.05}
"""By task. They allow for bfloat16. Unrelated or constant probabilities differ by 1 or more."""


def difference(output: np.ndarray, reference: np.ndarray) -> float:
    """The share of labels that differ, a loss's relative error, or that of probabilities.

    Random weights give nearly constant probabilities, so their error is taken as a share of how
    much they vary over the image.
    """
    if reference.dtype == np.uint8:
        return float(np.mean(output != reference))
    if reference.ndim == 0:
        return float(abs(output - reference) / abs(reference))
    # We give the probability of being hidden even for a model that cannot tell.
    reference = reference[..., : output.shape[-1]].astype(np.float64)
    variation = np.abs(reference - reference.mean(axis=(1, 2), keepdims=True)).mean()
    return float(np.abs(output - reference).mean() / variation)
