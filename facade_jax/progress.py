"""Telling the user what is going on, on standard error, which leaves the output to results."""

import sys

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def progress_bar(task: str, total: int, unit: str, initial: int = 0) -> tqdm:
    """Shows up once work has taken a second. In a log file it adds a line every ten seconds."""
    return tqdm(
        desc=task,
        total=total,
        initial=initial,
        unit=unit,
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        smoothing=0.05,
        dynamic_ncols=True,
        bar_format="{desc} {bar:20} {n}/{total} {unit}s, {remaining} left{postfix}",
    )
