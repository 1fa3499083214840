"""A user's CSV file that gives some numbers for each photo."""

import csv
import io
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from facade_jax.errors import FacadeError, naming
from facade_jax.imaging.results import WHOLE_PHOTO, without_extension
from facade_jax.text import NUMBER, read_number, read_text

PHOTO_COLUMNS = ("photo", "file", "filename", "image", "name")
_FACADE = re.compile(r"([1-9]\d{0,5})(\.0)?")
_NUMERIC_COLUMN = re.compile(
    r"(.*_)?(floors|levels|stor(e?ys|ies)|windows|year|id|no|number|count|score|width|height|depth"
    r"|facade|elevation|area|lat|lon|latitude|longitude|heading|[xy]\d)(_.*)?"
)
_HALVES = re.compile(r"-?\d+,(\d+|\d{3}\.\d+)\s*(m|px)?")
_YEAR = re.compile(r"(1[5-9]|20)\d\d")
_NOT_UTF8 = "not UTF-8 text; save it again as CSV UTF-8"

_Rows = list[tuple[int, list[str]]]
"""Each line's number and its cells."""


class Table(NamedTuple):
    delimiter: str
    header: list[str]
    rows: _Rows


def read_photo_table(
    path: Path, columns: Sequence[str], titles: Mapping[Path, str], any_extension: bool = False
) -> dict[Path, tuple[float, ...]]:
    """The numbers in `columns`, for each photo that has a line. `titles` are the photos' names.

    A line may name its photo with or without folders and extension. One whose numbers are blank,
    or that names none of the photos, is left out. `any_extension` lets a.jpg stand for a_mask.png.
    """
    found, places, numbers_of = _numbers_in(path, columns)
    return by_photo(path, found, places, titles, numbers_of, any_extension)


def read_facade_table(
    path: Path, column: str, titles: Mapping[Path, str], any_extension: bool = False
) -> dict[Path, dict[int, float]]:
    """As `read_photo_table`, but by the number in a line's `facade`, or else by WHOLE_PHOTO."""
    found, places, numbers_of = _numbers_in(path, [column])
    keys, values = keys_of(found.header), defaultdict[Path, dict[int, float]](dict)
    for where, photo, cells in _lines(path, found, places, titles, any_extension):
        text = cells[keys.index("facade")] if "facade" in keys else ""
        number = int(match[1]) if (match := _FACADE.fullmatch(text)) else WHOLE_PHOTO
        with naming(where):
            _put(values[photo], number, numbers_of(cells)[0], cells[places[0]])
    return dict(values)


def _numbers_in(
    path: Path, columns: Sequence[str]
) -> tuple[Table, list[int], Callable[[list[str]], tuple[float, ...]]]:
    """The table, the places of the photo's name and of the `columns`, and what reads those."""
    readings = readings_of(path)

    def is_header(cells: list[str]) -> bool:
        return bool(_photo_column(keys := keys_of(cells, columns))) and set(columns) <= set(keys)

    if not (found := table_among(readings, is_header) or _headless(readings, columns)):
        raise FacadeError(f"{path}: expected a header with photo, {', '.join(columns)}")
    delimiter, header, rows = found
    keys = keys_of(header, columns)
    places = [keys.index(name) for name in (_photo_column(keys), *columns)]
    for name in columns:
        if len(rivals := [x for x, key in zip(header, keys, strict=True) if key == name]) > 1:
            raise FacadeError(f"{path}: {' and '.join(map(repr, rivals))} both give the {name}")
    has_commas = any("," in x for _, row in rows for at, x in enumerate(row) if at in places[1:])

    def numbers_of(cells: list[str]) -> tuple[float, ...]:
        numbers = tuple(read_number(cells[at], has_commas) for at in places[1:])
        if delimiter == ",":
            _check_whole(cells, keys, max(places))
        return numbers

    return found, places, numbers_of


def by_photo[Value](
    path: Path,
    table: Table,
    places: Sequence[int],
    titles: Mapping[Path, str],
    value_of: Callable[[list[str]], Value],
    any_extension: bool = False,
) -> dict[Path, Value]:
    """`places` are the column of the photo's name, and those that `value_of` reads in its line."""
    values: dict[Path, Value] = {}
    for where, photo, cells in _lines(path, table, places, titles, any_extension):
        with naming(where):
            _put(values, photo, value_of(cells), cells[places[0]])
    return values


def _put[Key, Value](values: dict[Key, Value], key: Key, value: Value, name: str) -> None:
    if values.setdefault(key, value) != value:
        raise FacadeError(f"{name} already has other numbers")


def _lines(
    path: Path, table: Table, places: Sequence[int], titles: Mapping[Path, str], any_extension: bool
) -> Iterator[tuple[str, Path, list[str]]]:
    """The place, the photo and the cells of each line that has something for one of the photos."""
    spellings: dict[str, set[Path]] = defaultdict(set)
    exact = {_endings(title)[0]: {photo} for photo, title in titles.items()}
    for photo in titles:
        whole = photo.absolute()
        for key in (*_endings(str(whole)), *_endings(str(without_extension(whole)))):
            spellings[key.removesuffix("_mask") if any_extension else key].add(photo)
    is_used = False
    for line, cells in table.rows:
        where = f"{path}, line {line}"
        if len(cells) > len(table.header):
            raise FacadeError(f"{where}: has more cells than the header; put 12,5 in quotes")
        cells += [""] * (len(table.header) - len(cells))
        name, *texts = (cells[at] for at in places)
        key, *shorter = _endings(name)
        # A whole path may be another machine's. Any other must fit with all its folders.
        moved = map(exact.get, shorter if PureWindowsPath(name).anchor else ())
        renamed = any_extension and spellings.get(key.rpartition(".")[0])
        photos = next(filter(None, (exact.get(key), spellings.get(key), *moved, renamed)), None)
        if not photos and "\ufffd" in name and not all(map(str.isascii, titles.values())):
            raise FacadeError(f"{where}: {_NOT_UTF8}")
        if not (photos and any(texts)):
            continue
        if len(photos) > 1:
            raise FacadeError(f"{where}: several photos are called {name}; give its folder too")
        is_used = True
        yield where, min(photos), cells
    if not is_used:
        raise FacadeError(
            f"{path}: has numbers for none of the photos, such as {min(titles.values())}"
        )


def readings_of(path: Path) -> dict[str, _Rows]:
    """Its rows by each delimiter, since a title may hold any other than the table's."""
    # Excel's plain CSV is in a code page, which matters only where a photo's name has an accent.
    if "\0" in (text := read_text(path, errors="replace")):
        raise FacadeError(f"{path}: {_NOT_UTF8}")
    return {delimiter: _rows(path, text, delimiter) for delimiter in "\t;,"}


def table_among(
    readings: Mapping[str, _Rows], is_header: Callable[[list[str]], bool]
) -> Table | None:
    for delimiter, rows in readings.items():
        for at, (_, cells) in enumerate(rows):
            if is_header(cells):
                return Table(delimiter, cells, rows[at + 1 :])
    return None


def _headless(readings: Mapping[str, _Rows], columns: Sequence[str]) -> Table | None:
    for delimiter, rows in readings.items():
        numbers = rows[0][1][1:] if rows else []
        if len(numbers) == len(columns) and all(map(NUMBER.fullmatch, numbers)):
            return Table(delimiter, ["photo", *columns], rows)
    return None


def _rows(path: Path, text: str, delimiter: str) -> _Rows:
    """Without blank lines and trailing blank cells."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise FacadeError(f"{path}, line {reader.line_num}: {error}") from error
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    return [row for row in rows if row[1]]


def keys_of(header: list[str], columns: Sequence[str] = ()) -> list[str]:
    """Both "Height (m)" and "height_m" are "height". Only a photo's four corners are in pixels."""
    unit = "px|pixels" if "x4" in columns else "m|metres|meters"
    keys = (re.sub(rf"[\s_(\[]+({unit})[)\]]?$", "", cell.casefold()) for cell in header)
    return [re.sub(r"[\s-]+", "_", key) for key in keys]


def _photo_column(keys: list[str]) -> str:
    return next((name for name in PHOTO_COLUMNS if name in keys), "")


def _check_whole(cells: list[str], keys: list[str], last: int) -> None:
    """A comma within a number pushes the cells up to `last` on, into a column such as the notes."""
    spare = (at for at in range(last + 1, len(keys)) if not _NUMERIC_COLUMN.fullmatch(keys[at]))
    if (at := next(spare, None)) is None or not NUMBER.fullmatch(cells[at]):
        return
    for left, right in itertools.pairwise(cells[: last + 2]):
        if _HALVES.fullmatch(f"{left},{right}") and not _YEAR.fullmatch(right):
            raise FacadeError(
                f"a comma may have cut a number such as {left},{right} in two, since the column "
                f"{keys[at]!r} holds {cells[at]}; write {left}.{right}, or else remove that column"
            )


def _endings(name: str) -> list[str]:
    """The path, and then ever shorter endings of it."""
    # Our own table puts an apostrophe before a name that would be taken for a formula.
    name = re.sub(r"(^|(?<=[;\t\r\n]))'", "", name)
    key = unicodedata.normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./")
    parts = key.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]
