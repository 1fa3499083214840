"""What a photo's EXIF and XMP say about its camera."""

import contextlib
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from facade_jax.errors import FacadeError
from facade_jax.imaging.projections import Sphere

FULL_FRAME_DIAGONAL = math.hypot(36, 24)
_MILLIMETRES = {2: 25.4, 3: 10.0, 4: 1.0}
"""In each of EXIF's units of resolution."""
_APS_C, _FULL_FRAME = (26.3, 28.5), (42.0, 45.0)
"""The diagonals that cameras state for these sensors, in millimetres."""
_KEPT_NAMES = ("Focal", "ExifImage", "DateTime", "CustomRendered")
_KEPT: dict[int, set[int]] = {
    IFD.Exif: {tag for tag in Base if tag.name.startswith(_KEPT_NAMES)},
    IFD.GPSInfo: set(GPS),
}
_SWEPT = 6
"""An iPhone's CustomRendered for a panorama."""
_PANORAMA = re.compile(rb"ProjectionType\W+(equirectangular|cylindrical)", re.IGNORECASE)


class Metadata(NamedTuple):
    focal_length: float | None = None
    """In millimetres, as the lens of a full-frame camera with the same view."""
    latitude: float | None = None
    longitude: float | None = None
    heading: float | None = None
    """Where the camera pointed, in degrees clockwise from true north."""
    is_panorama: bool = False
    """By its tags. `is_sphere` goes by the pixels."""
    sphere: Sphere | None = None
    """The part of a sphere that an equirectangular panorama shows, if its tags say."""


def metadata_of(image: Image.Image) -> Metadata:
    """A field that is missing or makes no sense is None."""
    exif, xmp = image.getexif(), image.info.get("xmp") or b""
    camera = {**exif, **exif.get_ifd(IFD.Exif)}
    gps, size = exif.get_ifd(IFD.GPSInfo), image.size
    latitude = _degrees(gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef), "S")
    longitude = _degrees(gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef), "W")
    # Phones without a fix write zeros.
    has_fix = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    heading, focal_length = _number(gps.get(GPS.GPSImgDirection)), _focal_length(camera, size)
    is_magnetic = "M" in str(gps.get(GPS.GPSImgDirectionRef)).upper()
    projection = _PANORAMA.search(xmp := xmp if isinstance(xmp, bytes) else xmp.encode())
    sphere, heading = None, math.nan if is_magnetic else heading
    if projection and projection[1].lower() == b"equirectangular":
        sphere, stated = _sphere_of(xmp, size)
        heading = heading if 0 <= heading <= 360 else stated
    return Metadata(
        focal_length if 8 <= focal_length <= 2000 else None,
        round(latitude, 7) if has_fix else None,
        round(longitude, 7) if has_fix else None,
        round(heading, 1) if 0 <= heading <= 360 else None,
        bool(projection) or camera.get(Base.CustomRendered) == _SWEPT,
        sphere,
    )


def _sphere_of(xmp: bytes, size: tuple[int, int]) -> tuple[Sphere | None, float]:
    """From Google's Photo Sphere tags, with the heading of the picture's centre."""

    def tag(name: str) -> float:
        found = re.search(name.encode() + rb"""\s*(?:=\s*["']|>)\s*([-+.\d]+)""", xmp)
        return _number(found[1]) if found else math.nan

    (width, height), heading = size, tag("PoseHeadingDegrees")
    whole, own_width = tag("FullPanoWidthPixels"), tag("CroppedAreaImageWidthPixels")
    own_height, top = tag("CroppedAreaImageHeightPixels"), tag("CroppedAreaTopPixels")
    # The tags outlive a resizing, which does no harm, and a cropping, which does.
    is_intact = math.isclose(own_width * height, own_height * width, rel_tol=0.02)
    if is_intact and 0 < own_width <= whole and 0 <= top <= whole / 2:
        step = 2 * math.pi / whole
        turn = (np.nan_to_num(tag("CroppedAreaLeftPixels")) + (own_width - whole) / 2) * step
        sphere = Sphere((height, width), own_width * step, math.pi / 2 - top * step)
        return sphere, (heading + math.degrees(turn)) % 360
    return Sphere((height, width)) if has_sphere_shape((height, width)) else None, heading % 360


def sphere_of(photo: np.ndarray, metadata: Metadata) -> Sphere | None:
    """None for an ordinary photo. Refuses a panorama whose angles are not known."""
    if metadata.sphere or is_sphere(photo):
        return metadata.sphere or Sphere((photo.shape[0], photo.shape[1]))
    if metadata.is_panorama:
        raise FacadeError("is a panorama of unknown angles; only equirectangular ones are measured")
    return None


def has_sphere_shape(size: tuple[int, ...]) -> bool:
    return abs(size[1] - 2 * size[0]) <= 0.01 * size[1]


def check_perspective(photo: np.ndarray, metadata: Metadata) -> None:
    """Refuses a photo that cannot be rectified, because straight lines bend in it."""
    if metadata.is_panorama or is_sphere(photo):
        raise FacadeError("is a panorama; modelling needs a perspective view of it")


def is_sphere(photo: np.ndarray) -> bool:
    """Whether an RGB photo is an equirectangular 360° panorama, whose tags are often lost."""
    if not is_round(photo):
        return False
    small = cv2.resize(photo, (512, 256), interpolation=cv2.INTER_AREA)
    steps = cv2.absdiff(small, np.roll(small, 1, axis=1))
    poles_are_points = max(steps[:3].mean(), steps[-3:].mean()) < steps[64:192].mean() / 2
    # Both also hold for a wall within plain margins, but on a sphere lines bend above the horizon.
    rises = np.diff(small[16:116].astype(int), axis=0)
    lines_bend = abs(np.where(abs(rises) > 12, np.sign(rises), 0).mean(axis=1)).max() < 0.3
    return bool(poles_are_points and lines_bend)


def is_round(photo: np.ndarray) -> bool:
    """Whether it has a sphere's shape, and its left side continues its right."""
    if not has_sphere_shape(photo.shape):
        return False
    sides = np.hstack([photo[:, -(width := 1 + 3 * photo.shape[1] // 512) :], photo[:, :width]])
    small = cv2.resize(sides, (6, 256), interpolation=cv2.INTER_AREA)
    steps = np.sort(cv2.absdiff(small[:, 1:], small[:, :-1]).mean(axis=2), axis=0)

    def is_seamless(rows: np.ndarray, most: float) -> bool:
        return bool(rows[:, 2].mean() < most * (rows[:, [0, 1, 3, 4]].mean() + 0.1))

    # An upright edge that happens to lie on the seam spoils only some of the rows.
    return is_seamless(steps, 2.5) or is_seamless(steps[:160], 2)


def kept_metadata(image: Image.Image) -> dict[str, Any]:
    """Pillow's options that give an upright RGB copy the photo's lens, place and colours."""
    exif, profile = image.getexif(), image.info.get("icc_profile") or b""
    kept = Image.Exif()
    kept.update({tag: x for tag, x in exif.items() if tag == Base.DateTime})
    for part in (IFD.Exif, IFD.GPSInfo):
        # As a tag of its own: Pillow writes no EXIF to a PNG unless the top level has some.
        if fields := {tag: x for tag, x in exif.get_ifd(part).items() if tag in _KEPT[part]}:
            kept[part] = fields
    return {"exif": kept, "icc_profile": profile if profile[16:20] == b"RGB " else None}


def _focal_length(camera: Mapping[int, Any], size: tuple[int, int]) -> float:
    if (equivalent := _number(camera.get(Base.FocalLengthIn35mmFilm))) > 0:
        return equivalent
    # The sensor's resolution counts the pixels of the photo as it was taken, before any resizing.
    stated = camera.get(Base.ExifImageWidth, size[0]), camera.get(Base.ExifImageHeight, size[1])
    (short, long), (own_short, own_long) = sorted(map(_number, stated)), sorted(size)
    unit = _MILLIMETRES.get(camera.get(Base.FocalPlaneResolutionUnit, 2), math.nan)
    resolution = _number(camera.get(Base.FocalPlaneXResolution)) or math.nan
    sensor = math.hypot(short, long) * unit / resolution
    if long > own_long:  # Made smaller, or cropped if its shape has changed.
        is_whole = math.isclose(short * own_long, long * own_short, rel_tol=0.02)
    else:
        # Editors rewrite the stated size but not the resolution, so the sensor seems to shrink.
        is_unedited = camera.get(Base.DateTime) in (None, camera.get(Base.DateTimeOriginal))
        sensors = [_FULL_FRAME, _APS_C] if is_unedited else [_FULL_FRAME]
        is_whole = any(least <= sensor <= most for least, most in sensors)
    lens = _number(camera.get(Base.FocalLength))
    return lens * FULL_FRAME_DIAGONAL / sensor if is_whole and sensor else math.nan


def _degrees(parts: Any, hemisphere: Any, negative: str) -> float:
    degrees, *fractions = map(_number, parts if isinstance(parts, tuple) and parts else (parts,))
    # After decimal minutes or degrees, the unused places may be 0/0.
    degrees += sum(x / 60**place for place, x in enumerate(fractions, 1) if not math.isnan(x))
    return -abs(degrees) if negative in str(hemisphere).upper() else degrees


def _number(value: Any) -> float:
    with contextlib.suppress(TypeError, ValueError, ZeroDivisionError):
        return float(value)
    return math.nan
