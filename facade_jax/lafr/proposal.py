"""What a rule is given, and what it hands back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facade_jax.lafr.instances import Instances
from facade_jax.lafr.quads import Quads
from facade_jax.lafr.runs import Runs
from facade_jax.lafr.sampling import Raster


class Evidence(NamedTuple):
    """All that is known of one photo."""

    photo: np.ndarray
    labels: np.ndarray
    runs: Runs
    """Those of `labels`."""
    classes: Sequence[str]
    targets: Sequence[int]
    probabilities: Raster | None
    hidden: np.ndarray | None
    """bool, of the shape of `labels`; None if nothing is hidden."""


class Proposal(NamedTuple):
    instances: Instances
    accepted: np.ndarray
    """The indices of the instances to revise."""
    quads: Quads
    """The new outline of each accepted instance."""
    redrawn: np.ndarray
    """bool, for each accepted instance. The others are already straight, and keep their pixels."""
    paintable: np.ndarray
    """bool (256,): the labels that an outline may cover."""
    segments: np.ndarray
