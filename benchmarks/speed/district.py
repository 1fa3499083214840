"""How the matching of a district grows, and what one panorama costs beside its parses.

    python -m benchmarks.speed.district [--footprints 10000 100000]

Each size runs in a new process. The town is a grid of blocks of ten terraced houses, with a
panorama for every ten houses. Times are processor seconds, and memory is the process's peak.
"""

import math
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely

from benchmarks.harness import command
from benchmarks.harness.tables import by_column
from benchmarks.harness.workers import Worker, peak_megabytes
from facade_jax.city.choice import VIEWS
from facade_jax.city.footprints import footprints_of
from facade_jax.city.frontal import WallView
from facade_jax.city.looking import Streets
from facade_jax.city.outlines import Outlines
from facade_jax.city.poses import Pose
from facade_jax.city.rendered import RenderedDistrict
from facade_jax.data.synthesis.district import plan_town, render_front
from facade_jax.imaging.metadata import Metadata
from facade_jax.imaging.photo import open_photo
from facade_jax.imaging.pictures import write_picture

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


def panorama() -> dict[str, str]:
    rng = np.random.default_rng(0)
    district = RenderedDistrict(plan_town(rng, [render_front(rng) for _ in range(16)]), seed=0)
    streets, size, times = Streets(district.footprints), district.projection.size, []
    chosen = streets.assign([streets.place(x, size, Metadata()) for x in district.poses], VIEWS)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(0, len(chosen), 4):
            write_picture(path := Path(folder, "a.jpg"), district.view(number).photo)
            marks = [time.process_time()]
            photo = open_photo(path)
            marks.append(time.process_time())
            shot = streets.locate(photo, district.poses[number])
            marks.append(time.process_time())
            for wall in chosen[number]:
                WallView.of(shot.pyramid, shot.fix, wall)
            times.append(np.diff([*marks, time.process_time()]))
    steps = zip(
        ("Decoding", "Correcting its pose", "Rendering its views"), np.median(times, 0), strict=True
    )
    views = f"{np.mean(list(map(len, chosen))):.1f}"
    return {name: f"{seconds:.2f} s" for name, seconds in steps} | {"Views to parse": views}


def main() -> None:
    arguments = command.argument_parser(__doc__)
    arguments.add_argument("--footprints", type=int, nargs="+", default=[10_000, 100_000])
    columns = {}
    for count in arguments.parse_args().footprints:
        with Worker() as worker:
            columns[f"{count:,} footprints"] = worker.call(f"{__spec__.name}:matching", count)
    print(by_column(columns), by_column({"A 4096x2048 panorama": panorama()}), sep="\n\n")


if __name__ == "__main__":
    command.run(main)
