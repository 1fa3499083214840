"""Telling the user what is going on. The library only logs; the command line shows the log."""

import functools
import logging
import sys
from collections.abc import Collection, Iterator

from tqdm import tqdm

logger = logging.getLogger("facade_jax")
logger.addHandler(logging.NullHandler())


def say(message: str) -> None:
    logger.info(message)


def warn(message: str) -> None:
    """For what the user should act on."""
    logger.warning(message)


@functools.cache
def warn_once(message: str) -> None:
    warn(message)


def tracked[Item](task: str, items: Collection[Item], unit: str = "photo") -> Iterator[Item]:
    """The items, under a progress bar."""
    with progress_bar(task, len(items), unit) as bar:
        for item in items:
            yield item
            bar.update()


def progress_bar(task: str, total: int, unit: str, initial: int = 0) -> tqdm:
    """Shows up once work has taken a second, if the log's level is INFO or lower.

    In a log file it adds a line every ten seconds.
    """
    live = sys.stderr.isatty()
    text = "{desc} {bar:20} {n}/{total} {unit}s, {remaining} left{postfix}"
    return tqdm(
        desc=task,
        total=total,
        initial=initial,
        unit=unit,
        delay=1 if logger.isEnabledFor(logging.INFO) else float("inf"),
        mininterval=0.2 if live else 10,
        maxinterval=3600,
        miniters=1,
        smoothing=0.05,
        dynamic_ncols=live,
        bar_format=text if live else text + "\n",
    )
