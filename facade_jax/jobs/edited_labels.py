"""A LabelMe file or a mask that the user has corrected, as a parse in place of the model's."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facade_jax.data.datasets.labelme import painted_labels
from facade_jax.errors import FacadeError, naming
from facade_jax.facade.layout import Check
from facade_jax.imaging.classes import label_table
from facade_jax.imaging.masks.files import check_same_size, read_hidden, read_mask
from facade_jax.imaging.metadata import sphere_of
from facade_jax.imaging.photo import open_photo
from facade_jax.inference.parse import Parse
from facade_jax.jobs.runner import Run
from facade_jax.jobs.runner.record import LABELME
from facade_jax.pipeline.scene import Scene, scene_of, sphere_scene_of
from facade_jax.progress import warn
from facade_jax.vocabulary import IGNORE, IN_WALL, OCCLUDERS, UNKNOWN, class_key, role_of

MASK, OCCLUSION = "photos/{}.png", "photos/{}.occlusion.png"


def edited_labels(run: Run, photo: Path) -> str | None:
    """The pattern of the file that stands for the photo's parse, if one does."""
    entry, record = run.entries[photo], run.record
    has_mask = record.is_edited(entry, MASK) and run.is_unchanged(photo)
    if not record.is_edited(entry, LABELME):
        return MASK if has_mask else None
    if has_mask:
        warn(f"{record.path(entry, MASK)} is not used, since its LabelMe file is corrected too")
    return LABELME


def measured(
    run: Run, path: Path, pattern: str, classes: tuple[str, ...], corners: Sequence[float] | None
) -> Scene:
    """What hides the facade is still what the model found, with any trees that were drawn."""
    photo, entry = open_photo(path), run.entries[path]
    source, occlusion = (run.record.path(entry, x) for x in (pattern, OCCLUSION))
    hidden = np.zeros(photo.pixels.shape[:2], bool)
    if pattern == MASK:
        labels = read_mask(source, classes)
        check_same_size("", hidden.shape, source, labels.shape)
    else:
        labels, hidden = _painted(source, hidden.shape, classes)
    if occlusion.exists() and (earlier := read_hidden(occlusion)).shape == hidden.shape:
        hidden |= earlier
    parse = Parse.of_mask(photo, labels, classes, hidden)
    with naming(photo):
        sphere = sphere_of(photo.pixels, photo.metadata)
        if sphere and corners is not None:
            raise FacadeError("is a panorama, in which four corners do not outline a facade")
    scene = sphere_scene_of(parse, sphere) if sphere else scene_of(parse, corners)
    check = Check(corrected=("labels",))
    facades = [dataclasses.replace(x, check=check) for x in scene.layout.facades]
    return dataclasses.replace(scene, layout=dataclasses.replace(scene.layout, facades=facades))


def _painted(
    path: Path, size: tuple[int, ...], classes: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and what is hidden. A label that the model lacks goes by its role."""
    known = {role_of(name): at for at, name in reversed(list(enumerate(classes)))}

    def label_of(name: str) -> int:
        if name in (keys := list(map(class_key, classes))):
            return keys.index(name)
        if (role := role_of(name)) == UNKNOWN:
            raise FacadeError(f"{path}: the label {name!r} is not one of {', '.join(classes)}")
        return known.get(role, known.get("wall", IGNORE) if role in IN_WALL else IGNORE)

    def is_foreign(name: str) -> bool:
        return role_of(name) in OCCLUDERS - known.keys()

    behind, names = painted_labels(path, size, lambda name: not is_foreign(name))
    table = label_table(list(map(label_of, names)))
    return table.take(behind), painted_labels(path, size, is_foreign)[0] != IGNORE
