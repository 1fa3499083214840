"""A district's ratios in the columns of City Energy Analyst's `envelope.csv`."""

from collections.abc import Iterator
from pathlib import Path

from facade_jax.city.district import COMPASS_COLUMNS, District
from facade_jax.export.tables import write_csv
from facade_jax.facade.measures import Row


def write_cea(path: Path, district: District) -> None:
    write_csv(path, _rows(district), ("name", *COMPASS_COLUMNS, "assumed"))


def _rows(district: District) -> Iterator[Row]:
    """It takes no blanks, so a direction that was not measured gets its building's ratio."""
    for row in map(district.building_row, district.surveyed):
        if (whole := row["window_wall_ratio"]) is not None:
            blank = [column for column in COMPASS_COLUMNS if row[column] is None]
            assumed = " ".join(column.removeprefix("wwr_") for column in blank)
            yield (
                row | dict.fromkeys(blank, whole) | {"name": row["building_id"], "assumed": assumed}
            )
