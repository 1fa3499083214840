"""Completing the masks of any model, and revising them along the lines of their photos."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facade_jax import lafr
from facade_jax.data.classes import read_classes
from facade_jax.data.datasets import dataset_classes
from facade_jax.data.masks import CLASSES_FILE, MaskFolder, read_hidden
from facade_jax.data.photos import read_photo
from facade_jax.data.pictures import write_picture
from facade_jax.errors import FacadeError, check_choice
from facade_jax.lafr.roles import WINDOWS, classes_among, named_targets
from facade_jax.workflows.jobs import Jobs, Outcome, Photos
from facade_jax.workflows.matching import masks_of_photos
from facade_jax.workflows.results import write_revision


def refine(
    photos: Photos,
    masks: Path | str,
    out: Path | str,
    classes: Sequence[str] | Path | str | None = None,
    *,
    occlusion: Path | str | None = None,
    iterations: int | None = None,
    completion: Path | str | None = None,
    rule: str = "default",
    targets: Sequence[str] | None = None,
    stages: bool = False,
) -> Outcome:
    """Writes each photo's revised mask and its elements and, with `stages`, a picture of the steps.

    `classes` is a list of names, a JSON file of one, or a dataset's name. A classes.json among
    the masks takes its place. Given a folder of `occlusion` masks, hidden windows and balconies are
    first completed, by the shipped network or a saved `completion`, unless `iterations` is 0.
    """
    check_choice("the rule", rule, lafr.RULES)
    masks, occlusion = Path(masks).expanduser(), Path(occlusion).expanduser() if occlusion else None
    for given in filter(None, (masks, occlusion)):
        if not given.is_dir():
            raise FacadeError(f"{given}: no such folder")
    folder = MaskFolder(masks, _class_names(classes or masks / CLASSES_FILE))
    mask_files = {folder.path(stem).resolve() for stem in folder.stems}
    mask_files |= {path.resolve() for path in occlusion.rglob("*.png")} if occlusion else set()
    jobs = Jobs(photos, out, is_mask=lambda path: path.resolve() in mask_files)
    jobs.keep_out_of(filter(None, (masks, occlusion)))
    names = folder.own_classes
    named_targets(targets or (), names)  # Refuses a wrong name once, and not for each photo.
    stems = masks_of_photos(jobs.names, folder.stems)
    completer = None
    if not occlusion and (iterations or completion):
        raise FacadeError("the completion needs to know what is hidden: give --occlusion")
    if occlusion and iterations != 0 and classes_among(WINDOWS, names):
        from facade_jax.inference.completion import Completer  # The revision alone needs no JAX.

        completer = Completer(completion, iterations)

    def refine_photo(path: Path, name: str) -> None:
        if path not in stems:
            raise FacadeError(f"{path}: has no mask of its own in {masks}")
        photo, labels = read_photo(path), folder.read_own(stems[path])
        hidden = _read_occlusion(Path(occlusion), stems[path]) if occlusion else None
        try:
            if completer and hidden is not None:
                labels = completer.labels(labels, names, hidden)
            revision = lafr.revise(
                photo, labels, names, occlusion=hidden, rule=rule, targets=targets
            )
        except FacadeError as error:
            raise FacadeError(f"{path}: {error}") from error
        if stages:
            picture = lafr.draw_stages(photo, labels, revision, names)
            write_picture(jobs.file(name, ".stages.jpg"), picture)
        write_revision(jobs.file(name, ".png"), path, revision, names)

    return jobs.run(refine_photo, names, "refining")


def _class_names(classes: Sequence[str] | Path | str) -> Sequence[str]:
    if not isinstance(classes, Path | str):
        return classes
    path = Path(classes)
    if path.name == CLASSES_FILE and not path.exists():
        raise FacadeError(f"{path}: no such file; name the masks' classes with --classes")
    return read_classes(path) if path.suffix == ".json" else dataset_classes(str(classes))


def _read_occlusion(folder: Path, stem: str) -> np.ndarray:
    as_predicted = folder / f"{stem}.occlusion.png"
    path = as_predicted if as_predicted.exists() else folder / f"{stem}.png"
    return read_hidden(path)
