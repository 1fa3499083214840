"""The survey's report: one page that opens offline, and the pictures that it shows."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from facade_jax.facade.layout import Facade
from facade_jax.files import write_bytes
from facade_jax.imaging.classes import ECP_COLOURS
from facade_jax.imaging.pictures import draw_outlines
from facade_jax.imaging.scaling import resize, size_within

LONGEST_SIDE = 1200
_TEMPLATE = Path(__file__).with_name("report.html")


def preview(photo: np.ndarray) -> np.ndarray:
    return resize(photo, size_within(photo.shape, LONGEST_SIDE))


def drawn_view(picture: np.ndarray, facade: Facade) -> np.ndarray:
    """The rectified photo with each element's outline. An inferred one is crossed too."""
    size = size_within(picture.shape, LONGEST_SIDE, most=2)
    drawn, scale = resize(picture, size).copy(), size[0] / len(picture)
    for element in reversed(facade.elements):
        colour, box = ECP_COLOURS[element.kind], np.multiply(element.box, scale)
        draw_outlines(drawn, [np.multiply(element.polygon, scale)], colour, 2)
        if element.visibility == "inferred":
            draw_outlines(drawn, np.reshape([*box, *box[::3], *box[2:0:-1]], (2, 2, 2)), colour, 1)
    return drawn


def write_report(
    path: Path, rows: Sequence[dict[str, Any]], failed: Sequence[str], colours: Mapping[str, Any]
) -> None:
    """Each row also has the start of its `pictures`' address, and its wall's `outline`."""
    write_page(path, _TEMPLATE, {"rows": rows, "failed": failed, "colours": colours})


def write_page(path: Path, template: Path, contents: Mapping[str, Any]) -> None:
    data = json.dumps(contents, separators=(",", ":"))
    # The page sets all of it as text, so only the script element's own end needs guarding.
    page = template.read_text("utf-8").replace("{{data}}", data.replace("<", "\\u003c"))
    write_bytes(path, page.encode())
