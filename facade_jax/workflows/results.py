"""The files that `predict` and `refine` write for a photo, and telling them from a user's."""

from collections.abc import Sequence
from pathlib import Path

from facade_jax import lafr
from facade_jax.data.masks import NOT_MASKS, write_mask
from facade_jax.files import write_json

_SIGNATURE = b'{"generator": "facade-jax"'


def write_revision(
    mask: Path, photo: Path, revision: lafr.Revision, classes: Sequence[str]
) -> None:
    """The elements and then the mask, whose presence so shows that the photo is finished."""
    height, width = revision.labels.shape
    described = {"generator": "facade-jax", "photo": photo.name, "width": width, "height": height}
    elements = [element.as_dict() for element in revision.elements]
    write_json(mask.with_suffix(".json"), described | {"elements": elements}, indent=None)
    write_mask(mask, revision.labels, classes)


def is_result(path: Path) -> bool:
    if path.name.endswith(NOT_MASKS):
        return True
    elements = path.with_suffix(".json")
    if path.suffix not in (".png", ".json") or not elements.is_file():
        return False
    with elements.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE
