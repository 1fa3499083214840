"""From a photo and its parse to its facades."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax import lafr
from facade_jax.errors import FacadeError
from facade_jax.facade.camera import project
from facade_jax.facade.cells import Cells, areas_of
from facade_jax.facade.eaves import wall_of
from facade_jax.facade.layout import Box, Element, Facade
from facade_jax.facade.quality import quality_flags
from facade_jax.facade.rectification import View, find_views, view_within
from facade_jax.facade.roofs import roofline_above
from facade_jax.facade.structure import arranged, without_specks
from facade_jax.facade.surfaces import (
    OUTSIDE,
    ROOF,
    SHOP,
    WINDOW,
    drop_strays,
    give_shops_their_glass,
    is_gross,
    surface_table,
)
from facade_jax.facade.terraces import building_spans
from facade_jax.imaging.surroundings import blank_margins
from facade_jax.inference.parse import Parse
from facade_jax.lafr.default_rule import photo_segments
from facade_jax.profiling import stage
from facade_jax.vocabulary import ELEMENTS, WALLS, classes_among, role_of

PARSE_AGAIN_FROM = 35
"""In degrees of obliqueness."""
LEAST_CONFIDENCE = 0.6
"""A window in plain sight with less confidence than this is not counted."""
MIN_SHARE = 0.1
"""Of the largest facade's area in the photo."""


class Found(NamedTuple):
    facade: Facade
    picture: np.ndarray
    """The rectified photo."""
    cells: Cells
    is_parsed_again: bool


class _Frontal(NamedTuple):
    """A parse in a view's coordinates."""

    view: View
    picture: np.ndarray
    surfaces: np.ndarray
    hidden: np.ndarray
    elements: list[lafr.Detection]

    def between(self, left: int, right: int) -> "_Frontal":
        picture, surfaces, hidden = (
            x[:, left:right] for x in (self.picture, self.surfaces, self.hidden)
        )
        shifted = [dataclasses.replace(x, polygon=x.polygon - (left, 0)) for x in self.elements]
        return _Frontal(self.view.between(left, right), picture, surfaces, hidden, shifted)


def find_facades(
    parse: Parse,
    parser: Callable[[np.ndarray], Parse] | None = None,
    corners: Sequence[float] | None = None,
    view: View | None = None,
) -> tuple[list[View], list[Found]]:
    """The view of each wall, and the facades in them that have windows, the largest first.

    Args:
        parser: Parses the oblique ones again, in their rectified views.
        corners: x and y of the four corners of the one facade to take.
        view: That of the photo's one plane, if it is known.
    """
    photo, table = parse.photo.pixels, surface_table(parse.classes)
    if not classes_among(WALLS, parse.classes):  # Every facade would be all window.
        raise FacadeError(f"a wall class is needed, but the classes are {', '.join(parse.classes)}")
    with stage("rectify"):
        views, surfaces, segments = views_of(parse, corners, view)
        frontals = [_warped(own, photo, surfaces, parse) for own in views]

    found = []
    for plane, frontal in enumerate(frontals):
        again = bool(parser and frontal.view.obliqueness >= PARSE_AGAIN_FROM)
        if parser and again:
            frontal = _parsed_again(frontal, parser(frontal.picture), table)
        with stage("structure"):
            give_shops_their_glass(frontal.surfaces)
            parts = [(frontal, False)]
            if corners is None:
                parts = _buildings(frontal, photo.shape)
            for part, is_row in parts:
                if facade := _describe(part, plane, fills_view=corners is not None):
                    flags = quality_flags(facade, photo.shape, segments, is_row)
                    line = roofline_above(part.view, surfaces, parse.occlusion, corners is not None)
                    facade = dataclasses.replace(facade, flags=flags, roofline=line)
                    cells = Cells.of(part.surfaces, part.hidden)
                    found.append(Found(facade, part.picture, cells, again))
    return views, largest_first(found)


def _buildings(frontal: _Frontal, photo_shape: tuple[int, ...]) -> list[tuple[_Frontal, bool]]:
    """Each one's part of the view, and whether that may still hold several."""
    view, picture, surfaces, hidden, _ = frontal
    drop_strays(surfaces, hidden)
    border, rim = np.zeros(photo_shape[:2], np.uint8), 1 + photo_shape[1] // 100
    border[:, :rim] = border[:, -rim:] = 1
    windows, is_at_border = _windows(_elements(frontal)), view.of_mask(border, 0).view(bool)
    spans = building_spans(picture, surfaces, hidden, windows, is_at_border)
    return [(frontal.between(left, right), is_row) for left, right, is_row in spans]


def largest_first(found: Sequence[Found]) -> list[Found]:
    found = sorted(found, key=_area_in_photo, reverse=True)
    # A lesser one that stays askew is a building in the background, on a plane of its own.
    return found[:1] + [
        other
        for other in found[1:]
        if _area_in_photo(other) >= MIN_SHARE * _area_in_photo(found[0])
        and "askew" not in other.facade.flags
    ]


def views_of(
    parse: Parse, corners: Sequence[float] | None = None, view: View | None = None
) -> tuple[list[View], np.ndarray, np.ndarray]:
    """Each wall's view, what each pixel counts as, and the photo's line segments."""
    photo, lens = parse.photo.pixels, parse.photo.metadata.focal_length
    surfaces = cv2.LUT(parse.labels, surface_table(parse.classes))
    np.putmask(surfaces, blank_margins(photo), OUTSIDE)
    segments = parse.revision.segments
    segments = segments if len(segments) else photo_segments(photo, parse.occlusion)
    if corners is not None:
        view = view_within(corners, (photo.shape[0], photo.shape[1]), lens)
    return [view] if view else find_views(segments, is_gross(surfaces), lens), surfaces, segments


def _warped(view: View, photo: np.ndarray, surfaces: np.ndarray, parse: Parse) -> _Frontal:
    depths = view.from_photo[2]
    elements = [
        dataclasses.replace(x, polygon=project(view.from_photo, x.polygon))
        for x in parse.elements
        if (x.polygon @ depths[:2] + depths[2] > 0).all()
    ]
    hidden = view.of_mask(parse.occlusion.view(np.uint8), 0).view(bool)
    surfaces = view.of_mask(surfaces, OUTSIDE)
    return _Frontal(view, view.of_photo(photo), surfaces, hidden, elements)


def _parsed_again(first: _Frontal, parse: Parse, table: np.ndarray) -> _Frontal:
    """The first parse still says where the building is, since it saw its surroundings."""
    surfaces = np.where(is_gross(first.surfaces), cv2.LUT(parse.labels, table), first.surfaces)
    return first._replace(surfaces=surfaces, hidden=parse.occlusion, elements=parse.elements)


def _elements(frontal: _Frontal) -> list[Element]:
    """Those whose middle lies on the view's wall."""
    height, width = frontal.view.size
    elements = []
    for own in frontal.elements:
        (left, top), (right, bottom) = own.polygon.min(axis=0), own.polygon.max(axis=0)
        x, y, kind = (left + right) / 2, (top + bottom) / 2, role_of(own.class_name)
        if not (kind in ELEMENTS and 0 <= x < width and 0 <= y < height):
            continue
        if kind == "window" and own.confidence < LEAST_CONFIDENCE and own.visibility == "seen":
            continue
        surface = frontal.surfaces[int(y), int(x)]
        if is_gross(surface) and (kind, surface) != ("window", SHOP):
            elements.append(element_of(own, frontal.view.to_photo(own.polygon)))
    return without_specks(elements)


def element_of(own: lafr.Detection, photo_polygon: np.ndarray) -> Element:
    """The detection's own polygon is in the view."""
    sides = np.r_[own.polygon.min(axis=0), own.polygon.max(axis=0)]
    if len(own.polygon) == 4:  # The middles of its sides, which a slight skew leaves put.
        sides = np.sort(own.polygon, axis=0).reshape(2, 2, 2).mean(axis=1).ravel()
    return Element(
        role_of(own.class_name),
        Box(*_rounded(sides)),
        _rounded(own.polygon),
        _rounded(photo_polygon),
        round(own.confidence, 3),
        round(own.hidden_share, 3),
        own.visibility,
    )


def _windows(elements: Sequence[Element]) -> list[Box]:
    return [element.box for element in elements if element.kind == "window"]


def _describe(frontal: _Frontal, plane: int, fills_view: bool) -> Facade | None:
    view, surfaces, hidden = frontal.view, frontal.surfaces, frontal.hidden
    elements, floors, columns = arranged(_elements(frontal))
    if not floors or all(x.visibility == "inferred" for x in elements):
        return None
    height, width = view.size
    wall = Box(0, 0, width, height) if fills_view else wall_of(surfaces)
    outline = view.to_photo(wall.corners)
    return Facade(
        width,
        height,
        view.from_photo.tolist(),
        plane,
        wall,
        _rounded(outline),
        elements,
        floors,
        columns,
        areas_of(surfaces, hidden),
        round(view.obliqueness, 1),
        view.lens,
        flags=[],
        roof_height=roof_height_of(surfaces, wall),
    )


def roof_height_of(surfaces: np.ndarray, wall: Box) -> int:
    """Up to the highest row that is still half roof, which leaves chimneys out."""
    above = surfaces[: int(wall.top)]
    rows = np.flatnonzero(np.isin(above, (ROOF, WINDOW)).mean(axis=1) > 0.5)
    return len(above) - int(rows[0]) if len(rows) else 0


def _area_in_photo(found: Found) -> float:
    return cv2.contourArea(np.array(found.facade.photo_polygon, np.float32))


def _rounded(values: np.ndarray) -> list:
    return values.round(1).tolist()
