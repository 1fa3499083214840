"""The reasons to doubt a facade's measures."""

import dataclasses

import cv2
import numpy as np

from facade_jax.facade.camera import project
from facade_jax.facade.layout import Facade

TOO_OBLIQUE, NEEDS_LENS = 60, 45
"""In degrees. Beyond the second, a wrong lens can put a wall's width off by a third."""
TOO_SMALL = 12
"""The median window's side in the photo, in pixels."""
LEVEL_SHARE = 0.4
MOSTLY_HIDDEN = 0.5
CUT = 0.4
"""The share of the eaves or of the foot that may lie on or beyond the photo's border."""


def quality_flags(
    facade: Facade, photo_size: tuple[int, ...], segments: np.ndarray, may_be_row: bool
) -> list[str]:
    windows = (x.photo_polygon for x in facade.elements if x.kind == "window")
    areas = [cv2.contourArea(np.array(polygon, np.float32)) for polygon in windows]
    holds = {
        "cut_off": _is_cut_off(facade, photo_size[0]),
        "too_oblique": facade.obliqueness > TOO_OBLIQUE,
        "askew": _level_share(facade, segments) < LEVEL_SHARE,
        "too_small": np.median(areas) < TOO_SMALL**2,
        "mostly_hidden": _is_mostly_hidden(facade),
        "assumed_lens": facade.lens == "assumed" and facade.obliqueness > NEEDS_LENS,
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


def _is_cut_off(facade: Facade, height: int) -> bool:
    """A wall that only goes on to one side keeps its ratio, its storeys and its height."""
    corners, shares = np.array(facade.photo_polygon), np.linspace(0.1, 0.9, 20)[:, None]
    rows = corners[::2, 1] * shares + corners[1::2, 1] * (1 - shares)
    at_border = abs(rows / height - 0.5) > 0.495
    eaves, foot = at_border.mean(axis=0) > CUT
    has_ground_floor = any(x.kind in ("door", "shop") for x in facade.elements)
    return bool(eaves or (foot and not has_ground_floor))
