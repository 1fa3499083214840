"""The files that `predict` and `refine` both write for a photo."""

from collections.abc import Sequence
from pathlib import Path

from facade_jax import lafr
from facade_jax.data.masks import write_mask
from facade_jax.files import write_json
from facade_jax.workflows.jobs import Jobs


def write_revision(
    jobs: Jobs, photo: Path, revision: lafr.Revision, classes: Sequence[str]
) -> None:
    """The elements and then the mask, whose presence so shows that the photo is finished."""
    name, (height, width) = jobs.names[photo], revision.labels.shape
    elements = [element.as_dict() for element in revision.elements]
    described = {"photo": photo.name, "width": width, "height": height, "elements": elements}
    write_json(jobs.file(name, ".json"), described, indent=None)
    write_mask(jobs.file(name, ".png"), revision.labels, classes)
