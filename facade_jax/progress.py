"""Telling the user what is going on, on standard error, which leaves the output to results."""

import sys

from tqdm import tqdm


def say(message: str) -> None:
    if sys.stderr.isatty():
        tqdm.write(message, file=sys.stderr)  # which draws any bar again below it
    else:
        print(message, file=sys.stderr)


def progress_bar(task: str, total: int, unit: str, initial: int = 0) -> tqdm:
    """Shows up once work has taken a second. In a log file it adds a line every ten seconds."""
    live = sys.stderr.isatty()
    text = "{desc} {bar:20} {n}/{total} {unit}s, {remaining} left{postfix}"
    return tqdm(
        desc=task,
        total=total,
        initial=initial,
        unit=unit,
        delay=1,
        mininterval=0.2 if live else 10,
        maxinterval=3600,
        miniters=1,
        smoothing=0.05,
        dynamic_ncols=live,
        bar_format=text if live else text + "\n",
    )
