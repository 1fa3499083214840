"""Gathering the tiles of all the photos in progress into batches of one size."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from facade_jax.profiling import stage

IN_FLIGHT = 2
"""One batch is computed while another is copied to or from the device."""


class Batcher:
    """Runs `network` for any number of threads.

    A batch that is not full waits for as long as the device has other work, and is then padded.
    So there is one program, and a tile's result does not depend on its company.
    """

    def __init__(self, network: Callable[[np.ndarray], Any], size: int) -> None:
        self._network, self._size = network, size
        self._waiting: deque[tuple[np.ndarray, Future[np.ndarray]]] = deque()
        self._running = 0
        self._changed = threading.Condition()
        self._pool = ThreadPoolExecutor(IN_FLIGHT, thread_name_prefix="model")

    def map(self, tiles: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Each tile's output, in order. Only a few batches are ever ahead of the reader."""
        pending: deque[Future[np.ndarray]] = deque()
        for group in itertools.batched(tiles, self._size):
            pending += self._submit(group)
            while len(pending) > IN_FLIGHT * self._size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _submit(self, tiles: Sequence[np.ndarray]) -> list[Future[np.ndarray]]:
        futures: list[Future[np.ndarray]] = [Future() for _ in tiles]
        with self._changed:
            self._waiting.extend(zip(tiles, futures, strict=True))
            self._changed.notify_all()
        self._pool.submit(self._run_batch)
        return futures

    def _run_batch(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: len(self._waiting) >= self._size or not self._running)
            if not self._waiting:
                return
            taken = [self._waiting.popleft() for _ in range(min(self._size, len(self._waiting)))]
            self._running += 1
        tiles, futures = zip(*taken, strict=True)
        try:
            with stage("model"):
                batch = np.stack(tiles + tiles[:1] * (self._size - len(tiles)))
                outputs = np.asarray(self._network(batch))
        except Exception as error:
            for future in futures:
                future.set_exception(error)
        else:
            for future, output in zip(futures, outputs, strict=False):
                future.set_result(output)
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()
