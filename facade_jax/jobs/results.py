"""The files that `predict` and `refine` write for a photo."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facade_jax import lafr
from facade_jax.data.masks import write_hidden, write_mask
from facade_jax.data.pictures import overlay, write_picture
from facade_jax.data.results import GENERATOR
from facade_jax.files import write_json
from facade_jax.inference.parse import Parse
from facade_jax.profiling import stage

PARSE_FILES = ("{}.png", "{}.json", "{}.overlay.jpg", "{}.occlusion.png")


def write_parse(mask: Path, path: Path, photo: np.ndarray, parse: Parse) -> None:
    with stage("write"):
        write_picture(mask.with_suffix(".overlay.jpg"), overlay(photo, parse.labels, parse.classes))
        write_hidden(mask.with_suffix(".occlusion.png"), parse.occlusion)
        write_revision(mask, path, parse.revision, parse.classes)


def write_revision(
    mask: Path, photo: Path, revision: lafr.Revision, classes: Sequence[str]
) -> None:
    height, width = revision.labels.shape
    described = {"generator": GENERATOR, "photo": photo.name, "width": width, "height": height}
    elements = [element.as_dict() for element in revision.elements]
    write_json(mask.with_suffix(".json"), described | {"elements": elements}, indent=None)
    write_mask(mask, revision.labels, classes)
