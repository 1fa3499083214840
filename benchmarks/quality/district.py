"""How well a district survey measures rendered towns whose walls are CMP's photos.

    python -m benchmarks.quality.district SETS [--labels] [--towns 3] [--part train]

A wall counts if a camera within 30 m has at least half its length in its line of sight, at up to
75 degrees. It goes to the right building if it is given a ratio, and if most of the wall pixels in
its views are that building's. A wall without a ratio counts as a ratio of 0, and one without a
height as 100% off.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.tables import by_column
from benchmarks.quality.photos import sets_parser
from benchmarks.quality.towns import TrueWall, cmp_fronts, district_of, true_walls
from facade_jax.city.district import UNSEEN, WallMeasures
from facade_jax.city.frontal import WallView
from facade_jax.city.joining import joined
from facade_jax.city.looking import Streets
from facade_jax.city.rendered import RenderedDistrict
from facade_jax.city.sightings import Sighting
from facade_jax.data.synthesis import CLASSES
from facade_jax.data.synthesis.street_view import StreetView
from facade_jax.imaging.metadata import Metadata
from facade_jax.imaging.photo import Photo
from facade_jax.inference.parse import Parse
from facade_jax.progress import tracked

BEHIND_TREES = 0.15
"""The share of a wall that trees must hide in its one best view."""
type Parser = Callable[[np.ndarray], Parse]


class Seen(NamedTuple):
    sighting: Sighting
    is_best: bool
    """Whether a survey with one view of each wall would take this one."""
    own_pixels: int
    wall_pixels: int
    hidden_share: float


class Scored(NamedTuple):
    true: TrueWall
    one: WallMeasures
    three: WallMeasures
    is_right: bool
    hidden_share: float


def true_parse(view: WallView, truth: StreetView) -> Parse:
    """The labels of all that the camera sees, and so of nothing behind a tree."""
    labels = view.resampling.of_mask(truth.labels, 0)
    labels[view.resampling.of_mask(truth.hidden, 0) > 0] = len(CLASSES)
    return Parse.of_mask(Photo(view.picture), labels, (*CLASSES, "tree"))


def survey(district: RenderedDistrict, parser: Parser | None) -> tuple[list[Scored], list[float]]:
    """The walls that count, and the metres by which each corrected pose is off."""
    streets, size = Streets(district.footprints), district.projection.size
    placed = [streets.place(pose, size, Metadata()) for pose in district.poses]
    ones, threes = (streets.assign(placed, views) for views in (1, 3))
    walls, seen, misses = true_walls(district, streets), defaultdict(list), []
    for number, pose in enumerate(tracked("surveying", district.poses)):
        truth = district.view(number)
        shot = streets.locate(Photo(truth.photo), pose)
        misses.append(math.dist(shot.fix.station.place, district.true_station(number).place))

        def parse(view: WallView, truth: StreetView = truth) -> Parse:
            return parser(view.picture) if parser else true_parse(view, truth)

        chosen = [x for x in threes[number] if x in walls]
        for view, _, sighting in streets.looks(shot, chosen, parse):
            alongs = view.extent.alongs(len(view.is_clear))
            is_used = view.is_clear & (alongs > 0) & (alongs < walls[view.wall].length)
            sides, hidden = (view.resampling.of_mask(x, 0)[:, is_used] for x in truth[3:1:-1])
            is_own = (sides > 0) & ((sides - 1) // 4 == walls[view.wall].house)
            counts = is_own.sum(), (sides > 0).sum(), hidden[is_own].sum() / max(1, is_own.sum())
            seen[view.wall].append(Seen(sighting, view.wall in ones[number], *counts))
    return [_scored(true, seen[wall]) for wall, true in walls.items()], misses


def _scored(true: TrueWall, seen: list[Seen]) -> Scored:
    best = [x for x in seen if x.is_best]
    one, three = (
        joined([x.sighting for x in own], true.length) if own else UNSEEN for own in (best, seen)
    )
    is_own = sum(x.own_pixels for x in seen) > sum(x.wall_pixels for x in seen) / 2
    hidden = float(np.mean([x.hidden_share for x in best] or 0))
    return Scored(true, one, three, is_own and three.window_wall_ratio is not None, hidden)


def figures(walls: list[Scored], misses: list[float]) -> dict[str, str]:
    def ratio_error(own: list[Scored], views: str = "three") -> float:
        errors = [(getattr(x, views).window_wall_ratio or 0) - x.true.ratio for x in own]
        return 100 * float(np.mean(np.abs(errors)))

    fronts = [x for x in walls if x.true.ratio]
    behind = [x for x in fronts if x.hidden_share >= BEHIND_TREES]
    one, three = ratio_error(behind, "one"), ratio_error(behind)
    heights = np.abs([(x.three.height or 0) / x.true.height - 1 for x in walls])
    return {
        "Photos": str(len(misses)),
        "Corrected pose: median error": f"{np.median(misses):.2f} m",
        "Corrected pose: within 0.5 m": f"{np.mean(np.less(misses, 0.5)):.0%}",
        "Walls seen within 30 m; those with windows": f"{len(walls)}; {len(fronts)}",
        "Walls that go to the right building": f"{np.mean([x.is_right for x in walls]):.1%}",
        "Ratio: mean error of all, in points": f"{ratio_error(walls):.2f}",
        "Ratio: of those with windows": f"{ratio_error(fronts):.2f}",
        "Walls behind trees": str(len(behind)),
        "Their ratio: one view; three views": f"{one:.2f}; {three:.2f} ({three / one - 1:+.0%})",
        "Height: median error": f"{np.median(heights):.1%}",
        "Height: within 10%": f"{np.mean(heights <= 0.1):.0%}",
    }


def main() -> None:
    arguments = sets_parser(__doc__)
    add = arguments.add_argument
    add("--model", type=Path, metavar="DIR")
    add("--labels", action="store_true", help="take the true labels for the parses")
    add("--towns", type=int, default=3, help="each has four blocks (default: 3)")
    add("--sides", type=float, nargs=2, default=(45, 75), help="of a block (default: 45 75)")
    add("--part", choices=("train", "test"), default="test", help="of CMP; tune only on train")
    add("--metres", type=float, default=2, help="the poses' error (default: 2)")
    add("--lens", type=float, help="take ordinary photos with this field of view, in degrees")
    args, walls, misses = arguments.parse_args(), [], []
    fronts, parser = (
        cmp_fronts(args.sets, args.part),
        None if args.labels else facade_jax.load(args.model),
    )
    first = 100 * (args.part == "train")
    for seed in range(args.towns):
        district = district_of(fronts, first + seed, args.sides, args.metres, args.lens)
        own_walls, own_misses = survey(district, parser)
        walls, misses = walls + own_walls, misses + own_misses
    title = "True labels" if args.labels else "The model"
    print(by_column({title: {"CMP's facades": str(len(fronts))} | figures(walls, misses)}))


if __name__ == "__main__":
    command.run(main)
