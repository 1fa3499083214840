"""Recording a JAX trace of a job, with the host's stages named in it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facade_jax.progress import say

SECONDS = 10
"""How long a trace goes on after the first stage "model", which is the one that compiles."""


class _Trace:
    def __init__(self, folder: Path) -> None:
        from jax import profiler  # Jobs without a model load JAX only to be profiled.

        folder.mkdir(parents=True, exist_ok=True)
        options = profiler.ProfileOptions()
        options.python_tracer_level = 0  # Every Python call would bury the stages.
        profiler.start_trace(folder, profiler_options=options)
        self.profiler, self.folder, self.running = profiler, folder, True
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()

    def stop_soon(self) -> None:
        with self._lock:
            if self.running and self._timer is None:
                self._timer = threading.Timer(SECONDS, self.stop)
                self._timer.start()

    def stop(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self.running:
                self.running = False
                self.profiler.stop_trace()
                say(f"Wrote a trace for Perfetto or TensorBoard to {self.folder}")


_trace: _Trace | None = None


@contextmanager
def recording(folder: Path | str | None) -> Iterator[None]:
    """Traces the start of the block into `folder`, if there is one."""
    global _trace
    if folder is None:
        yield
        return
    _trace = trace = _Trace(Path(folder).expanduser())
    try:
        yield
    finally:
        _trace = None
        trace.stop()


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Names the block in the trace that is being recorded, if any. Any thread may use it."""
    trace = _trace
    if trace is None or not trace.running:
        yield
        return
    with trace.profiler.TraceAnnotation(name):
        yield
    if name == "model":
        trace.stop_soon()
