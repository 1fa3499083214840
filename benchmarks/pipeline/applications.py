"""What `inpaint` and `reconstruct` take beyond the parse, file to file in a warm process."""

import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

from timing import Row

import facade_jax
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.pictures import write_picture
from facade_jax.inference.parser import Parser
from facade_jax.inpainting.inpainter import Inpainted

SIZES = {"1_megapixel": (1000, 1000), "12_megapixels": (3000, 4000)}
PHOTOS = 7


def inpaint(scratch: Path, _: Namespace) -> list[Row]:
    return [_row("inpaint", name, scratch, facade_jax.inpaint) for name in SIZES]


def reconstruct(scratch: Path, _: Namespace) -> list[Row]:
    """The first row leaves the inpainting out."""

    def run(photo: Path, out: Path) -> Any:
        return facade_jax.reconstruct(photo, out, height=18)

    with mock.patch.object(facade_jax.Painter, "__call__", lambda _, x, *a, **k: Inpainted(x, x)):
        rows = [_row("reconstruct", name, scratch, run) for name in SIZES]
    return [*rows, _row("inpaint_and_reconstruct", "1_megapixel", scratch, run)]


def _row(task: str, size: str, scratch: Path, run: Callable[[Path, Path], Any]) -> Row:
    """Over rendered facades with at least a tenth behind trees. The models are loaded before."""
    parser, painter, times, seed = facade_jax.load(), facade_jax.Painter(), [], 3000
    while len(times) <= PHOTOS:
        seed += 1
        if render_facade(seed, (128, 128)).occlusion.mean() < 0.1:
            continue
        photo = scratch / f"{size}_{seed}.jpg"
        if not photo.exists():
            write_picture(photo, render_facade(seed, SIZES[size]).photo)
        parse = parser(read_photo(photo))
        with (
            mock.patch.object(Parser, "__call__", return_value=parse),
            mock.patch("facade_jax.inference.parser.load", return_value=parser),
            mock.patch("facade_jax.inpainting.inpainter.Painter", return_value=painter),
        ):
            start = time.perf_counter()
            (_,) = run(photo, scratch / task).done
            times.append(1000 * (time.perf_counter() - start))
    figures = {"ms for the slowest": max(times[1:])}
    return Row(case=f"{task}_{size}", ms=median(times[1:]), peers={}, figures=figures)
