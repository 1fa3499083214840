"""The survey's report: one page that opens offline, and the pictures that it shows."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facade_jax.facade.layout import Facade
from facade_jax.files import write_bytes
from facade_jax.imaging.classes import ECP_COLOURS
from facade_jax.imaging.scaling import resize, size_within

LONGEST_SIDE = 1200
_TEMPLATE = Path(__file__).with_name("report.html")


def preview(photo: np.ndarray) -> np.ndarray:
    return resize(photo, size_within(photo.shape, LONGEST_SIDE))


def drawn_view(picture: np.ndarray, facade: Facade) -> np.ndarray:
    """The rectified photo with each element's outline. An inferred one is crossed too."""
    size = size_within(picture.shape, LONGEST_SIDE, most=2)
    drawn, scale = resize(picture, size).copy(), size[0] / len(picture)

    def line(points: Any, colour: tuple[int, ...], width: int) -> None:
        pixels = (np.array(points) * scale * 16).round().astype(np.int32)
        cv2.polylines(drawn, [pixels], True, colour, width, cv2.LINE_AA, shift=4)

    for element in reversed(facade.elements):
        colour, box = ECP_COLOURS[element.kind], element.box
        line(element.polygon, colour, 2)
        if element.visibility == "inferred":
            line([box[:2], box[2:]], colour, 1)
            line([box[::3], box[2:0:-1]], colour, 1)
    return drawn


def write_report(
    path: Path, rows: Sequence[dict[str, Any]], failed: Sequence[str], colours: Mapping[str, Any]
) -> None:
    """Each row also has the start of its `pictures`' address, and its wall's `outline`."""
    data = json.dumps({"rows": rows, "failed": failed, "colours": colours}, separators=(",", ":"))
    # The page sets all of it as text, so only the script element's own end needs guarding.
    page = _TEMPLATE.read_text("utf-8").replace("{{data}}", data.replace("<", "\\u003c"))
    write_bytes(path, page.encode())
