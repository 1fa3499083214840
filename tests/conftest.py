import logging
import os
import tempfile
from pathlib import Path

import pytest

# Before JAX starts: two CPU devices to test parallel steps on, and a compilation cache that the
# tests and their subprocesses share without touching the user's.
_compilation_cache = tempfile.TemporaryDirectory()
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")
os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", _compilation_cache.name)
os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.2")


def pytest_unconfigure():
    _compilation_cache.cleanup()


@pytest.fixture(autouse=True)
def plain_log():
    """A command takes over the log of its process, which the next test must not inherit."""
    yield
    logger = logging.getLogger("facade_jax")
    logger.handlers[:] = [x for x in logger.handlers if isinstance(x, logging.NullHandler)]
    logger.propagate = True
    logger.setLevel(logging.NOTSET)


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds the real datasets, from FACADE_DATA."""
    if not os.environ.get("FACADE_DATA"):
        pytest.skip("FACADE_DATA is not set")
    return Path(os.environ["FACADE_DATA"])


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """A tiny saved model with random weights."""
    from tests.tiny import saved_model

    folder = tmp_path_factory.mktemp("model")
    saved_model("rpcnet").write(folder)
    return folder


@pytest.fixture
def colour_parser(monkeypatch):
    """Takes the place of any model that a job loads."""
    from tests.facade.streets import ColourParser

    parser = ColourParser()
    monkeypatch.setattr("facade_jax.inference.parser.load_parser", lambda *_, **__: parser)
    monkeypatch.setattr("facade_jax.jobs.loading._last", {})
    return parser
