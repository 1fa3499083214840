"""Our own time for MAE steps, inference and evaluation, at several batches and sizes.

Time per megapixel should stay level along each series, so a row that stands out is a gap. Rows on
the tiny model show the work around the network. Photos are square, and are parsed at full size in
256 px tiles without LAFR, whose time on the labels of random weights would mean nothing.
"""

import functools
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from benchmarks.harness import command, tables, timing
from benchmarks.harness.random_models import SMALL, TINY, random_model, rendered_batch
from benchmarks.peers import ours
from facade_jax import MULTI_SCALE, Parser, Passes
from facade_jax.data.datasets import Dataset
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.evaluation.protocol import evaluate_parser
from facade_jax.progress import say

SIZES, BATCHES, TILE = (256, 512, 1024, 2048), (1, 8), 256
MODELS = SMALL | {"tiny": TINY}
MAE = {"architecture": "mae", "encoder": "vit_small", "decoder_width": 256, "decoder_depth": 2}
MAE_STEPS = [(256, 1), (256, 8), (512, 1), (512, 8), (1024, 1)]
"""Sizes and batches. It attends over the whole crop, which at 2,048 px takes 1 GB a head."""
SCALES_AND_FLIP = Passes(MULTI_SCALE.scales, flip=True)
"""At the default stride: the paper's third of a tile is five times the work."""


class Point(NamedTuple):
    series: str
    size: int
    batch: int
    make: Callable[[int, int], timing.Run]

    @property
    def name(self) -> str:
        return f"{self.series}_{self.size}_b{self.batch}"


def points(precision: str) -> Iterator[Point]:
    example = functools.cache(lambda size: render_facade(0, (size, size)))
    saved = functools.cache(lambda name: random_model(MODELS[name], TILE, (TILE, max(SIZES))))

    @functools.cache
    def parser(model: str, passes: Passes | None = None) -> Parser:
        return Parser(saved(model), precision=precision, passes=passes, refine="none")

    def mae_step(size: int, batch: int) -> timing.Run:
        return ours.train_step(random_model(MAE, size), rendered_batch(batch, size), precision).run

    def network(model: str, size: int, batch: int) -> timing.Run:
        return ours.inference(saved(model), rendered_batch(batch, size).photos, precision).run

    def parse(model: str, passes: Passes | None, size: int, _: int) -> timing.Run:
        return partial(parser(model, passes), example(size).photo)

    def evaluate(size: int, batch: int) -> timing.Run:
        stems, photo = tuple(map(str, range(batch))), example(size)
        dataset = Dataset("rendered", CLASSES, stems, lambda _: photo)
        return partial(evaluate_parser, parser("tiny"), dataset)

    for size, batch in MAE_STEPS:
        yield Point("mae_step", size, batch, mae_step)
    for model in SMALL:
        for batch in BATCHES:
            yield Point(f"network_{model}", TILE, batch, partial(network, model))
    for model in MODELS:
        for size in SIZES:
            yield Point(f"single_scale_{model}", size, 1, partial(parse, model, None))
    for model in MODELS:
        # With a real network, the two largest would take minutes.
        for size in SIZES if model == "tiny" else SIZES[:2]:
            yield Point(f"multi_scale_{model}", size, 1, partial(parse, model, SCALES_AND_FLIP))
    for batch in BATCHES:
        for size in SIZES:
            yield Point("evaluate_tiny", size, batch, evaluate)


def measure(point: Point, rounds: int) -> timing.Row:
    """Only a round that compiles is thrown away, since the largest points are slow."""
    run, events, times = point.make(point.size, point.batch), ours.compilations(), []
    while len(times) < rounds:
        before, ms = events["programs"], timing.time_round(run)
        if events["programs"] == before:
            times.append(ms)
    ms, megapixels = statistics.median(times), point.batch * point.size**2 / 1e6
    say(f"{point.name}: {ms:.0f} ms")
    return timing.Row(case=point.name, ms=ms, peers={}, figures={"ms a megapixel": ms / megapixels})


def main() -> None:
    parser = command.timing_parser(__doc__, [point.name for point in points("auto")], rounds=1)
    command.add_precision(parser)
    args = parser.parse_args()
    chosen = [point for point in points(args.precision) if point.name in args.case]
    if not args.rounds:  # Only compile. Larger photos need no further programs.
        for point in chosen:
            if point.series == "mae_step" or point.size == TILE:
                point.make(point.size, point.batch)()
        chosen = []
    tables.report([measure(point, args.rounds) for point in chosen], args.json)


if __name__ == "__main__":
    command.run(main)
