"""A name for each photo's results, such that no result overwrites another."""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from facade_jax.data.classes import CLASSES_FILE
from facade_jax.data.results import SIDE_FILES, without_extension

_SIDE_STEMS = tuple(Path(ending).stem for ending in SIDE_FILES)


def result_names(photos: Sequence[Path], inputs: Sequence[Path]) -> dict[Path, str]:
    """Each photo's path within its input folder, without the extension.

    Photos that would share a name keep their extension (`a_jpg`) and, if need be, get a number.
    """
    folders = [given for given in inputs if given.is_dir()]
    plain = {photo: without_extension(_within(photo, folders)).as_posix() for photo in photos}
    claims = Counter(map(_key, [*plain.values(), Path(CLASSES_FILE).stem]))
    taken, names = set(claims), {}
    for photo, name in plain.items():
        if claims[_key(name)] > 1 or _key(name).endswith(_SIDE_STEMS):
            longer = f"{name}_{photo.suffix.lstrip('.')}"
            options = itertools.chain([longer], (f"{longer}_{n}" for n in itertools.count(2)))
            name = next(option for option in options if _key(option) not in taken)
            taken.add(_key(name))
        names[photo] = name
    return names


def titles(photos: Sequence[Path], inputs: Sequence[Path]) -> dict[Path, str]:
    """What to call each photo in a table: its path within its input folder, if that is unique."""
    folders = [given for given in inputs if given.is_dir()]
    short = {photo: _within(photo, folders).as_posix() for photo in photos}
    claims = Counter(short.values())
    return {photo: x if claims[x] == 1 else photo.as_posix() for photo, x in short.items()}


def _within(photo: Path, folders: Sequence[Path]) -> Path:
    return photo.relative_to(next((f for f in folders if photo.is_relative_to(f)), photo.parent))


def _key(name: str) -> str:
    """Names that macOS or Windows would take for the same file have the same key."""
    return unicodedata.normalize("NFC", name).casefold()
