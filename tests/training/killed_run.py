"""Kills a run at random moments, and prints how many kills fell within a checkpoint's writing.

Each life is forked before JAX has started, which spares it the imports.
"""

import multiprocessing
import random
import sys
import time
from pathlib import Path

from facade_jax.training.loop import train
from tests.tiny import config

KILLS = 20


def settings():
    return config("segmenter", steps=3 * KILLS, checkpoint_every=1, batch_size=2)


def main(workdir):
    rng, draft, torn = random.Random(0), workdir / "checkpoints/.draft", 0
    for life in range(KILLS):
        run = multiprocessing.get_context("fork").Process(target=train, args=(settings(), workdir))
        born = time.time()
        run.start()
        # A quarter die while they start. The others wait for the first checkpoint to begin.
        while life % 4 and run.is_alive() and not _changed_since(draft, born):
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.15 if life % 4 else 1.5))
        run.kill()
        run.join()
        assert run.exitcode == -9
        torn += _changed_since(draft, born)
    print(torn)


def _changed_since(path, moment):
    try:
        return path.stat().st_ctime > moment and any(path.iterdir())
    except FileNotFoundError:
        return False


if __name__ == "__main__":
    main(Path(sys.argv[1]))
