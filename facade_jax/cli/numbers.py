"""Lengths and points as they are typed on the command line."""

from pathlib import Path


def length(text: str) -> float | Path:
    try:
        return float(text.replace(",", ".").removesuffix("m"))
    except ValueError:
        return Path(text)


def points(text: str) -> list[float] | Path:
    try:
        return [float(number) for number in text.replace(",", " ").split()]
    except ValueError:
        return Path(text)
