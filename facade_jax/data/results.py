"""Telling the files that our commands wrote from a user's own."""

from pathlib import Path

from PIL.PngImagePlugin import PngInfo

from facade_jax.data.photos import open_image
from facade_jax.errors import FacadeError

GENERATOR = "facade-jax"
"""It stands near the start of each file whose name may also be a user's."""

EXAMPLE_PHOTO, LAYOUT, SHEET = "example.jpg", ".layout.json", "contact_sheet.jpg"
SIDE_FILES = (
    *(".overlay.jpg", ".occlusion.png", ".stages.jpg", ".comparison.jpg"),
    *(".report-photo.jpg", ".report-view.jpg", LAYOUT, ".coco.json"),
    *(".painted.png", ".preview.png", ".texture.jpg", SHEET),
)
"""The endings of results that are neither a photo nor a mask."""
_STAMP = f"{GENERATOR} stamp"


def without_extension(path: Path) -> Path:
    return (
        path.with_name(path.name[: -len(LAYOUT)])
        if path.name.endswith(LAYOUT)
        else path.with_suffix("")
    )


def is_side_file(path: Path) -> bool:
    """Whether it is a result of ours that is neither a photo nor a mask."""
    return path.name.endswith(SIDE_FILES)


def is_result(path: Path) -> bool:
    """Whether it is a mask of ours, or a file that goes with one."""
    if path.name.endswith(SIDE_FILES):
        return True
    if path.name == EXAMPLE_PHOTO:
        return is_signed(path)
    signature = f'{{"generator": "{GENERATOR}"'.encode()
    elements = path.with_suffix(".json")
    return path.suffix in (".png", ".json") and _start_of(elements).startswith(signature)


def is_signed(path: Path) -> bool:
    """Whether it names us in its header, which no other program keeps when it saves the file."""
    return GENERATOR.encode() in _start_of(path)


def stamped(stamp: str) -> PngInfo:
    notes = PngInfo()
    if stamp:
        notes.add_text(_STAMP, stamp)
    return notes


def stamp_of(mask: Path) -> str | None:
    try:
        with open_image(mask) as image:
            return image.info.get(_STAMP)
    except FacadeError:
        return None


def _start_of(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(128)
