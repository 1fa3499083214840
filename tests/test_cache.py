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
    return cache.remembered(request, lambda: value)


def test_a_value_is_kept_only_while_nothing_changes(source, monkeypatch):
    assert [offer(1), offer(2), offer(3, "another")] == [1, 1, 3]
    source.write_text("second")
    assert [offer(4), offer(5)] == [4, 4]
    assert len(list(cache._folder().iterdir())) == 2
    with jax.default_matmul_precision("highest"):
        assert offer(6) == 6
    monkeypatch.setenv("XLA_FLAGS", "--xla_cpu_enable_fast_math=true")
    assert offer(7) == 7
    monkeypatch.setattr(jax, "__version__", "99")
    assert offer(8) == 8
    monkeypatch.setattr(devices, "_cpu_features", lambda: ("sse2",))
    assert offer(9) == 9


@pytest.mark.parametrize("damage", [lambda _: b"", lambda x: x.replace(b"kept", b"kelp")])
def test_a_damaged_entry_is_replaced(damage):
    offer("kept")
    (entry,) = cache._folder().iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [offer("new"), offer("newer")] == ["new", "new"]


def test_nothing_is_kept_for_source_that_was_edited_while_running(monkeypatch):
    monkeypatch.setattr(devices, "IMPORTED_AT", time.time() - 60)
    assert [offer(1), offer(2)] == [1, 2]


def test_nothing_is_kept_without_a_usable_folder(source):
    configure({"jax_enable_compilation_cache": False})
    assert [offer(1), offer(2)] == [1, 2]
    configure({"jax_enable_compilation_cache": True, "jax_compilation_cache_dir": str(source)})
    assert [offer(1), offer(2)] == [1, 2]


def test_a_kept_program_runs_without_tracing(source):
    traces = []

    @jax.jit(static_argnums=0)
    def power(exponent, x):
        traces.append(exponent)
        return x**exponent + 1

    def run(exponent, length):
        jax.clear_caches()
        x = np.arange(length, dtype=np.float32)
        return cache.compiled(power, (exponent,), (x,))(x).tolist()

    assert run(2, 3) == run(2, 3) == [1, 2, 5]
    assert traces == [2]
    assert (run(3, 3), run(2, 2)) == ([1, 2, 9], [1, 2])
    # The same program under a new key is one that JAX's own cache could supply.
    source.write_text("second")
    assert run(2, 3) == run(2, 3) == [1, 2, 5]
    assert traces == [2, 3, 2, 2]
