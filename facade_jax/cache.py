"""Keeping on disk what JAX traces and compiles, so that a later process need do neither.

JAX's own cache is looked up by the traced program, so it never saves the tracing. This one lies
inside that one's folder, is switched off with it, and like it holds code that will be run.
"""

import hashlib
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import flax
import jax
import jaxlib
import numpy as np
from jax.experimental import serialize_executable
from jax.experimental.compilation_cache.compilation_cache import reset_cache

from facade_jax import devices
from facade_jax.files import replacing

_PACKAGE = Path(__file__).parent
_IMPORT_SECONDS = 10
"""Longer than importing JAX takes, which may come between a model's file and `devices`."""
_SEAL_BYTES = hashlib.sha256().digest_size
_switching = threading.Lock()


def remembered[Value](request: object, make: Callable[[], Value]) -> Value:
    """What `make` returns, or once returned with this same code, libraries, settings and hardware.

    The `repr` of `request` must hold everything else that the value depends on.
    """
    entry = _entry(request)
    return entry.get(make) if entry else make()


def compiled(
    jitted: Any, static: tuple[Any, ...], arrays: tuple[Any, ...], depends_on: object = None
) -> Callable[..., Any]:
    """`jitted(*static, *arrays)` as a function of arrays like these, on the first one's devices."""
    leaves, structure = jax.tree.flatten(arrays)
    shapes = [(x.shape, x.dtype.name) for x in leaves]
    used = sorted(jax.device_put(leaves[0]).devices(), key=lambda device: device.id)
    request = jitted.__module__, jitted.__name__, static, depends_on, structure, shapes, len(used)
    entry = _entry(request)
    program: Callable[..., Any] = partial(jitted, *static)
    is_new = False

    def make() -> Any:
        nonlocal program, is_new
        with _compiling_afresh():
            program = executable = jax.jit(program).lower(*arrays).compile()
        is_new = True
        try:
            return serialize_executable.serialize(executable)
        except (ValueError, RuntimeError):  # Not every backend can.
            return None

    saved = entry.get(make) if entry else None
    if is_new or saved is None:
        return program
    return serialize_executable.deserialize_and_load(
        saved[0], saved[1], saved[2], execution_devices=used
    )


class _Entry(NamedTuple):
    path: Path
    key: bytes

    def get[Value](self, make: Callable[[], Value]) -> Value:
        """A file that is stale or damaged fails its seal, and is replaced without being opened."""
        with suppress(OSError):
            stored = self.path.read_bytes()
            if stored[:_SEAL_BYTES] == self._seal(content := stored[_SEAL_BYTES:]):
                return pickle.loads(content)
        value = make()
        content = pickle.dumps(value)
        with suppress(OSError), replacing(self.path) as draft:
            draft.write_bytes(self._seal(content) + content)
        return value

    def _seal(self, content: bytes) -> bytes:
        return hashlib.sha256(self.key + content).digest()


def _entry(request: object) -> _Entry | None:
    folder = _folder()
    if folder is None or (source := _source_digest()) is None:
        return None
    # The name leaves out the source, so that an upgrade replaces entries instead of adding more.
    name = hashlib.sha256(repr((request, _PACKAGE, _surroundings())).encode()).hexdigest()
    return _Entry(folder / name, (name + source).encode())


@contextmanager
def _compiling_afresh() -> Iterator[None]:
    """A CPU program that came from JAX's cache loses its kernels if it is serialised again."""
    with _switching:
        jax.config.update("jax_enable_compilation_cache", False)
        reset_cache()
        try:
            yield
        finally:
            jax.config.update("jax_enable_compilation_cache", True)
            reset_cache()


def _folder() -> Path | None:
    """None if JAX's cache is off, remote, or in a folder that this user cannot write."""
    root = jax.config.values["jax_compilation_cache_dir"]
    if not root or "://" in root or not jax.config.values["jax_enable_compilation_cache"]:
        return None
    folder = Path(root) / "facade-jax"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


def _source_digest() -> str | None:
    """None if the files may not be the code that is running."""
    digest, paths = hashlib.sha256(), sorted(_PACKAGE.rglob("*.py"))
    try:
        for path in paths:
            digest.update(hashlib.sha256(path.read_bytes()).digest())
            if path.stat().st_ctime >= devices.IMPORTED_AT - _IMPORT_SECONDS:
                return None
    except OSError:
        return None
    return digest.hexdigest() if paths else None


def _surroundings() -> tuple[Any, ...]:
    versions = sys.version, jax.__version__, jaxlib.__version__, flax.__version__, np.__version__
    flags = [os.environ.get(name) for name in ("XLA_FLAGS", "LIBTPU_INIT_ARGS")]
    return versions, flags, sorted(jax.config.values.items()), devices.fingerprint()
