"""Numbers that the user gives for each photo: once for all of them, or in a CSV file."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from facade_jax.data.photo_table import read_photo_table
from facade_jax.data.results import results_among
from facade_jax.errors import FacadeError
from facade_jax.jobs.runner.names import titles
from facade_jax.jobs.runner.run import Run

Length = float | Path | str | None
Points = Sequence[float] | Path | str | None
ByPhoto = Mapping[Path, tuple[float, ...]]

LIMITS = {
    "height": (1, 1000),
    "floor_height": (1, 20),
    "depth": (1, 1000),
    "elevation": (-500, 9000),
}
"""In metres."""


def lengths(given: Length, name: str, run: Run, any_extension: bool = False) -> dict[Path, float]:
    """`name` is the column's, in a file."""
    if isinstance(given, Path | str):
        found = {photo: x for photo, (x,) in _table(given, [name], run, any_extension).items()}
    else:
        found = {} if given is None else dict.fromkeys(run.entries, float(given))
    for photo, length in found.items():
        if not LIMITS[name][0] <= length <= LIMITS[name][1]:
            what, limits = name.replace("_", " "), "{} to {}".format(*LIMITS[name])
            raise FacadeError(f"{photo}: its {what} is {length:g}, but must be {limits} metres")
    return found


def points(given: Points, count: int, what: str, run: Run, any_extension: bool = False) -> ByPhoto:
    """x and y of `count` points. `what` they are is for the messages."""
    columns = [f"{axis}{number}" for number in range(1, count + 1) for axis in "xy"]
    if isinstance(given, Path | str):
        return _table(given, columns, run, any_extension)
    if given is None:
        return {}
    numbers = tuple(np.ravel(given).astype(float).tolist())
    if len(numbers) != len(columns) or not all(map(math.isfinite, numbers)):
        raise FacadeError(f"the {what} are {len(columns)} numbers: {','.join(columns)}")
    if len(run.entries) > 1:
        raise FacadeError(f"one set of {what} fits one photo; for several, give a CSV file")
    return dict.fromkeys(run.entries, numbers)


def _table(file: Path | str, columns: Sequence[str], run: Run, any_extension: bool) -> ByPhoto:
    """A mask or a layout of ours goes by the name of the photo that it was made from."""
    results = results_among(run.entries) if any_extension else {}
    made = {x: found for x, found in results.items() if found.photo and found.kind != "painted"}
    folder = run.record.folder.resolve()
    photos = {x: (x in made and made[x].photo) or x for x in run.entries}
    within = {photos[x]: made[x].within if x in made else e.within for x, e in run.entries.items()}
    # A line for a namesake from an earlier run is that photo's, and not this one's.
    own = {entry.id for entry in run.entries.values()}
    others = {x.photo_from(folder): x.within for x in run.current() if x.id not in own}
    known = (others if not any_extension else {}) | within
    table = read_photo_table(Path(file).expanduser(), columns, titles(known), any_extension)
    return {x: table[photo] for x, photo in photos.items() if photo in table}
