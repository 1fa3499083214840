"""What was counted on each wall, in files that the page loads only when it shows that wall.

They are scripts, since a page that is opened from a disk may read no other kind of file.
"""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from facade_jax.export.report.page import as_script
from facade_jax.facade.cells import Cells
from facade_jax.facade.corrections import checksum
from facade_jax.facade.layout import Box, Facade, Polygon
from facade_jax.files import expecting, read_small, write_bytes
from facade_jax.imaging.projections import Sphere

_START = b"document.currentScript.details = "


class Details(msgspec.Struct):
    parse: str
    """The facade's checksum."""
    cells: Cells
    elements: list[tuple[str, Box, str, int | None, int | None, list[float]]]
    """Each one's kind, box, visibility, floor and column, and the box around its whole outline."""
    floors: list[list[float]]
    columns: list[list[float]]
    outline: Polygon
    """The wall's, in pixels of the photo."""
    sphere: Sphere | None


def details_of(facade: Facade, cells: Cells, sphere: Sphere | None = None) -> Details:
    elements = []
    for x in facade.elements:
        across, down = zip(*x.polygon, strict=True)
        bounds = [min(across), min(down), max(across), max(down)]
        elements.append((x.kind, x.box, x.visibility, x.floor, x.column, bounds))
    lines = facade.floors, facade.columns
    return Details(checksum(facade), cells, elements, *lines, facade.photo_polygon, sphere)


def write_details(path: Path, details: Sequence[Details]) -> None:
    write_bytes(path, _START + as_script(details).encode())


def read_details(path: Path) -> list[Details]:
    with expecting("a photo's details from `survey`; delete it and survey the photo again", path):
        return msgspec.json.decode(read_small(path).removeprefix(_START), type=list[Details])
