"""Recognising the results of release 0.3.0 and before, whose folders have no record.

A name alone proves nothing. A file counts only if it, or one that came with it, names us inside.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import open_image

_SIGNATURE = "facade-jax"
_ENDINGS = [
    (r"\.(overlay|stages|report-photo|\d+\.report-view)\.jpg|\.occlusion\.png", ".json", "other"),
    (r"\.layout\.json", ".json", "layout"),
    (r"(\.coco)?\.json", ".json", "other"),
    (r"\.png", ".json", "mask"),
    (r"\.painted\.png", ".painted.png", "other"),
    (r"\.png", ".painted.png", "painted"),
    (r"\.(glb|obj|mtl|cga|city\.json|texture\.jpg|preview\.png)", ".glb", "other"),
]
"""Of a result, and of the file that vouches for it; and the result's kind."""


class Unrecorded(NamedTuple):
    kind: str
    witness: Path


def recognise(path: Path) -> Unrecorded | None:
    for ending, witness_ending, kind in _ENDINGS:
        if match := re.search(f"(?:{ending})$", str(path)):
            witness = str(path)[: match.start()] + witness_ending
            if os.access(witness, os.R_OK) and is_signed(Path(witness)):
                return Unrecorded(kind, Path(witness))
    if path.name in ("example.jpg", "contact_sheet.jpg") and is_signed(path):
        return Unrecorded("other", path)
    if path.name.endswith(".comparison.jpg") or path.name == "scores.json":
        for scores in (folder / "scores.json" for folder in path.absolute().parents):
            if b'"pixel_accuracy"' in _start_of(scores):
                return Unrecorded("other", scores)
    return None


def is_signed(path: Path) -> bool:
    if path.suffix == ".json":
        return _start_of(path).startswith(f'{{"generator": "{_SIGNATURE}"'.encode())
    if path.suffix != ".png":
        return _SIGNATURE.encode() in _start_of(path)
    try:
        with open_image(path) as image:
            return f"{_SIGNATURE} stamp" in image.info
    except FacadeError:
        return False


def _start_of(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(128)
