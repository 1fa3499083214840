import dataclasses
import gc
import json
import os
import shutil
import subprocess
import sys
import tracemalloc
import weakref

import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging import photo as photo_module
from tests.facade.streets import building
from tests.test_profiling import traced_names
from tests.tiny import random_variables, saved_model

pytestmark = pytest.mark.slow(on="3.15")

COUNTING_PROGRAMS = """
import json, sys, jax, facade_jax.devices
facade_jax.devices.IMPORTED_AT += 3600  # The source is a fresh copy, but will not change.
events = []
jax.monitoring.register_event_listener(lambda name, **_: events.append(name))
done = facade_jax.predict(*sys.argv[1:]).done
print(json.dumps([len(done), events.count("/jax/compilation_cache/cache_misses")]))
"""


def write_photos(folder, count):
    folder.mkdir()
    photo, rng = Image.fromarray(render_facade(0, (96, 96)).photo), np.random.default_rng(0)
    for index in range(count):
        photo.resize(rng.integers(40, 130, 2).tolist()).save(folder / f"{index}.jpg")
    return folder


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("predict") / "photos", 12)


def masks(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.png")}


def test_mixed_sizes_compile_two_programs_and_a_second_process_none(photos, model_folder, tmp_path):
    # Editing the package while this test runs would rightly make it compile again.
    shutil.copytree(facade_jax.__path__[0], tmp_path / "facade_jax")

    def run(out):
        command = [sys.executable, "-c", COUNTING_PROGRAMS, photos, tmp_path / out, model_folder]
        environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(tmp_path / "cache")}
        environment["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        return json.loads(subprocess.check_output(command, env=environment, cwd=tmp_path))

    assert run("first") == [12, 2]
    assert run("second") == [12, 0]
    assert masks(tmp_path / "first") == masks(tmp_path / "second")


def test_an_accelerators_batches_give_the_same_probabilities(photos, model_folder, monkeypatch):
    single = facade_jax.load(model_folder, precision="float32")
    monkeypatch.setattr("facade_jax.devices.tiles_at_once", lambda: 4)
    batched = facade_jax.load(model_folder, precision="float32")
    for photo in sorted(photos.iterdir())[:3]:
        expected = single(photo).probabilities
        np.testing.assert_allclose(batched(photo).probabilities, expected, atol=1.01 / 255)


def test_a_finished_photo_leaves_no_arrays_behind(model_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("facade_jax.threads.core_count", lambda: 2)
    loaded = facade_jax.load(model_folder, refine="none")
    photos = write_photos(tmp_path / "photos", 60)
    facade_jax.predict(photos / "0.jpg", tmp_path / "first", loaded)  # It imports and compiles.
    tracemalloc.start()
    try:
        assert len(facade_jax.predict(photos, tmp_path / "out", loaded).done) == 60
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    # Their probabilities alone would be 16 MB.
    assert peak < 6e6


def test_a_profile_names_the_stages(photos, model_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("facade_jax.jobs.loading._last", {})  # An earlier test has loaded it.
    facade_jax.predict(photos / "0.jpg", tmp_path / "out", model_folder, profile=tmp_path / "trace")
    assert traced_names(tmp_path / "trace") >= {"load", "decode", "model", "revise", "write"}


def test_a_rerun_keeps_results_until_the_weights_or_a_setting_change(
    photos, model_folder, tmp_path
):
    def written(model, **options):
        (mask,) = facade_jax.predict(
            photos / "0.jpg", tmp_path / "out", model, **options
        ).done.values()
        return mask.stat().st_mtime_ns

    saved = saved_model("rpcnet")
    dataclasses.replace(saved, variables=random_variables(saved.model, 1)).write(tmp_path / "other")
    first, again = written(model_folder), written(model_folder)
    assert first == again < written(tmp_path / "other") < written(tmp_path / "other", refine="none")


def test_masks_that_are_left_out_do_not_stay_in_memory(tmp_path, colour_parser, monkeypatch):
    Image.fromarray(render_facade(0, (91, 75)).photo).save(tmp_path / "photo.png")
    for name in "abc":
        Image.fromarray(building()).save(tmp_path / f"{name}.png")
    decoded, seen, alive = photo_module.decoded, [], []

    def watched(*arguments):
        seen.append(weakref.ref(pixels := decoded(*arguments)))
        return pixels

    def at_the_end(masks):
        gc.collect()
        alive.append((len(masks), sum(pixels() is not None for pixels in seen)))

    monkeypatch.setattr(photo_module, "decoded", watched)
    monkeypatch.setattr("facade_jax.jobs.runner.run.say_left_out", at_the_end)
    facade_jax.predict(tmp_path, tmp_path / "out")
    assert len(seen) == 4 and alive == [(3, 0)]
