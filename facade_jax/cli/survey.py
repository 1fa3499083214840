"""Measure windows, storeys and window-to-wall ratios, of each photo or of a whole district."""

import argparse
from pathlib import Path

import facade_jax
from facade_jax.cli import numbers, options
from facade_jax.errors import FacadeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser, count="*")
    about = "instead of PHOTOS, render a street with its footprints and poses, and survey that"
    parser.add_argument("--example", action="store_true", help=about)
    about = "from the ground to the eaves, or a CSV file: photo, height and any facade"
    parser.add_argument("--height", type=numbers.length, metavar="METRES", help=about)
    options.add_corners(parser)
    add = parser.add_argument_group("a district").add_argument
    about = "the buildings' outlines: GeoPackage, GeoJSON, Shapefile, CityJSON or CityGML"
    add("--footprints", type=Path, metavar="FILE", help=about)
    add("--poses", type=Path, metavar="CSV", help="photo, lat, lon and heading (default: EXIF)")
    add("--id-field", metavar="NAME", help="the field that holds the footprints' ids (default: id)")
    add("--crs", help="the footprints' CRS, if the file names none or a wrong one")
    add("--layer", metavar="NAME", help="the GeoPackage's layer that holds the footprints")
    add("--views", type=int, metavar="N", help="how many views of a wall are parsed (default: 3)")
    options.add_model_run(parser)


def run(args: argparse.Namespace) -> None:
    from facade_jax.jobs import example
    from facade_jax.jobs.district_summaries import DistrictSurvey
    from facade_jax.jobs.summaries import CSV, REPORT

    if bool(args.photos) == args.example or (args.example and (args.footprints or args.poses)):
        raise FacadeError(
            "give either PHOTOS (files or folders), or --example for a rendered street"
        )
    given = options.keywords(args)
    if photos := given.pop("photos"):
        result = facade_jax.survey(photos, **given)
    else:
        result = facade_jax.survey_example(**given)
        print(f"Rendered the photos, the poses and the footprints in {args.out / example.DISTRICT}")
    if isinstance(result, DistrictSurvey):
        walls, buildings = result.district.counts()
        measured = f"{_some(walls, 'wall')} of {_some(buildings, 'building')}"
        print(f"Measured {measured}: see {args.out / 'buildings.csv'} and {args.out / REPORT}")
    elif result.rows is not None:
        count = sum(row["facade"] is not None for row in result.rows)
        print(f"Measured {_some(count, 'facade')}: see {args.out / CSV} and {args.out / REPORT}")
    options.finish(result, args.out)


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
