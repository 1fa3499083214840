"""All the files of a surveyed district."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from facade_jax.city.district import BUILDING_COLUMNS, WALL_COLUMNS, District
from facade_jax.city.lod3.blocks import blocks_of
from facade_jax.export.cea import write_cea
from facade_jax.export.district_cityjson import write_blocks, write_given_model
from facade_jax.export.geopackage import write_geopackage
from facade_jax.export.honeybee import write_honeybee
from facade_jax.export.tables import write_csv
from facade_jax.progress import say

FILES = (
    *("walls.csv", "buildings.csv", "buildings.gpkg"),
    *("cea_envelope.csv", "district.hbjson", "district.city.json"),
)


def write_district(place: Callable[[str], Path], district: District) -> None:
    """`place` gives the path for a name of `FILES`, and is asked only for those to be written."""
    write_csv(place("walls.csv"), district.wall_rows(), WALL_COLUMNS)
    write_csv(place("buildings.csv"), district.building_rows(), BUILDING_COLUMNS)
    write_geopackage(place("buildings.gpkg"), district)
    write_cea(place("cea_envelope.csv"), district)
    blocks = blocks_of(district, district.surveyed)
    if model := district.footprints.model:
        write_given_model(place("district.city.json"), district, model)
    elif blocks:
        write_blocks(place("district.city.json"), district, blocks)
    if blocks and find_spec("honeybee_schema"):
        write_honeybee(place("district.hbjson"), district, blocks)
    elif blocks:
        say("For a Honeybee model too, install facade-jax with its extra `energy`")
