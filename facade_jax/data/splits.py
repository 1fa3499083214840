"""Dividing a dataset into training, validation and test photos."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.parts import listed_names, shuffled, stems_named
from facade_jax.errors import FacadeError, name_some
from facade_jax.files import read_json

_PUBLISHED = Path(__file__).parent / "published_splits"
_VALIDATION_NAMES = ("val", "valid", "validation")


class Split(NamedTuple):
    train: Dataset
    validation: Dataset
    test: Dataset


def split_dataset(
    dataset: Dataset,
    split_file: Path | str | None = None,
    split: str | None = None,
    folds: int = 0,
    seed: int = 0,
    validation: int = 0,
) -> Split:
    """Splits by a file of test lists, into seeded folds, or else as the dataset itself does.

    `split` names the list, the fold (from "1") or the dataset's own part to test on.
    `validation` is the number of photos to take out of the training part.
    """
    split = str(split) if split not in (None, "") else None
    if split_file and folds:
        raise FacadeError("give either a split file or a number of folds, not both")
    if split_file:
        test = _listed_stems(dataset, _find_split_file(split_file), split)
    elif folds:
        test = _fold(dataset, folds, split, seed)
    else:
        test = _own_part(dataset, split)
    train = (
        set(dataset.stems) - test if split_file or folds else set(dataset.parts.get("train", ()))
    )

    if validation < 0 or (validation and validation >= len(train)):
        raise FacadeError(
            f"cannot take {validation} validation photos out of {len(train)} training photos"
        )
    held = set(shuffled(train, f"validation {seed}")[:validation])
    return Split(*(dataset.subset(sorted(stems)) for stems in (train - held, held, test)))


def published_split_names() -> list[str]:
    """The split files that ship with the package, which are found by these names."""
    return sorted(path.stem for path in _PUBLISHED.glob("*.json"))


def _find_split_file(split_file: Path | str) -> Path:
    path = Path(split_file).expanduser()
    if path.is_file():
        return path
    name = str(split_file).removesuffix(".json")
    if name in published_split_names():
        return _PUBLISHED / f"{name}.json"
    raise FacadeError(
        f"{path}: no such split file, nor one of {', '.join(published_split_names())}"
    )


def _listed_stems(dataset: Dataset, path: Path, split: str | None) -> set[str]:
    names = [name.strip() for name in _read_test_list(path, split) if name.strip()]
    if not names:
        raise FacadeError(f"{path}: lists no test photos")
    stems = stems_named(dataset, names, path)
    if unknown := [repr(name) for name, stem in stems.items() if stem is None]:
        raise FacadeError(f"{path}: the {dataset.name} dataset has no {name_some(unknown)}")
    return {stem for stem in stems.values() if stem is not None}


def _read_test_list(path: Path, split: str | None) -> list[str]:
    names = read_json(path) if path.suffix.lower() == ".json" else listed_names(path)
    if isinstance(names, dict):
        names = names[_choose(split, names, f"{path}")]
    elif split not in (None, "1"):
        raise FacadeError(f"{path}: holds a single list, so there is no split {split!r}")
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise FacadeError(f'{path}: expected lists of test photos, such as {{"1": ["a", "b"]}}')
    return names


def _fold(dataset: Dataset, folds: int, split: str | None, seed: int) -> set[str]:
    if not 2 <= folds <= len(dataset):
        raise FacadeError(f"folds must be from 2 to the {len(dataset)} photos, not {folds}")
    numbers = [str(number + 1) for number in range(folds)]
    fold = numbers.index(_choose(split or "1", numbers, f"a {folds}-fold partition"))
    return set(shuffled(dataset.stems, seed)[fold::folds])


def _own_part(dataset: Dataset, split: str | None) -> set[str]:
    if not dataset.parts:
        published = [name for name in published_split_names() if name.startswith(dataset.name)]
        example = f" (such as {' or '.join(published)})" if published else ""
        raise FacadeError(
            f"the {dataset.name} dataset has no split of its own: give a split file{example} "
            "and a split, or a number of folds"
        )
    if split is None and set(dataset.parts) == {"train"}:
        return set()
    if split in (None, *_VALIDATION_NAMES):
        split = next(
            (x for x in (split or "test", *_VALIDATION_NAMES) if x in dataset.parts), split
        )
    return set(dataset.parts[_choose(split, dataset.parts, f"the {dataset.name} dataset")])


def _choose(split: str | None, available: Collection[str], owner: str) -> str:
    if split is None and len(available) == 1:
        return next(iter(available))
    if split is None or split not in available:
        fault = "needs a split to be chosen" if split is None else f"has no split {split!r}"
        raise FacadeError(f"{owner} {fault}; it has {', '.join(available) or 'none'}")
    return split
