"""A user's CSV file of poses, under our column names or those of Mapillary's exports."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from facade_jax.city.poses import Pose
from facade_jax.errors import FacadeError, name_some
from facade_jax.jobs.runner.photo_table import (
    PHOTO_COLUMNS,
    by_photo,
    keys_of,
    readings_of,
    table_among,
)
from facade_jax.progress import warn
from facade_jax.text import read_number

# In each list, the first that a line fills goes before the rest. Mapillary's computed values are
# from its own reconstruction, and are better than the camera's.
NAMES = (*PHOTO_COLUMNS, "file_name", "path", "image_id", "uuid", "key", "id")
PLACES = (
    ("computed_lat", "computed_lon"),
    ("computed_latitude", "computed_longitude"),
    ("computed_geometry",),
    ("computed_geometry.coordinates",),
    *((lat, lon) for lat in ("lat", "latitude") for lon in ("lon", "lng", "long", "longitude")),
    ("maplatitude", "maplongitude"),
    ("geometry",),
    ("geometry.coordinates",),
)
"""A latitude and a longitude, or one point with its longitude first."""
HEADINGS = (
    *("heading", "computed_compass_angle", "compass_angle", "ca"),
    *("mapcompassheading.trueheading", "bearing"),
)
KINDS = ("projection", "projection_type", "camera_type", "is_pano")
LENSES = ("fov", "camera_parameters")
_PANORAMAS = ("spherical", "equirectangular", "true", "1")
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "none", "null")
_NUMBERS = re.compile(r"[-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?")


def read_pose_table(path: Path, titles: Mapping[Path, str]) -> dict[Path, Pose]:
    """For each photo that has a line. What a line leaves blank is left to the photo's EXIF."""

    def is_header(cells: list[str]) -> bool:
        keys = set(keys_of(cells))
        has_place = any(keys.issuperset(x) for x in PLACES)
        # Without a place, columns such as x and y would be passed over in silence.
        is_only_heading = keys & set(HEADINGS) and keys <= {*NAMES, *HEADINGS, *KINDS, *LENSES}
        return bool(keys & set(NAMES) and (has_place or is_only_heading))

    if not (table := table_among(readings_of(path), is_header)):
        raise FacadeError(f"{path}: expected a header with photo, lat, lon and heading")
    keys = keys_of(table.header)
    # Mapillary's own writer puts the row's number under ID, before the photo's id.
    columns = {key: at for at, key in enumerate(keys)}
    used = next(x for x in NAMES if x in columns), *HEADINGS, *(x for own in PLACES for x in own)
    fisheyes = list[str]()

    def pose_of(cells: list[str]) -> Pose:
        filled = {key: cells[at] for key, at in columns.items() if cells[at].lower() not in _BLANKS}
        heading = next((_degrees(filled[x]) for x in HEADINGS if x in filled), None)
        latitude, longitude = _place(filled)
        if any(filled.get(x, "").lower() == "fisheye" for x in KINDS):
            fisheyes.append(filled[used[0]])
        return Pose(latitude, longitude, heading, _field_of_view(filled)).checked()

    poses = by_photo(path, table, [columns[x] for x in used if x in columns], titles, pose_of)
    if fisheyes:
        warn(f"A fisheye bends walls, so flatten or leave out {name_some(fisheyes)}")
    return poses


def _place(cells: Mapping[str, str]) -> tuple[float, float] | tuple[None, None]:
    for own in (x for x in PLACES if all(key in cells for key in x)):
        if len(own) == 2:
            return _degrees(cells[own[0]]), _degrees(cells[own[1]])
        longitude, latitude = _numbers(cells, own[0], 2)
        return latitude, longitude
    return None, None


def _field_of_view(cells: Mapping[str, str]) -> float | None:
    if any(cells.get(x, "").lower() in _PANORAMAS for x in KINDS):
        return 360
    if "fov" in cells:
        return _degrees(cells["fov"])
    if cells.get("camera_parameters", "").strip("[] "):  # Its focal length is in longer sides.
        return 2 * math.degrees(math.atan2(0.5, _numbers(cells, "camera_parameters", 1)[0]))
    return None


def _numbers(cells: Mapping[str, str], key: str, count: int) -> Sequence[float]:
    """The first few of a list, be it JSON or well-known text."""
    if len(found := _NUMBERS.findall(cells[key])) < count:
        raise FacadeError(f"the {key} {cells[key]!r} lacks its numbers")
    return list(map(float, found[:count]))


def _degrees(text: str) -> float:
    """No angle reaches a thousand, so a comma is a decimal mark."""
    return read_number(text.replace(",", ".").removesuffix("°"))
