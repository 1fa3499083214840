"""Completing the masks of any model, and revising them along the lines of their photos."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facade_jax import lafr
from facade_jax.data.datasets import open_masks
from facade_jax.data.mask_folder import MaskFolder
from facade_jax.data.masks import hold_ids, read_hidden
from facade_jax.data.photos import read_photo
from facade_jax.data.pictures import write_picture
from facade_jax.errors import FacadeError, check_choice, naming
from facade_jax.jobs.results import write_revision
from facade_jax.jobs.runner.jobs import Jobs, Outcome, Photos, photos_in
from facade_jax.jobs.runner.matching import hidden_masks, hidden_masks_of, masks_of_photos
from facade_jax.jobs.runner.reruns import Work
from facade_jax.lafr.roles import named_targets
from facade_jax.vocabulary import WINDOWS, classes_among

if TYPE_CHECKING:
    from facade_jax.inference.completion import Completer

_STAGES = ".stages.jpg"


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
    mask_files = {path.resolve() for path in (*map(folder.path, folder.stems), *given.values())}
    jobs = Jobs(photos, out, find=partial(photos_in, is_mask=lambda x: x.resolve() in mask_files))
    jobs.keep_out_of(filter(None, (masks, occlusion)))
    named_targets(targets or (), folder.own_classes)  # Refuses a wrong name once.
    if not occlusion and (iterations or completion):
        raise FacadeError("the completion needs to know what is hidden: give --occlusion")
    hidden, completer = hidden_masks_of(jobs.names, given, occlusion) if occlusion else None, None
    if occlusion and iterations != 0 and classes_among(WINDOWS, folder.own_classes):
        from facade_jax.inference.completion import Completer  # The revision alone needs no JAX.

        completer = Completer(completion, iterations)
    jobs.list_classes(folder.own_classes)
    return _Refining(jobs, folder, hidden, completer, stages, rule=rule, targets=targets).run()


class _Refining(Work):
    task = "refining"

    def __init__(
        self,
        jobs: Jobs,
        masks: MaskFolder,
        hidden: dict[Path, Path] | None,
        completer: "Completer | None",
        stages: bool,
        **revision: Any,
    ) -> None:
        super().__init__(
            jobs, (masks.own_classes, completer and completer.saved.fingerprint(), revision)
        )
        self._masks, self._hidden, self._completer = masks, hidden, completer
        self._read_hidden = partial(read_hidden, among_ids=hold_ids((hidden or {}).values()))
        self._stems, self._revision = masks_of_photos(jobs.names, masks.stems), revision
        self.endings = (".json", _STAGES) if stages else (".json",)

    def sources(self, path: Path) -> list[Path]:
        if path not in self._stems:
            raise FacadeError(f"{path}: has no mask of its own in {self._masks.folder}")
        if self._hidden and path not in self._hidden:
            raise FacadeError(f"{path}: has no occlusion mask of its own")
        hidden = [self._hidden[path]] if self._hidden else []
        return [path, self._masks.path(self._stems[path]), *hidden]

    def make(self, path: Path, name: str, stamp: str) -> None:
        photo = read_photo(path)
        labels = self._masks.read_own(self._stems[path], photo.shape)
        hidden = self._read_hidden(self._hidden[path], photo.shape) if self._hidden else None
        classes = self._masks.own_classes
        with naming(path):
            if self._completer and hidden is not None:
                labels = self._completer.labels(labels, classes, hidden)
            revision = lafr.revise(photo, labels, classes, occlusion=hidden, **self._revision)
        self.withdraw(name)
        if _STAGES in self.endings:
            picture = lafr.draw_stages(photo, labels, revision, classes)
            write_picture(self.jobs.file(name, _STAGES), picture)
        write_revision(self.jobs.file(name, ".png"), path, revision, classes, stamp)
