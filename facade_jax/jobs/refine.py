"""Completing the masks of any model, and revising them along the lines of their photos."""

from collections.abc import Sequence
from pathlib import Path

from facade_jax import lafr
from facade_jax.data.datasets import open_masks
from facade_jax.errors import FacadeError, check_choice, naming
from facade_jax.imaging.masks.files import hold_ids, read_hidden
from facade_jax.imaging.photo import open_photo
from facade_jax.imaging.pictures import write_picture
from facade_jax.inference.parse import Parse
from facade_jax.jobs.runner import Drafts, Job, Outcome, Photos, photos_in, running
from facade_jax.jobs.runner.matching import hidden_masks, hidden_masks_of, masks_of_photos
from facade_jax.lafr.roles import named_targets
from facade_jax.vocabulary import WINDOWS, classes_among

REFINE = Job("refine", "refining", ("{}.png", "{}.json", "{}.stages.jpg"))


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
    if not masks.is_dir():
        raise FacadeError(f"{masks}: no such folder")
    folder = open_masks(masks, classes)
    given = hidden_masks(occlusion) if occlusion else {}
    mask_files = {stem: folder.path(stem) for stem in folder.stems}
    inputs = photos_in(photos, [*mask_files.values(), *given.values()])
    if Path(out).expanduser().resolve() == masks.resolve():
        raise FacadeError(f"{out}: holds the masks to refine; choose another output folder")
    names, stems = folder.own_classes, masks_of_photos(inputs.within, mask_files)
    named_targets(targets or (), names)  # Refuses a wrong name once.
    if not occlusion and (iterations or completion):
        raise FacadeError("the completion needs to know what is hidden: give --occlusion")
    hidden, completer = hidden_masks_of(inputs.within, given, occlusion) if occlusion else {}, None
    if occlusion and iterations != 0 and classes_among(WINDOWS, names):
        from facade_jax.inference.completion import Completer  # The revision alone needs no JAX.

        completer = Completer(completion, iterations)
    among_ids, revision = hold_ids(hidden.values()), {"rule": rule, "targets": targets}

    def sources(path: Path) -> dict[str, Path | None]:
        if path not in stems:
            run.photo(path)  # It may itself be a mask, or no picture at all.
            raise FacadeError(f"{path}: has no mask of its own in {masks}")
        if occlusion and path not in hidden:
            raise FacadeError(f"{path}: has no occlusion mask of its own")
        return {"mask": mask_files[stems[path]], "occlusion": hidden.get(path)}

    def make(path: Path, drafts: Drafts) -> None:
        photo = open_photo(path)
        labels = folder.read_own(stems[path], photo.pixels.shape)
        behind = read_hidden(hidden[path], photo.pixels.shape, among_ids) if occlusion else None
        with naming(path):
            if completer and behind is not None:
                labels = completer.labels(labels, names, behind)
            parse = Parse.of_mask(photo, labels, names, occlusion=behind, **revision)
        if stages:
            picture = lafr.draw_stages(photo.pixels, labels, parse.revision, names)
            write_picture(drafts("{}.stages.jpg"), picture)
        parse.write_labels(drafts("{}"))

    network = completer and (completer.saved.fingerprint(), iterations)
    settings = {"classes": names, **revision, "stages": stages, "completion": network}
    with running(REFINE, inputs, out) as run:
        run.list_classes(names)
        return run.each(make, None, settings, sources)
