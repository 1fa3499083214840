import os
import time

import jax
import numpy as np
import pytest
from jax.experimental.compilation_cache.compilation_cache import reset_cache

from facade_jax import cache, devices


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    """An empty cache, and a file that stands for the package's source."""
    settings = {
        "jax_compilation_cache_dir": str(tmp_path / "xla"),
        "jax_persistent_cache_min_compile_time_secs": 0,
        "jax_enable_compilation_cache": True,
    }
    before = {name: jax.config.values[name] for name in settings}
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path)
    monkeypatch.setattr(devices, "IMPORTED_AT", time.time() + 3600)
    (tmp_path / "model.py").write_text("first")
    configure(settings)
    yield tmp_path / "model.py"
    configure(before)


def configure(settings):
    for name, value in settings.items():
        jax.config.update(name, value)
    reset_cache()


def offer(value, request="request"):
    shapes = {"x": jax.ShapeDtypeStruct((value,), np.float32)}
    return cache.remembered_shapes(request, lambda: shapes)["x"].size


def test_a_value_is_kept_only_while_nothing_changes(source, monkeypatch):
    assert [offer(1), offer(2), offer(3, "another")] == [1, 1, 3]
    source.write_text("second")
    assert [offer(4), offer(5)] == [4, 4]
    assert len(list(cache._folder().iterdir())) == 2
    with jax.default_matmul_precision("highest"):
        assert offer(6) == 6
    monkeypatch.setattr(jax, "__version__", "99")
    assert offer(8) == 8
    monkeypatch.setattr(devices, "_cpu_features", lambda: ("sse2",))
    assert offer(9) == 9


@pytest.mark.parametrize("damage", [lambda _: b"", lambda x: x.replace(b"[123]", b"[124]")])
def test_a_damaged_entry_is_replaced(damage):
    offer(123)
    (entry,) = cache._folder().iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [offer(1), offer(2)] == [1, 1]


def test_nothing_is_kept_for_source_that_was_edited_while_running(monkeypatch):
    monkeypatch.setattr(devices, "IMPORTED_AT", time.time() - 60)
    assert [offer(1), offer(2)] == [1, 2]


def test_nothing_is_kept_without_a_usable_folder(source):
    configure({"jax_enable_compilation_cache": False})
    assert [offer(1), offer(2)] == [1, 2]
    configure({"jax_enable_compilation_cache": True, "jax_compilation_cache_dir": str(source)})
    assert [offer(1), offer(2)] == [1, 2]


@pytest.mark.parametrize("place", ["xla/facade-jax", "xla", "."])
def test_nothing_is_read_where_others_can_write(tmp_path, place):
    assert offer(1) == 1
    (tmp_path / place).chmod(0o777)
    assert offer(2) == 2


def test_nothing_is_read_from_another_users_folder(monkeypatch):
    assert offer(1) == 1
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert offer(2) == 2


def test_a_program_that_cannot_be_exported_still_runs():
    @jax.jit
    def double(x):
        return jax.pure_callback(lambda x: 2 * x, x, x)

    x = np.ones(2, np.float32)
    assert [cache.traced(double, (), (x,))(x).tolist() for _ in range(2)] == [[2, 2]] * 2


def test_a_kept_program_runs_without_tracing(source):
    traces = []

    @jax.jit(static_argnums=0)
    def power(exponent, x):
        traces.append(exponent)
        return x**exponent + 1

    def run(exponent, length):
        jax.clear_caches()
        x = np.arange(length, dtype=np.float32)
        return cache.traced(power, (exponent,), (x,))(x).tolist()

    assert run(2, 3) == run(2, 3) == [1, 2, 5]
    assert traces == [2]
    assert (run(3, 3), run(2, 2)) == ([1, 2, 9], [1, 2])
    source.write_text("second")
    assert run(2, 3) == run(2, 3) == [1, 2, 5]
    assert traces == [2, 3, 2, 2]
