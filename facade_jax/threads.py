"""Overlapping host work with the device's."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager

from facade_jax.progress import tracked


def core_count() -> int:
    """Those that this process may use, which under Slurm or taskset are not all the machine's."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def photo_threads(at_least: int) -> int:
    """While one thread waits for the model, the others decode, revise and write."""
    return max(at_least, min(8, core_count()))


def map_ahead[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result]:
    """`map` in order, on threads that keep at most `workers` results ahead of the reader."""
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_photos[Item, Result](
    task: str, function: Callable[[Item], Result], photos: Sequence[Item], at_least: int = 2
) -> Generator[tuple[Item, Result]]:
    """Each photo with its result, from `at_least` so many threads and under a progress bar."""
    with closing(map_ahead(function, photos, photo_threads(at_least))) as results:
        yield from zip(tracked(task, photos), results, strict=True)


@contextmanager
def in_background() -> Iterator[Callable[[Callable[[], None] | None], None]]:
    """A function that starts a task once the one before it has ended. None only checks on it.

    A task's error is raised by a later call, or on leaving, which waits for the last task.
    """
    running: Future[None] | None = None

    def start(task: Callable[[], None] | None) -> None:
        nonlocal running
        if running and (task or running.done()):
            running.result()
        if task:
            running = pool.submit(task)

    with ThreadPoolExecutor(1) as pool:
        yield start
        if running:
            running.result()
