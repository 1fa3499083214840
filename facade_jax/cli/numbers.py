"""Lengths and points as they are typed on the command line. Anything else names a CSV file."""

import argparse
import re
from pathlib import Path

from facade_jax.errors import FacadeError
from facade_jax.text import read_number

_NUMBERS = re.compile(r"[-+.,;\s]*\d(?:[-+.,;\s\de]|m|px)*", re.IGNORECASE)


def length(text: str) -> float | Path:
    return _number(text) if _NUMBERS.fullmatch(text) else Path(text)


def corners(text: str) -> list[float] | Path:
    return _several(text, 8) if _NUMBERS.fullmatch(text) else Path(text)


def ground(text: str) -> list[float] | Path:
    return _several(text, 4) if _NUMBERS.fullmatch(text) else Path(text)


def _several(text: str, count: int) -> list[float]:
    """A comma is a decimal mark if there are enough numbers without cutting there."""
    apart = [part.strip(",") for part in re.findall(r"[^;\s]+", text) if part != ","]
    parts = apart if len(apart) >= count else re.findall(r"[^,;\s]+", text)
    if len(parts) > count:
        advice = "write decimals with a point, and thousands with no mark"
        raise argparse.ArgumentTypeError(f"{text!r} is {len(parts)} numbers, not {count}; {advice}")
    return list(map(_number, parts))


def _number(text: str) -> float:
    try:
        return read_number(text)
    except FacadeError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
