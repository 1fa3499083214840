"""The class lists that labelling tools export, in the form of a classes.json."""

import csv
import re
from pathlib import Path

from facade_jax.errors import FacadeError
from facade_jax.text import read_text

_LINES = {
    "labelmap.txt": (
        re.compile(r"(?P<name>[^:]+):(?P<colour>\s*\d+\s*,\s*\d+\s*,\s*\d+)?\s*(:.*)?"),
        "window:255,0,0::",
    ),
    "label_colors.txt": (
        re.compile(r"(?:(?P<colour>\d+\s+\d+\s+\d+)\s+)?(?P<name>(?(colour).+|\D.*))"),
        "255 0 0 window",
    ),
}
_ROBOFLOW = "_classes.csv"
TABLES = (*_LINES, _ROBOFLOW)


def read_table(path: Path) -> list[tuple[str, list[int]]]:
    """Each id's name, and its colour unless that is empty."""
    lines = [line.strip() for line in read_text(path).splitlines()]
    if path.name == _ROBOFLOW:
        return [(name, []) for name in _numbered_names(lines, path)]
    (pattern, example), rows = _LINES[path.name], []
    for number, line in enumerate(lines, 1):
        if line and not line.startswith("#"):
            row = pattern.fullmatch(line)
            colour = list(map(int, re.findall(r"\d+", row["colour"] or ""))) if row else []
            if not row or max(colour, default=0) > 255:
                raise FacadeError(f"{path}: line {number} is {line!r}, and not like {example!r}")
            rows.append((row["name"], colour))
    return rows


def _numbered_names(lines: list[str], path: Path) -> list[str]:
    """Rows such as `1, window`. Those that start with no number are headings."""
    rows = []
    for line in lines:
        if start := re.match(r'[\s,;]*"?(\d+)(?:\.0+)?"?\s*?([,;\t|])\s*', line):
            cells = csv.reader([line[start.end() :] or '""'], delimiter=start[2])
            rows.append((int(start[1]), next(cells)[0]))
    numbers = sorted(number for number, _ in rows)
    if not rows or numbers != list(range(len(rows))):
        raise FacadeError(
            f"{path}: expected a row such as '0, background' for each pixel value from 0, "
            f"but its values are {numbers}"
        )
    return [name for _, name in sorted(rows)]
