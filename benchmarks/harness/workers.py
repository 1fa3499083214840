"""Processes that stay alive and call functions on request.

Functions are named as "module:function", so that the caller never imports a worker's framework.
"""

import math
import multiprocessing
import os
import pkgutil
import resource
import sys
import time
import traceback
from collections.abc import Mapping
from multiprocessing.connection import Connection
from typing import Any, Self

SHARED_GPU = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


class WorkerError(Exception):
    """A call failed, or was not done in time."""


class Worker:
    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, dict(environment or {})))
        self._process.start()
        far_end.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def ask(self, function: str, *arguments: Any) -> None:
        try:
            self._pipe.send((function, arguments))
        except OSError as error:
            raise WorkerError("its process has ended") from error

    def answer(self, deadline: float = math.inf) -> Any:
        """The result of the last request. `deadline` is on the clock of `time.monotonic`."""
        if deadline < math.inf and not self._pipe.poll(max(0, deadline - time.monotonic())):
            self.stop()
            raise WorkerError("not done by the deadline")
        try:
            result, fault = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise WorkerError("its process died, perhaps for lack of memory") from error
        if fault:
            raise WorkerError(fault)
        return result

    def call(self, function: str, *arguments: Any, deadline: float = math.inf) -> Any:
        self.ask(function, *arguments)
        return self.answer(deadline)

    def stop(self) -> None:
        """An idle worker has a moment to tidy up."""
        self._pipe.close()
        self._process.join(timeout=0.3)
        self._process.kill()
        self._process.join()


def peak_megabytes() -> float:
    """The most resident memory that this process has had."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _serve(pipe: Connection, environment: dict[str, str]) -> None:
    os.environ.update(environment)
    os.dup2(2, 1)  # What libraries print must stay out of the JSON.
    while True:
        try:
            function, arguments = pipe.recv()
        except (EOFError, OSError, KeyboardInterrupt):
            return
        try:
            reply = pkgutil.resolve_name(function)(*arguments), None
        except Exception as error:
            traceback.print_exc()
            reply = None, f"{type(error).__name__}: {error}".splitlines()[0]
        _wait_until_idle()
        pipe.send(reply)


def _wait_until_idle(tick: float = 0.02, most_ticks: int = 50) -> None:
    """Thread pools spin for a while after their work, which would slow the next worker."""
    for _ in range(most_ticks):
        before = time.process_time()
        time.sleep(tick)
        if time.process_time() - before < tick / 4:
            return
