"""Keeping on disk what JAX traces and compiles, so that a later process need do neither.

JAX's own cache keeps the compiled programs, but is looked up by the traced one. This one lies
inside that one's folder, and is switched off with it.
"""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import flax
import jax
import numpy as np
from jax.experimental.compilation_cache.compilation_cache import reset_cache

from facade_jax import devices
from facade_jax.files import write_bytes
from facade_jax.progress import warn_once
from facade_jax.trust import check_writable, make_private

Shapes = dict[str, jax.ShapeDtypeStruct]

_PACKAGE = Path(__file__).parent
_IMPORT_SECONDS = 10
"""Longer than importing JAX takes, which may come between a model's file and `devices`."""
_SEAL_BYTES = hashlib.sha256().digest_size

_switching, _blocks, _replaced = threading.Lock(), 0, dict[str, Any]()


@contextmanager
def keeping_programs() -> Iterator[None]:
    """Gives JAX a cache for what the block compiles, and then restores the caller's settings."""
    global _blocks
    with _switching:
        if not _blocks:
            wanted = _settings()
            _replaced.update({name: jax.config.values[name] for name in wanted})
            _configure(wanted)
        _blocks += 1
    try:
        yield
    finally:
        with _switching:
            _blocks -= 1
            if not _blocks:
                _configure(_replaced)
                _replaced.clear()


def _settings() -> dict[str, Any]:
    """None, where the user has chosen a folder that works or has switched the cache off."""
    if not jax.config.values["jax_enable_compilation_cache"]:
        return {}
    try:
        if (chosen := jax.config.values["jax_compilation_cache_dir"]) is None:
            caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            return {
                "jax_compilation_cache_dir": str(make_private(caches / "facade-jax" / "programs")),
                "jax_persistent_cache_min_compile_time_secs": 0.2,
            }
        if chosen and "://" not in chosen:
            check_writable(Path(chosen))
    except (OSError, RuntimeError) as error:  # The second is for a user who has no home.
        warn_once(f"Compiled programs will not be kept: {error}")
        # JAX only warns when it cannot write, but XLA's own caches on a GPU fail the compilation.
        return {"jax_persistent_cache_enable_xla_caches": "none"}
    return {}


def _configure(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        jax.config.update(name, value)
    if settings:
        reset_cache()


def remembered_shapes(request: object, make: Callable[[], Shapes]) -> Shapes:
    def encode() -> bytes:
        return json.dumps({name: (x.shape, x.dtype.name) for name, x in make().items()}).encode()

    stored = json.loads(_remembered(request, encode) or encode())
    return {name: jax.ShapeDtypeStruct(*x) for name, x in stored.items()}


def traced(jitted: Any, static: tuple[Any, ...], arrays: tuple[Any, ...]) -> Callable[..., Any]:
    """`jitted(*static, *arrays)` as a function of arrays like these."""
    leaves, structure = jax.tree.flatten(arrays)
    shapes = [(x.shape, x.dtype.name) for x in leaves]
    program = partial(jitted, *static)

    def export() -> bytes:
        # Other releases of JAX may not read this call, but only this release gets the entry.
        allowed = [jax.export.DisabledSafetyCheck.custom_call("LayoutConstraint")]
        try:
            exporter = jax.export.export(jax.jit(program), disabled_checks=allowed)
            return bytes(exporter(*arrays).serialize())
        except (ValueError, NotImplementedError):  # Not every accelerator's kernel can be exported.
            return b""

    request = jitted.__module__, jitted.__name__, static, structure, shapes
    with suppress(ImportError):  # Of flatbuffers, which a bare checkout may lack.
        if exported := _remembered(request, export):
            return devices.jit(jax.export.deserialize(bytearray(exported)).call)
    return devices.jit(program)


@keeping_programs()
def _remembered(request: object, make: Callable[[], bytes]) -> bytes | None:
    """What `make` returns, or once returned with this same code, libraries, settings and hardware.

    The `repr` of `request` must hold all else that it depends on. None if there is no cache.
    """
    if (folder := _folder()) is None or (source := _source_digest()) is None:
        return None
    # The name leaves out the source, so that an upgrade replaces entries instead of adding more.
    name = hashlib.sha256(repr((request, _PACKAGE, _surroundings())).encode()).hexdigest()

    def sealed(content: bytes) -> bytes:
        return hashlib.sha256((name + source).encode() + content).digest() + content

    with suppress(OSError):
        stored = (folder / name).read_bytes()
        if stored == sealed(content := stored[_SEAL_BYTES:]):  # Else it is stale or damaged.
            return content
    content = make()
    with suppress(OSError):
        write_bytes(folder / name, sealed(content))
    return content


def _folder() -> Path | None:
    """None if JAX's cache is off or remote, or if this user is not the only one who can write."""
    root = jax.config.values["jax_compilation_cache_dir"]
    if root and "://" not in root and jax.config.values["jax_enable_compilation_cache"]:
        with suppress(OSError):
            return make_private(Path(root) / "facade-jax")
    return None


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
    versions = sys.version, jax.__version__, flax.__version__, np.__version__
    return versions, sorted(jax.config.values.items()), devices.fingerprint()
