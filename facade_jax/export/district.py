"""All the files of a surveyed district."""

from collections.abc import Callable
from pathlib import Path

from facade_jax.city.district import BUILDING_COLUMNS, WALL_COLUMNS, District
from facade_jax.export.geopackage import write_geopackage
from facade_jax.export.tables import write_csv

FILES = (
    *("walls.csv", "buildings.csv", "buildings.gpkg"),
    *("cea_envelope.csv", "district.hbjson", "district.city.json"),
)


def write_district(place: Callable[[str], Path], district: District) -> None:
    """`place` gives the path for a name of `FILES`, and is asked only for those to be written."""
    write_csv(place("walls.csv"), district.wall_rows(), WALL_COLUMNS)
    write_csv(place("buildings.csv"), district.building_rows(), BUILDING_COLUMNS)
    write_geopackage(place("buildings.gpkg"), district)
