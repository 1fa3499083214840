"""The rows of a survey as CSV, and those that have a position as GeoJSON."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from facade_jax.facade.measures import Row
from facade_jax.files import replacing, write_json

# Excel splits at semicolons or tabs in many countries, and so a cell may start within ours.
_FORMULA = re.compile(r"""(^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@])""")


def write_csv(path: Path, rows: Iterable[Row], columns: Sequence[str]) -> None:
    """With a byte-order mark, by which Excel knows it for UTF-8."""
    with (
        replacing(path) as draft,
        draft.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_as_text(row[column]) for column in columns] for row in rows)


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def write_geojson(path: Path, rows: Sequence[Row], columns: Sequence[str]) -> None:
    """Each point is where the camera stood."""
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]},
            "properties": {column: row[column] for column in columns},
        }
        for row in rows
        if row["latitude"] is not None
    ]
    write_json(path, {"type": "FeatureCollection", "features": features}, indent=None)
