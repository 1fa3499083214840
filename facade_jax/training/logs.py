"""A run's progress bar, and its metrics as JSON Lines and for TensorBoard."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from facade_jax.files import replacing
from facade_jax.imaging.pictures import write_picture
from facade_jax.progress import progress_bar, say
from facade_jax.training.tasks.task import Validation

METRICS_FILE = "metrics.jsonl"


class Log:
    def __init__(self, workdir: Path, start: int, steps: int, batch_size: int) -> None:
        self._path = workdir / METRICS_FILE
        _forget_after(self._path, start)
        # GPU images lack tensorboardX, and training need not wait for it.
        self._board = _Board(workdir / "tensorboard", start) if find_spec("tensorboardX") else None
        self._bar = progress_bar("training", steps, "step", initial=start)
        self._batch_size = batch_size
        self._losses: dict[str, list[float]] = defaultdict(list)
        self._since, self._timed_steps = time.perf_counter(), -1

    def add_step(self, losses: Mapping[str, float]) -> None:
        for name, loss in losses.items():
            self._losses[name].append(loss)
        self._timed_steps += 1
        if not self._timed_steps:  # The first step compiles, so the clocks start after it.
            self._since = time.perf_counter()
            self._bar.unpause()
        self._bar.update()

    def write_steps(self, step: int, learning_rate: float) -> None:
        """Records the mean of the steps that were added since the last call."""
        metrics = {name: fmean(losses) for name, losses in self._losses.items()}
        shown = f"loss {metrics['loss']:.3f}"
        if self._timed_steps:
            rate = self._timed_steps * self._batch_size / (time.perf_counter() - self._since)
            metrics["images_per_second"] = rate
            shown += f", {rate:.1f} images/s"
        self._bar.set_postfix_str(shown, refresh=False)
        self._write(step, metrics | {"learning_rate": learning_rate})
        self._losses.clear()
        self._since, self._timed_steps = time.perf_counter(), 0

    def _write(self, step: int, metrics: Mapping[str, float]) -> None:
        with self._path.open("a") as file:
            file.write(json.dumps({"step": step, **metrics}) + "\n")
        if self._board:
            self._board.write(step, metrics)

    def write_validation(self, step: int, validation: Validation) -> None:
        for name, picture in validation.pictures.items():
            write_picture(self._path.with_name(name) / f"{step:06}.jpg", picture)
        if self._board:
            self._board.write(step, validation.pictures)
        if validation.metrics:
            self._write(step, validation.metrics)
        if validation.summary:
            say(f"Step {step}: {validation.summary}")

    def close(self) -> None:
        self._bar.close()
        if self._board:
            self._board.close()


class _Board:
    """Writes at once. On a full disk tensorboardX's own thread dies, and its caller then hangs."""

    def __init__(self, folder: Path, start: int) -> None:
        from tensorboardX import event_file_writer, summary
        from tensorboardX.proto import event_pb2

        folder.mkdir(exist_ok=True)
        self._summary, self._event, self._lock = summary, event_pb2.Event, threading.Lock()
        self._file = event_file_writer.EventsWriter(str(folder / "events"))
        restart = event_pb2.SessionLog(status=event_pb2.SessionLog.START)
        self._add(step=start + 1, session_log=restart)

    def write(self, step: int, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                self._add(step=step, summary=self._summary.image(name, value, dataformats="HWC"))
            else:
                self._add(step=step, summary=self._summary.scalar(name, value))

    def close(self) -> None:
        self._file.close()

    def _add(self, **fields: Any) -> None:
        with self._lock:
            self._file.write_event(self._event(wall_time=time.time(), **fields))
            self._file.flush()


def _forget_after(path: Path, step: int) -> None:
    """Drops what a stopped run logged after its last checkpoint, and any half-written line."""
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    kept = [line for line in lines if line.endswith("\n") and json.loads(line)["step"] <= step]
    with replacing(path) as draft:
        draft.write_text("".join(kept))
