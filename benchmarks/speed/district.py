"""How the matching of a district grows, and what one panorama costs.

    python -m benchmarks.speed.district [--footprints 10000 100000] [--model DIR]

Each size runs in a new process. The town is a grid of blocks of ten terraced houses, with a
panorama for every ten houses. Times are processor seconds, and memory is the process's peak.

The panoramas are those of `survey --example`, from files to files. They are surveyed twice, and the
second time the network's answers are replayed, which leaves the time of everything else.
"""

import hashlib
import math
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.tables import by_column
from benchmarks.harness.workers import Worker, peak_megabytes
from facade_jax.city.choice import VIEWS
from facade_jax.city.footprints import footprints_of
from facade_jax.city.looking import Streets
from facade_jax.city.outlines import Outlines
from facade_jax.city.poses import Pose
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging.metadata import Metadata
from facade_jax.jobs import example

HOUSE, BLOCK, ORIGIN = np.array([12, 15]), np.array([78, 48]), np.array([500_000, 5_000_000])
"""In metres. A block is five houses by two, with a street of 18 m on each side."""


def matching(count: int) -> dict[str, str]:
    rng, houses = np.random.default_rng(0), np.arange(count)
    blocks = np.c_[np.divmod(houses // 10, math.isqrt(count // 10))] * BLOCK + ORIGIN
    corners = blocks + np.c_[houses % 5, houses % 10 // 5] * HOUSE
    shapes = shapely.box(*corners.T, *(corners + HOUSE).T)
    # They stand close together in a part of the town, so that walls have views to choose from.
    stops = (
        blocks[: count // 2 : 5]
        + np.c_[rng.uniform(0, BLOCK[0], count // 10), np.full(count // 10, -9)]
    )
    start = time.process_time()
    footprints = footprints_of(Outlines(list(map(str, houses)), shapes, "EPSG:32632"))
    cut = time.process_time()
    places = footprints.frame.positions(footprints.placement.to_frame(rng.normal(stops, 2)))
    streets = Streets(footprints)
    placed = [streets.place(Pose(*x, 90), (2048, 4096), Metadata()) for x in np.c_[places].tolist()]
    chosen = streets.assign(placed, VIEWS)
    return {
        "Poses": f"{len(placed):,}",
        "Walls; those in sight": f"{len(footprints.walls):,}; {len(set().union(*chosen)):,}",
        "Cutting into walls": f"{cut - start:.1f} s",
        "Matching and choosing views": f"{time.process_time() - cut:.1f} s",
        "Memory": f"{peak_megabytes():,.0f} MB",
    }


def panorama(model: Path | None) -> dict[str, str]:
    pipeline, answers, seconds = facade_jax.load(model), dict[bytes, np.ndarray](), []
    pipeline(render_facade(0).photo)  # Compiles.
    predict = pipeline.parser.predict

    def replaying(photo: np.ndarray) -> np.ndarray:
        if (key := hashlib.sha1(photo.tobytes()).digest()) not in answers:
            answers[key] = predict(photo)
        return answers[key]

    vars(pipeline.parser)["predict"] = replaying
    with tempfile.TemporaryDirectory() as scratch:
        folder = example.write_street(scratch)
        given = {"footprints": folder / example.FOOTPRINTS, "poses": folder / example.POSES}
        for out in (folder / "first", folder / "replayed"):
            start = time.process_time()
            done = facade_jax.survey(folder / example.PANORAMAS, out, pipeline, **given).done
            seconds.append((time.process_time() - start) / len(done))
    return {
        "Views that are parsed": f"{len(answers) / len(done):.1f}",
        "The network": f"{seconds[0] - seconds[1]:.2f} s",
        "Everything else": f"{seconds[1]:.2f} s",
    }


def main() -> None:
    add = (arguments := command.argument_parser(__doc__)).add_argument
    add("--footprints", type=int, nargs="*", default=[10_000, 100_000])
    add("--model", type=Path, metavar="DIR")
    args, columns = arguments.parse_args(), {}
    for count in args.footprints:
        with Worker() as worker:
            columns[f"{count:,} footprints"] = worker.call(f"{__spec__.name}:matching", count)
    if columns:
        print(by_column(columns), end="\n\n", flush=True)
    print(by_column({"A 4096x2048 panorama": panorama(args.model)}))


if __name__ == "__main__":
    command.run(main)
