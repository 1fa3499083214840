"""Numbers that the user gives for each photo: once for all of them, or in a CSV file."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from facade_jax.data.photo_table import read_photo_table
from facade_jax.errors import FacadeError
from facade_jax.jobs.runner.jobs import Jobs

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


def lengths(given: Length, name: str, jobs: Jobs, any_extension: bool = False) -> dict[Path, float]:
    """`name` is the column's, in a file."""
    if isinstance(given, Path | str):
        table = read_photo_table(Path(given).expanduser(), [name], jobs.titles, any_extension)
        found = {photo: length for photo, (length,) in table.items()}
    else:
        found = {} if given is None else dict.fromkeys(jobs.names, float(given))
    for photo, length in found.items():
        if not LIMITS[name][0] <= length <= LIMITS[name][1]:
            what, limits = name.replace("_", " "), "{} to {}".format(*LIMITS[name])
            raise FacadeError(f"{photo}: its {what} is {length:g}, but must be {limits} metres")
    return found


def points(
    given: Points, count: int, what: str, jobs: Jobs, any_extension: bool = False
) -> ByPhoto:
    """x and y of `count` points. `what` they are is for the messages."""
    columns = [f"{axis}{number}" for number in range(1, count + 1) for axis in "xy"]
    if isinstance(given, Path | str):
        return read_photo_table(Path(given).expanduser(), columns, jobs.titles, any_extension)
    if given is None:
        return {}
    numbers = tuple(np.ravel(given).astype(float).tolist())
    if len(numbers) != len(columns) or not all(map(math.isfinite, numbers)):
        raise FacadeError(f"the {what} are {len(columns)} numbers: {','.join(columns)}")
    if len(jobs.names) > 1:
        raise FacadeError(f"one set of {what} fits one photo; for several, give a CSV file")
    return dict.fromkeys(jobs.names, numbers)
