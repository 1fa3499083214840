"""Numbers that the user gives for each photo: once for all of them, or in a CSV file."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from facade_jax.building.dimensions import checked_length, checked_points, point_columns
from facade_jax.city.poses import Pose
from facade_jax.errors import FacadeError, naming
from facade_jax.imaging.results import WHOLE_PHOTO, results_among
from facade_jax.jobs.runner.names import titles
from facade_jax.jobs.runner.photo_table import read_facade_table, read_photo_table
from facade_jax.jobs.runner.pose_table import read_pose_table
from facade_jax.jobs.runner.run import Run

Length = float | Path | str | None
Points = Sequence[float] | Path | str | None
ByPhoto = Mapping[Path, tuple[float, ...]]


def lengths(
    given: Length, name: str, run: Run, any_extension: bool = False, facade: int = 1
) -> dict[Path, float]:
    """Those of one facade. `name` is the column's, in a file."""
    found = lengths_by_facade(given, name, run, any_extension).items()
    return {x: own[at] for x, own in found for at in (WHOLE_PHOTO, facade) if at in own}


def lengths_by_facade(
    given: Length, name: str, run: Run, any_extension: bool = False
) -> dict[Path, dict[int, float]]:
    if not isinstance(given, Path | str):
        metres = checked_length(name, given)
        return {} if metres is None else {x: {WHOLE_PHOTO: metres} for x in run.entries}
    found = _table(read_facade_table, given, name, run, any_extension)
    for photo, own in found.items():
        with naming(photo):
            for length in own.values():
                checked_length(name, length)
    return found


def points(given: Points, count: int, what: str, run: Run, any_extension: bool = False) -> ByPhoto:
    """x and y of `count` points. `what` they are is for the messages."""
    if isinstance(given, Path | str):
        return _table(read_photo_table, given, point_columns(count), run, any_extension)
    if (numbers := checked_points(what, given, count)) is None:
        return {}
    if len(run.entries) > 1:
        raise FacadeError(f"one set of {what} fits one photo; for several, give a CSV file")
    return dict.fromkeys(run.entries, numbers)


def poses(file: Path | str, run: Run) -> dict[Path, Pose]:
    known = _of_earlier_runs(run) | {x: entry.within for x, entry in run.entries.items()}
    return read_pose_table(Path(file).expanduser(), titles(known))


def _of_earlier_runs(run: Run) -> dict[Path, str]:
    """A line for a namesake from an earlier run is that photo's, and not this one's."""
    own = {entry.id for entry in run.entries.values()}
    return {run.record.place(x): x.within for x in run.current() if x.id not in own}


def _table[Columns, Value](
    read: Callable[[Path, Columns, Mapping[Path, str], bool], dict[Path, Value]],
    file: Path | str,
    columns: Columns,
    run: Run,
    any_extension: bool,
) -> dict[Path, Value]:
    """A mask or a layout of ours goes by the name of the photo that it was made from."""
    results = results_among(run.entries) if any_extension else {}
    made = {x: found for x, found in results.items() if found.photo and found.kind != "painted"}
    photos = {x: (x in made and made[x].photo) or x for x in run.entries}
    within = {photos[x]: made[x].within if x in made else e.within for x, e in run.entries.items()}
    known = within if any_extension else _of_earlier_runs(run) | within
    table = read(Path(file).expanduser(), columns, titles(known), any_extension)
    return {x: table[photo] for x, photo in photos.items() if photo in table}
