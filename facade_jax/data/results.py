"""Telling the files that our commands wrote from a user's own."""

from pathlib import Path

from facade_jax.data.masks import NOT_MASKS

GENERATOR = "facade-jax"
"""It stands near the start of each file whose name may also be a user's."""

EXAMPLE_PHOTO, LAYOUT = "example.jpg", ".layout.json"


def without_extension(path: Path) -> Path:
    return (
        path.with_name(path.name[: -len(LAYOUT)])
        if path.name.endswith(LAYOUT)
        else path.with_suffix("")
    )


def is_result(path: Path) -> bool:
    """Whether it is a mask of ours, or a file that goes with one."""
    if path.name.endswith(NOT_MASKS):
        return True
    if path.name == EXAMPLE_PHOTO:
        return is_signed(path)
    signature = f'{{"generator": "{GENERATOR}"'.encode()
    elements = path.with_suffix(".json")
    return path.suffix in (".png", ".json") and _start_of(elements).startswith(signature)


def is_signed(path: Path) -> bool:
    """Whether it names us in its header, which no other program keeps when it saves the file."""
    return GENERATOR.encode() in _start_of(path)


def _start_of(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(128)
