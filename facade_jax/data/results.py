"""Telling the files that `predict` and `refine` wrote from a user's own."""

from pathlib import Path

from facade_jax.data.masks import NOT_MASKS

GENERATOR = "facade-jax"
"""The first value of a photo's elements, and the JPEG comment of the example photo."""

EXAMPLE_PHOTO = "example.jpg"


def is_result(path: Path) -> bool:
    if path.name.endswith(NOT_MASKS):
        return True
    if path.name == EXAMPLE_PHOTO:
        return GENERATOR.encode() in _start_of(path)
    signature = f'{{"generator": "{GENERATOR}"'.encode()
    elements = path.with_suffix(".json")
    return path.suffix in (".png", ".json") and _start_of(elements).startswith(signature)


def _start_of(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(64)
