"""A user's CSV file that gives some numbers for each photo."""

import csv
import io
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

from facade_jax.data.results import without_extension
from facade_jax.data.text import read_text
from facade_jax.errors import FacadeError

_PHOTO_COLUMNS = ("photo", "file", "filename", "image", "name")
_NUMBER = re.compile(r"(-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:m|px)?", re.IGNORECASE)


def read_photo_table(
    path: Path, columns: Sequence[str], titles: Mapping[Path, str], any_extension: bool = False
) -> dict[Path, tuple[float, ...]]:
    """The numbers in `columns`, for each photo that has a line. `titles` are the photos' names.

    A line may name its photo with or without folders and extension. One whose numbers are blank,
    or that names none of the photos, is left out. `any_extension` lets a.jpg stand for a_mask.png.
    """
    rows = _rows(path)
    headers = ((at, _places(cells, columns)) for at, (_, cells) in enumerate(rows))
    start, places = next(((at + 1, found) for at, found in headers if found), (0, None))
    if not places and not (rows and len(rows[0][1]) == len(columns) + 1 and _is_data(rows[0][1])):
        raise FacadeError(f"{path}: expected a header with photo, {', '.join(columns)}")

    spellings: dict[str, set[Path]] = defaultdict(set)
    exact = {_endings(title)[0]: {photo} for photo, title in titles.items()}
    for photo in titles:
        whole = photo.absolute()
        for key in (*_endings(str(whole)), *_endings(str(without_extension(whole)))):
            spellings[key.removesuffix("_mask") if any_extension else key].add(photo)
    table: dict[Path, tuple[float, ...]] = {}
    for line, cells in rows[start:]:
        where, width = f"{path}, line {line}", len(rows[max(0, start - 1)][1])
        if len(cells) > width:
            raise FacadeError(f"{where}: has more cells than the first; put 12,5 in quotes")
        name, *texts = ((cells + [""] * width)[at] for at in places or range(width))
        key, *shorter = _endings(name)
        # A whole path may be another machine's. Any other must fit with all its folders.
        moved = map(exact.get, shorter if PureWindowsPath(name).anchor else ())
        renamed = any_extension and spellings.get(key.rpartition(".")[0])
        photos = next(filter(None, (exact.get(key), spellings.get(key), *moved, renamed)), None)
        if not (photos and any(texts)):
            continue
        if len(photos) > 1:
            raise FacadeError(f"{where}: several photos are called {name}; give its folder too")
        numbers = tuple(_number(text, where) for text in texts)
        if table.setdefault(min(photos), numbers) != numbers:
            raise FacadeError(f"{where}: {name} already has other numbers")
    if not table:
        raise FacadeError(
            f"{path}: has numbers for none of the photos, such as {min(titles.values())}"
        )
    return table


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Each line's number and its cells, without blank lines and trailing blank cells."""
    text = read_text(path)
    lines = text.splitlines()
    # A comma may also be a decimal mark, so it comes last.
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise FacadeError(f"{path}, line {reader.line_num}: {error}") from error
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    return [row for row in rows if row[1]]


def _places(header: list[str], columns: Sequence[str]) -> list[int] | None:
    """Where the photo and each column are. "Height (m)" and "height_m" are both "height"."""
    keys = [re.sub(r"[\s_(\[]+(m|metres|meters|px)[)\]]?$", "", cell.casefold()) for cell in header]
    keys = [key.replace(" ", "_").replace("-", "_") for key in keys]
    photo = next((name for name in _PHOTO_COLUMNS if name in keys), None)
    if photo is None or not set(columns) <= set(keys):
        return None
    return [keys.index(name) for name in (photo, *columns)]


def _is_data(cells: list[str]) -> bool:
    return all(_NUMBER.fullmatch(cell) for cell in cells[1:])


def _endings(name: str) -> list[str]:
    """The path, and then ever shorter endings of it."""
    key = (
        unicodedata.normalize("NFC", name)
        .casefold()
        .replace("\\", "/")
        .removeprefix("'")
        .removeprefix("./")
    )
    parts = key.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]


def _number(text: str, where: str) -> float:
    match = _NUMBER.fullmatch(text)
    if not match or not math.isfinite(number := float(match[1].replace(",", "."))):
        raise FacadeError(f"{where}: {text!r} is not a number, such as 12.5")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", match[1]):
        raise FacadeError(f"{where}: {text!r} may mean thousands; use a decimal point, or no mark")
    return number
