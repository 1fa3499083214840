"""The default model's commands: `survey` by stage, and `predict` on a 12-megapixel photo."""

import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import facade_jax
from benchmarks.harness import cameras
from benchmarks.harness.timing import Row
from benchmarks.harness.workers import peak_megabytes
from facade_jax import profiling
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging.pictures import write_picture

LARGE, LARGE_SEEDS = (3000, 4000), range(2000, 2006)
SIZES = [(600, 800)] * 3 + [(1200, 1600)] * 3 + [(2000, 1500)] * 3 + [LARGE]
SCENES, COUNT = 20, 200


class _Stopwatch:
    """Stands in for a trace, and adds up the processor time of each stage's own thread."""

    running = True

    def __init__(self) -> None:
        self.profiler, self.seconds, self.memory = self, Counter[str](), list[float]()

    def stop_soon(self) -> None:
        pass

    @contextmanager
    def TraceAnnotation(self, name: str) -> Iterator[None]:
        start = time.thread_time()
        yield
        self.seconds[name] += time.thread_time() - start
        if name == "export":
            self.memory.append(peak_megabytes())


def survey_200(scratch: Path, _: Namespace) -> list[Row]:
    """Rendered facades from random cameras. XLA's threads take the time that no stage claims."""
    folder, rng = scratch / "survey", np.random.default_rng(0)
    (folder / "photos").mkdir(parents=True)
    for scene in range(SCENES):
        size, front = SIZES[scene % len(SIZES)], render_facade(2000 + scene, (1100, 1000)).photo
        matrix = cameras.camera_matrix(
            front.shape, rng.uniform(-35, 35), rng.uniform(0, 20), 28, size
        )
        first = folder / "photos" / f"{scene:03}.jpg"
        cameras.save_with_lens(first, cameras.seen_through(matrix, front, size), 28)
        for index in range(scene + SCENES, COUNT, SCENES):
            first.with_stem(f"{index:03}").hardlink_to(first)
    facade_jax.survey(folder / "photos" / "000.jpg", folder / "warm")

    watch: Any = _Stopwatch()
    profiling._trace, start, used = watch, time.perf_counter(), time.process_time()
    facade_jax.survey(folder / "photos", folder / "results")
    seconds, used = time.perf_counter() - start, time.process_time() - used
    del watch.seconds["model"]
    figures = {f"% {name}": 100 * own / used for name, own in watch.seconds.most_common()}
    figures |= {
        "% in all outside the model": sum(figures.values()),
        f"MB at the peak after {COUNT // 4} photos": watch.memory[COUNT // 4 - 1],
        "MB at the end": peak_megabytes(),
    }
    return [Row(case="survey_200", ms=1000 * seconds / COUNT, peers={}, figures=figures)]


def predict_12_megapixels(scratch: Path, args: Namespace) -> list[Row]:
    """File to file in a warm process, over five rendered facades, with and without trees."""
    pipeline, loaded, loading = facade_jax.load(), [], []
    for seed in LARGE_SEEDS:
        photo = scratch / f"large_{seed}.jpg"
        write_picture(photo, render_facade(seed, LARGE).photo)
        start = time.perf_counter()
        facade_jax.predict(photo, scratch / "loaded", pipeline)
        loaded.append(1000 * ((middle := time.perf_counter()) - start))
        facade_jax.predict(photo, scratch / "loading", facade_jax.load())
        loading.append(1000 * (time.perf_counter() - middle))
    figures = {
        "ms for the slowest": max(loaded[1:]),
        "ms with loading the model": median(loading[1:]),
    }
    return [Row(case="predict_12_megapixels", ms=median(loaded[1:]), peers={}, figures=figures)]
