"""Where a wall starts and ends, from its foot to its eaves, in a frontal grid of surfaces."""

import numpy as np

from facade_jax.city.sightings import HIDDEN, Sighting, is_built
from facade_jax.facade.layout import Box
from facade_jax.facade.surfaces import OUTSIDE

EYES = (0.5, 4.0)
"""The least and the most metres by which a camera may be above the wall's foot."""


def wall_in_view(sighting: Sighting, length: float) -> Box | None:
    """The pixels of one view that show its wall, if any do."""
    cells, extent = sighting.cells, sighting.extent
    alongs, is_seen = extent.alongs(cells.shape[1]), (cells < HIDDEN) & (cells != OUTSIDE)
    columns = np.flatnonzero((alongs > 0) & (alongs < length) & (cells != OUTSIDE).any(axis=0))
    if len(columns) < extent.scale / 2:
        return None
    own, level = (x[:, columns] for x in (cells, is_seen)), round(extent.top * extent.scale)
    eaves, foot, _ = eaves_and_foot(next(own), next(own), level, sighting.eye, extent.scale)
    return Box(int(columns[0]), eaves, int(columns[-1]) + 1, foot) if eaves < level else None


def eaves_and_foot(
    surfaces: np.ndarray, is_seen: np.ndarray, level: int, eye: float, scale: float
) -> tuple[int, int, bool]:
    """Their rows, and whether the eaves show. `level` is the camera's row; `scale` rows a metre."""
    evidence = _wall_evidence(surfaces, is_seen)
    rise, has_eaves = _extent(evidence[:level][::-1], scale)
    drop, has_foot = _extent(evidence[level:], scale)
    is_plausible = has_foot and EYES[0] <= drop / scale <= EYES[1]
    return level - rise, level + (drop if is_plausible else round(eye * scale)), has_eaves


def _wall_evidence(surfaces: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """For each row: positive if it is mostly wall, negative if it is not, and 0 if it is not seen.

    A gable or a taller house behind takes up only a part of its rows.
    """
    built = is_built(surfaces) & is_seen
    # Where a footprint's wall is longer than the house, no row is all wall.
    standing = built.sum(axis=0) >= 0.25 * np.percentile(built.sum(axis=0), 90)
    return (built - 0.6 * is_seen)[:, standing].mean(axis=1)


def _extent(evidence: np.ndarray, scale: float) -> tuple[int, bool]:
    """For how many rows the wall goes on, and whether it is seen to end there."""
    rows = int(np.cumsum([0, *evidence]).argmax())
    return rows, bool(evidence[rows : rows + round(scale)].sum() < -0.02 * scale)
