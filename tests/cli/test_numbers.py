import argparse
from pathlib import Path

import pytest

from facade_jax.cli import numbers


@pytest.mark.parametrize("text", ["17.5", "17,5", "17,5m", "17.5 m"])
def test_a_length(text):
    assert numbers.length(text) == 17.5


@pytest.mark.parametrize(
    "text", ["-1.5,2,3,4.5", "-1.5,2 3,4.5", "-1,5 2 3 4,5", "-1,5;2;3;4,5", "-1,5, 2, 3, 4,5"]
)
def test_points(text):
    assert numbers.ground(text) == [-1.5, 2, 3, 4.5]
    assert numbers.corners(f"{text} {text}") == [-1.5, 2, 3, 4.5] * 2


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (numbers.length, "1,234", "thousands"),
        (numbers.length, "1,23,5", "not a number"),
        (numbers.ground, "392000,5,5820000,392009,5820012", "5 numbers, not 4; write decimals"),
        (numbers.ground, "392,000 5820000 392,009 5820012", "thousands"),
    ],
)
def test_what_is_ambiguous_is_named(read, text, message):
    with pytest.raises(argparse.ArgumentTypeError, match=message):
        read(text)


def test_anything_else_is_a_file():
    assert numbers.length("2026.csv") == numbers.corners("2026.csv") == Path("2026.csv")
