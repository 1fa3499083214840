"""What a photo's EXIF and XMP say about its camera."""

import contextlib
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from facade_jax.data.photos import open_image
from facade_jax.errors import FacadeError

FULL_FRAME_DIAGONAL = math.hypot(36, 24)
_MILLIMETRES = {2: 25.4, 3: 10.0, 4: 1.0}
"""In each of EXIF's units of resolution."""
_KEPT: dict[int, set[int]] = {
    IFD.Exif: {tag for tag in Base if tag.name.startswith(("Focal", "ExifImage", "DateTime"))},
    IFD.GPSInfo: set(GPS),
}
_PANORAMA = re.compile(rb"ProjectionType\W+(equirectangular|cylindrical)", re.IGNORECASE)


class Metadata(NamedTuple):
    focal_length: float | None = None
    """In millimetres, as the lens of a full-frame camera with the same view."""
    latitude: float | None = None
    longitude: float | None = None
    heading: float | None = None
    """Where the camera pointed, in degrees clockwise from north."""
    is_panorama: bool = False


def read_metadata(path: Path) -> Metadata:
    """A field that is missing or makes no sense is None."""
    with open_image(path) as image:
        exif, xmp = image.getexif(), image.info.get("xmp") or b""
        camera = {**exif, **exif.get_ifd(IFD.Exif)}
        gps, size = exif.get_ifd(IFD.GPSInfo), image.size
    latitude = _degrees(gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef), "S")
    longitude = _degrees(gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef), "W")
    # Phones without a fix write zeros.
    has_fix = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    heading, focal_length = _number(gps.get(GPS.GPSImgDirection)), _focal_length(camera, size)
    return Metadata(
        focal_length if 8 <= focal_length <= 2000 else None,
        round(latitude, 7) if has_fix else None,
        round(longitude, 7) if has_fix else None,
        round(heading, 1) if 0 <= heading <= 360 else None,
        bool(_PANORAMA.search(xmp if isinstance(xmp, bytes) else xmp.encode())),
    )


def read_perspective(path: Path) -> Metadata:
    """Of a photo that is to be rectified."""
    if (metadata := read_metadata(path)).is_panorama:
        raise FacadeError(f"{path}: is a panorama; measuring needs a perspective view of it")
    return metadata


def kept_metadata(path: Path) -> dict[str, Any]:
    """Pillow's options that give an upright RGB copy the photo's lens, place and colours."""
    with open_image(path) as image:
        exif, profile = image.getexif(), image.info.get("icc_profile") or b""
        kept = Image.Exif()
        for part in (IFD.Exif, IFD.GPSInfo):
            fields = {tag: x for tag, x in exif.get_ifd(part).items() if tag in _KEPT[part]}
            kept.get_ifd(part).update(fields)
    return {"exif": kept.tobytes(), "icc_profile": profile if profile[16:20] == b"RGB " else None}


def _focal_length(camera: Mapping[int, Any], size: tuple[int, int]) -> float:
    if (equivalent := _number(camera.get(Base.FocalLengthIn35mmFilm))) > 0:
        return equivalent
    # The sensor's resolution counts the pixels of the photo as it was taken, before any resizing.
    taken = camera.get(Base.ExifImageWidth, size[0]), camera.get(Base.ExifImageHeight, size[1])
    unit = _MILLIMETRES.get(camera.get(Base.FocalPlaneResolutionUnit, 2), math.nan)
    pixels = _number(camera.get(Base.FocalLength)) * _number(camera.get(Base.FocalPlaneXResolution))
    return pixels / unit * FULL_FRAME_DIAGONAL / (math.hypot(*map(_number, taken)) or math.nan)


def _degrees(parts: Any, hemisphere: Any, negative: str) -> float:
    parts = parts if isinstance(parts, tuple) else (parts,)
    degrees = sum(_number(part) / 60**place for place, part in enumerate(parts))
    return -abs(degrees) if negative in str(hemisphere).upper() else degrees


def _number(value: Any) -> float:
    with contextlib.suppress(TypeError, ValueError, ZeroDivisionError):
        return float(value)
    return math.nan
