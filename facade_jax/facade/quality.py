"""The reasons to doubt a facade's measures."""

import dataclasses

import cv2
import numpy as np

from facade_jax.facade.camera import project
from facade_jax.facade.layout import Facade

TOO_OBLIQUE = 60
"""In degrees."""
TOO_SMALL = 12
"""The median window's side in the photo, in pixels."""
LEVEL_SHARE = 0.4
MOSTLY_HIDDEN = 0.5
CUT = 0.2
"""The share of a side of the wall's box that may lie on or beyond the photo's border."""


def quality_flags(
    facade: Facade, photo_size: tuple[int, ...], segments: np.ndarray, may_be_row: bool
) -> list[str]:
    windows = (x.photo_polygon for x in facade.elements if x.kind == "window")
    areas = [cv2.contourArea(np.array(polygon, np.float32)) for polygon in windows]
    holds = {
        "cut_off": _is_cut_off(np.array(facade.photo_polygon), np.array(photo_size[1::-1])),
        "too_oblique": facade.obliqueness > TOO_OBLIQUE,
        "askew": _level_share(facade, segments) < LEVEL_SHARE,
        "too_small": np.median(areas) < TOO_SMALL**2,
        "mostly_hidden": _is_mostly_hidden(facade),
        "assumed_lens": facade.lens == "assumed",
        "possible_row": may_be_row,
    }
    return [flag for flag, is_raised in holds.items() if is_raised]


def with_hidden_flag(facade: Facade) -> Facade:
    """For a facade whose areas have changed."""
    if _is_mostly_hidden(facade) == ("mostly_hidden" in facade.flags):
        return facade
    others = [flag for flag in facade.flags if flag != "mostly_hidden"]
    return dataclasses.replace(facade, flags=others + ["mostly_hidden"] * _is_mostly_hidden(facade))


def _is_mostly_hidden(facade: Facade) -> bool:
    return facade.areas.visible_gross < (1 - MOSTLY_HIDDEN) * facade.areas.gross


def _level_share(facade: Facade, segments: np.ndarray) -> float:
    """Of the length of the wall's lines that are not upright in its view."""
    ends, wall = project(np.array(facade.from_photo), segments), np.reshape(facade.wall, (2, 2))
    ends = ends[((ends >= wall[0]) & (ends <= wall[1])).all(axis=(1, 2))]
    run, rise = abs(ends[:, 1] - ends[:, 0]).T
    lying = run[rise < 2 * run]
    return run[rise < 0.06 * run].sum() / lying.sum() if len(lying) >= 8 else 1


def _is_cut_off(corners: np.ndarray, size: np.ndarray) -> bool:
    shares = np.linspace(0.1, 0.9, 20)[:, None, None]
    points = corners * shares + np.roll(corners, 1, axis=0) * (1 - shares)
    at_border = (abs(points / size - 0.5) > 0.495).any(axis=-1)
    return bool((at_border.mean(axis=0) > CUT).any())
