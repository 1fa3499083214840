import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from facade_jax.inference.batching import IN_FLIGHT, Batcher


def tiles(numbers):
    return (np.full((2, 2), number) for number in numbers)


def test_each_thread_gets_its_own_results_from_batches_of_one_size():
    shapes = set()

    def network(batch):
        shapes.add(batch.shape)
        return -batch

    batcher = Batcher(network, 4)
    photos = [range(100 * count, 101 * count) for count in range(30)]
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda photo: [-x[0, 0] for x in batcher.map(tiles(photo))], photos)
    assert list(found) == [list(photo) for photo in photos]
    assert shapes == {(4, 2, 2)}


def test_photos_of_one_tile_share_a_batch_while_the_device_is_busy():
    batches, busy, second = [], threading.Event(), threading.Event()

    def network(batch):
        batches.append(sorted(batch[:, 0, 0]))
        if busy.is_set():
            second.set()
        busy.set()
        assert second.wait(30)
        return batch

    batcher = Batcher(network, 4)
    with ThreadPoolExecutor(5) as pool:
        pool.submit(list, batcher.map(tiles([0])))
        assert busy.wait(30)
        for number in range(1, 5):
            pool.submit(list, batcher.map(tiles([number])))
    assert batches == [[0, 0, 0, 0], [1, 2, 3, 4]]


def test_only_a_few_batches_run_ahead_of_the_reader():
    numbers = iter(range(1000))
    next(Batcher(np.negative, 4).map(tiles(numbers)))
    assert next(numbers) == 4 * (IN_FLIGHT + 1)


def test_a_failure_reaches_the_reader_and_spares_later_photos():
    batcher = Batcher(lambda batch: batch * (1 // int(batch.max())), 2)
    with pytest.raises(ZeroDivisionError):
        list(batcher.map(tiles([0])))
    assert next(batcher.map(tiles([1]))).sum() == 4
