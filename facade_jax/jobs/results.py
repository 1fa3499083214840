"""The files that `predict` and `refine` write for a photo."""

from collections.abc import Sequence
from pathlib import Path

from facade_jax import lafr
from facade_jax.data.masks import write_mask
from facade_jax.data.results import GENERATOR
from facade_jax.files import write_json


def write_revision(
    mask: Path, photo: Path, revision: lafr.Revision, classes: Sequence[str], stamp: str = ""
) -> None:
    """The elements and then the mask, whose presence so shows that the photo is finished."""
    height, width = revision.labels.shape
    described = {"generator": GENERATOR, "photo": photo.name, "width": width, "height": height}
    elements = [element.as_dict() for element in revision.elements]
    write_json(mask.with_suffix(".json"), described | {"elements": elements}, indent=None)
    write_mask(mask, revision.labels, classes, stamp)
