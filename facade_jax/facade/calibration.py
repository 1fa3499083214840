"""How far a model's window-to-wall ratios may be off, as measured on photos that it never saw."""

import dataclasses
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facade_jax.facade.layout import Facade
from facade_jax.files import digest_of, expecting, read_json
from facade_jax.progress import warn

FILE = "calibration.json"
"""It lies beside the model's weights."""
COVERAGE = 0.9


class Signs(NamedTuple):
    """What a ratio's error grows with. All but the first are shares of the gross wall."""

    always: float
    one_window: float
    """What chance would add up to, if each window might be missed."""
    hidden: float
    doubted: float
    """The glass of which the model is unsure."""

    @classmethod
    def of(cls, facade: Facade) -> "Signs":
        areas, windows = facade.areas, [x for x in facade.elements if x.kind == "window"]
        ratio, sizes = areas.windows / areas.gross, [x.box.width * x.box.height for x in windows]
        trusted = sum(size * x.confidence for size, x in zip(sizes, windows, strict=True))
        doubted = max(areas.windows, sum(sizes)) - trusted
        hidden = ratio * (1 - areas.visible_gross / areas.gross)
        return cls(1, math.hypot(*sizes) / areas.gross, hidden, doubted / areas.gross)


@dataclasses.dataclass(frozen=True)
class Calibration:
    weights: str
    """The digest of the model's file of weights."""
    photos: int
    factors: dict[str, float]
    """Of each of the `Signs`, in the margin."""
    widest: float
    """A ratio with a wider margin is flagged."""

    def applied(self, facade: Facade) -> Facade:
        factors = [self.factors[name] for name in Signs._fields]
        margin = round(float(np.dot(factors, Signs.of(facade))), 4)
        flags = facade.flags + ["uncertain"] * (margin > self.widest)
        return dataclasses.replace(facade, margin=margin, flags=flags)


def read_calibration(weights: Path) -> Calibration | None:
    """That of the model whose file of weights this is, if it has one."""
    if not (path := weights.with_name(FILE)).exists():
        return None
    fields = read_json(path)
    with expecting("a model's calibration", path):
        factors = {name: abs(float(fields["factors"][name])) for name in Signs._fields}
        own = Calibration(fields["weights"], fields["photos"], factors, float(fields["widest"]))
    if own.weights != digest_of(weights):
        warn(f"{path}: is of other weights, so the ratios get no intervals")
        return None
    return own
