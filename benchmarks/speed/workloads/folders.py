"""`predict` on folders of photos of mixed sizes, with a tiny model."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import jax
import numpy as np

from benchmarks.harness.random_models import TINY, random_model
from benchmarks.harness.timing import Row
from benchmarks.harness.workers import peak_megabytes
from benchmarks.peers import ours
from facade_jax import predict
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging.pictures import write_picture
from facade_jax.imaging.scaling import resize

SIDES, SCENES = (128, 480), 16


def predict_folder(count: int, scratch: Path, _: Namespace) -> list[Row]:
    """The time is a photo's, between the first mask and the last. Nothing is compiled yet."""
    folder = scratch / f"predict_{count}"
    scenes, rng = [render_facade(seed).photo for seed in range(SCENES)], np.random.default_rng(0)
    for index in range(count):
        size = tuple(rng.integers(*SIDES, 2).tolist())
        write_picture(folder / "photos" / f"{index:04}.jpg", resize(scenes[index % SCENES], size))
    random_model(TINY, 128, (128, 256)).write(folder / "model")

    jax.config.update("jax_compilation_cache_dir", str(folder / "compiled"))
    events = ours.compilations()
    outcome = predict(folder / "photos", folder / "results", folder / "model")
    if outcome.failed:
        raise RuntimeError(f"{len(outcome.failed)} photos failed")
    written = [mask.stat().st_mtime for mask in outcome.done.values()]
    seconds = (max(written) - min(written)) / (count - 1)
    figures = {
        "photos a second": 1 / seconds,
        "programs compiled": events["programs"],
        "MB at the peak": peak_megabytes(),
    }
    return [Row(case=f"predict_{count}", ms=1000 * seconds, peers={}, figures=figures)]


predict_200, predict_2000 = partial(predict_folder, 200), partial(predict_folder, 2000)
