"""Build 3-D models (GLB, OBJ, CityJSON, CGA) from photos, masks or a survey's layouts.

Each length, and each list of corners, may also be a CSV file with a line for each photo.
"""

import argparse
from pathlib import Path

import facade_jax
from facade_jax.cli import numbers, options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser, "inputs")
    add = parser.add_argument
    metres: dict = {"type": numbers.length, "metavar": "METRES"}
    add("--height", **metres, help="the height from the ground to the eaves")
    add("--floor-height", **metres, help="the height of one floor, in place of --height")
    add("--depth", **metres, help="from the front to the back (default: as seen, or 10)")
    about = "easting and northing of the wall's left foot and of its right, as seen from the street"
    add("--ground", type=numbers.ground, metavar="X1,Y1,X2,Y2", help=about)
    add("--crs", help="the coordinate system of --ground, such as EPSG:25832")
    add("--elevation", **metres, help="the ground's elevation (default: 0)")
    options.add_corners(parser)
    add("--facade", type=int, default=1, metavar="N", help="which facade (default: 1, the largest)")
    about = "the classes of masks that have no classes.json beside them"
    add("--classes", metavar="DATASET_OR_JSON", help=about)
    about = "the photos of the masks or layouts, for textures"
    add("--photos", type=Path, metavar="DIR", help=about)
    options.add_model_run(parser)


def run(args: argparse.Namespace) -> None:
    options.finish(facade_jax.reconstruct(**options.keywords(args)), args.out)
