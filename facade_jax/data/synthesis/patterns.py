"""Label maps of windows and balconies alone, on which the completion first learns to repeat."""

import itertools

import numpy as np

from facade_jax.data.synthesis.chance import pick
from facade_jax.data.synthesis.plan import balcony_spans

CLASSES = ("wall", "window", "balcony")
WINDOW, BALCONY = 1, 2
HEIGHT = 384


def render_pattern(seed: int) -> np.ndarray:
    """uint8 labels of HEIGHT rows: uneven columns, some misaligned, and balconies of any span."""
    rng = np.random.default_rng(seed)
    levels = _levels(rng)
    storey = np.diff(levels).mean()
    centres, widths, total = _columns(rng, storey * rng.uniform(0.5, 1.15))
    labels = np.zeros((HEIGHT, round(total)), np.uint8)

    def fill(label: int, left: float, top: float, right: float, bottom: float) -> None:
        sides = rng.normal((left, top, right, bottom), 0.008 * storey)
        x0, y0, x1, y1 = sides.round().clip(0).astype(int)
        labels[y0:y1, x0:x1] = label

    kinds = [
        pick(rng, ["none", "none", "single", "single", "some", "middle", "long"]) for _ in "ab"
    ]
    head, sill, railing = rng.uniform((0.1, 0.2, 0.12), (0.3, 0.38, 0.3))
    # A stairwell's windows lie between two floors.
    drops = storey / 2 * (rng.random(len(centres)) < 0.03)
    for floor, (top, bottom) in enumerate(itertools.pairwise(levels)):
        height, across, wide = bottom - top, centres, widths
        if floor == 0 and rng.random() < 0.4:  # Dormers.
            top, wide = top + 0.15 * height, widths * rng.uniform(0.65, 0.9)
        if rng.random() < 0.06:
            across = centres + rng.normal(0, 0.12 * storey, pick(rng, [1, len(centres)]))
        foot = bottom - sill * height
        for centre, width, drop in zip(across, wide, drops, strict=True):
            if rng.random() > 0.015:
                left, right = centre - width / 2, centre + width / 2
                fill(WINDOW, left, top + head * height + drop, right, foot + drop)
        for span in balcony_spans(rng, kinds[rng.random() < 0.3], len(across)):
            first, last = span[0], span[-1]
            reach, depth = (0.04, railing) if len(span) == 1 else (0.15, max(railing, 0.26))
            left = across[first] - wide[first] / 2 - reach * storey
            right = across[last] + wide[last] / 2 + reach * storey
            fill(BALCONY, left, foot, right, foot + depth * height)
    return labels


def _levels(rng: np.random.Generator) -> np.ndarray:
    """The rows between floors, from the top. Sky and the ground floor are left blank."""
    count = rng.integers(3, 10)
    heights = np.linspace(rng.uniform(0.8, 1), 1, count) * rng.uniform(0.96, 1.04, count)
    edges = np.cumsum([rng.uniform(0, 1.3), *heights])
    return edges * HEIGHT / (edges[-1] + rng.uniform(0, 1.5))


def _columns(rng: np.random.Generator, bay: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Each column's centre and width, and the width of the whole."""
    count = max(3, round(HEIGHT * rng.uniform(0.55, 1.3) / bay))
    is_odd = rng.random((2, count)) < pick(rng, [0, 0.2, 0.4])
    if rng.random() < 0.5:
        is_odd |= is_odd[:, ::-1]
    widths = bay * rng.uniform(0.32, 0.62) * np.where(is_odd[0], rng.uniform(0.5, 1.9), 1)
    usual_gap = max(bay - np.median(widths), 0.25 * bay)
    gaps = usual_gap * np.where(is_odd[1], rng.uniform(0.4, 1.8), 1)
    ends = np.cumsum(widths + gaps)
    return ends - (widths + gaps) / 2, widths, float(ends[-1])
