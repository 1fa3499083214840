"""How well `survey` measures ordinary houses and blocks: ratios, storeys, intervals and metres.

    python -m benchmarks.quality.measures SETS [--model DIR | --labels]

With `--labels` the true labels stand in for a model, which leaves only the faults of the rules.
benchmarks/records/quality.md gives each row's method.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.tables import by_column
from benchmarks.quality.photos import sets_parser
from benchmarks.quality.true_walls import TrueWall, drawn_walls, etrims_walls, rendered_walls
from facade_jax import Scene
from facade_jax.facade.measures import Row
from facade_jax.pipeline.scene import scene_of

RENDERED = range(1000, 1020)
LARGE = 5
"""In points."""
FITS = 0.85


class Outcome(NamedTuple):
    row: Row
    """Empty if the wall was not found."""
    ratio: float
    storeys: int
    size: tuple[float, float] | None
    fit: tuple[float, float]


def outcomes(walls: Iterable[TrueWall], measure: Callable[[TrueWall], Scene]) -> list[Outcome]:
    found = []
    for wall in walls:
        scene, row, fit = measure(wall), {}, (0.0, 0.0)
        if (at := wall.place_in(scene.layout)) is not None:
            row, fit = scene.rows()[at], wall.fit_of(scene.layout.facades[at])
        found.append(Outcome(row, wall.ratio, wall.storeys or 0, wall.size, fit))
    return found


def scores(own: Sequence[Outcome]) -> dict[str, str]:
    """A wall that was not found has a ratio of 0, no storeys and a flag."""

    def column(name: str) -> np.ndarray:
        return np.array([x.row.get(name) for x in own], float)

    def share(holds: np.ndarray) -> str:
        return f"{holds.mean():.0%}" if len(holds) else ""

    true, (whole, alone) = np.array([x.ratio for x in own]), np.transpose([x.fit for x in own])
    errors = 100 * (np.nan_to_num(column("window_wall_ratio")) - true)
    misses = abs(np.nan_to_num(column("storeys")) - [x.storeys for x in own])
    low, high = column("ratio_low"), column("ratio_high")
    is_given, is_flagged = ~np.isnan(low), np.array([bool(x.row.get("flags", 1)) for x in own])
    return {
        "Photos": str(len(own)),
        "Ratio: mean error, in points": f"{abs(errors).mean():.2f}",
        "Ratio: bias": f"{errors.mean():+.2f}",
        f"Ratio: within {LARGE} points": share(abs(errors) <= LARGE),
        "Storeys: exact": share(misses == 0),
        "Storeys: within one": share(misses <= 1),
        "The wall is found whole": share(whole >= FITS),
        "And without a neighbour": share((whole >= FITS) & (alone >= FITS)),
        "The interval holds the truth": share(((low <= true) & (true <= high))[is_given]),
        "Its median width": f"{100 * np.nanmedian(high - low):.1f}" if is_given.any() else "",
        "Rows flagged": share(is_flagged),
        f"Errors over {LARGE} points that are flagged": share(is_flagged[abs(errors) > LARGE]),
    } | metres([x for x in own if x.size])


def metres(own: Sequence[Outcome]) -> dict[str, str]:
    """Of the estimates, with no height given."""

    def errors(name: str, true: Callable[..., float]) -> str:
        shares = np.array([(x.row.get(f"estimated_{name}") or 0) / true(*x.size) - 1 for x in own])
        return f"{abs(shares).mean():.0%}; {shares.mean():+.0%}" if own else ""

    return {
        "Estimated height: mean error; bias": errors("height_m", lambda height, _: height),
        "Estimated wall area: mean error; bias": errors("wall_area_m2", np.multiply),
    }


def main() -> None:
    arguments = sets_parser(__doc__)
    source = arguments.add_mutually_exclusive_group()
    source.add_argument("--model", type=Path, metavar="DIR")
    source.add_argument("--labels", action="store_true")
    args = arguments.parse_args()
    pipeline = None if args.labels else facade_jax.load(args.model)

    def measure(wall: TrueWall) -> Scene:
        return pipeline.measure(wall.photo) if pipeline else scene_of(wall.true_parse())

    etrims, houses = (outcomes(x(args.sets), measure) for x in (etrims_walls, drawn_walls))
    rendered = outcomes(rendered_walls(RENDERED), measure)
    columns = {"eTRIMS": etrims, "Houses": houses, "Both": etrims + houses, "Rendered": rendered}
    print(by_column({name: scores(own) for name, own in columns.items()}))


if __name__ == "__main__":
    command.run(main)
