"""What `inpaint` and `reconstruct` take beyond the parse, file to file in a warm process."""

import dataclasses
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from statistics import median

from PIL import Image

import facade_jax
from benchmarks.harness.timing import Row
from facade_jax import Building, Parse, Pipeline
from facade_jax.building.dimensions import Dimensions
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging.image_files import write_image
from facade_jax.imaging.masks.files import write_hidden
from facade_jax.imaging.photo import open_photo
from facade_jax.imaging.pictures import write_picture
from facade_jax.pipeline.building import FORMATS, building_of

SIZES = {"1_megapixel": (1000, 1000), "12_megapixels": (3000, 4000)}
PHOTOS, HEIGHT = 7, 18

type Step = Callable[[Pipeline, Parse, Path], None]


def inpaint(scratch: Path, _: Namespace) -> list[Row]:
    return [_row("inpaint", size, scratch, _inpaint) for size in SIZES]


def reconstruct(scratch: Path, _: Namespace) -> list[Row]:
    rows = [_row("reconstruct", size, scratch, _reconstruct_with_trees) for size in SIZES]
    return [*rows, _row("inpaint_and_reconstruct", "1_megapixel", scratch, _reconstruct)]


def _inpaint(pipeline: Pipeline, parse: Parse, out: Path) -> None:
    painted, hole = pipeline.inpaint_with_hole(parse)
    write_hidden(out / "hole.png", hole)
    write_image(out / "painted.png", Image.fromarray(painted), compress_level=1)


def _reconstruct(pipeline: Pipeline, parse: Parse, out: Path) -> None:
    _save(pipeline.reconstruct(parse, height=HEIGHT), out)


def _reconstruct_with_trees(pipeline: Pipeline, parse: Parse, out: Path) -> None:
    layout, seen = pipeline.measure(parse).layout, ((parse.photo.pixels, parse.occlusion), parse)
    _save(building_of("model", layout, layout.facades[0], Dimensions.checked(HEIGHT), seen), out)


def _save(building: Building, out: Path) -> None:
    for ending in FORMATS:
        building.save(out / f"model{ending}")


def _row(task: str, size: str, scratch: Path, step: Step) -> Row:
    """Over rendered facades with at least a tenth behind trees. The first only warms up."""
    pipeline, times, seed = facade_jax.load(), [], 3000
    while len(times) <= PHOTOS:
        seed += 1
        if render_facade(seed, (128, 128)).occlusion.mean() < 0.1:
            continue
        photo = scratch / f"{size}_{seed}.jpg"
        if not photo.exists():
            write_picture(photo, render_facade(seed, SIZES[size]).photo)
        parse, start = pipeline(photo), time.perf_counter()
        # Decoded again, so that the time runs from the photo's file.
        step(pipeline, dataclasses.replace(parse, photo=open_photo(photo)), scratch / task)
        times.append(1000 * (time.perf_counter() - start))
    figures = {"ms for the slowest": max(times[1:])}
    return Row(case=f"{task}_{size}", ms=median(times[1:]), peers={}, figures=figures)
