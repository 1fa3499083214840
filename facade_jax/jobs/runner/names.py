"""A name for each photo's results, such that none overwrites another, and one for its row."""

import itertools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from facade_jax.imaging.results import without_extension


def result_names(
    within: Mapping[Path, str], patterns: Sequence[str] = ("{}",), taken: Iterable[str] = ()
) -> dict[Path, str]:
    """Each photo's path within its input folder, without the extension.

    A photo keeps its extension (`a_jpg`), and if need be gets a number, where it would share its
    name with another, or one of its files with another photo or with those that are `taken`.
    """
    used, names = set(map(_key, taken)), {}

    def take(photo: Path, name: str) -> bool:
        files = [_key(pattern.replace("{}", name)) for pattern in patterns]
        if is_free := used.isdisjoint(files):
            used.update(files)
            names[photo] = name
        return is_free

    plain = {photo: without_extension(Path(path)).as_posix() for photo, path in within.items()}
    claims = Counter(map(_key, plain.values()))
    for photo in sorted(plain, key=lambda photo: len(plain[photo])):
        if claims[_key(plain[photo])] == 1:
            take(photo, plain[photo])
    numbers = defaultdict[str, itertools.count](lambda: itertools.count(2))
    for photo in (photo for photo in plain if photo not in names):
        name = longer = f"{plain[photo]}_{photo.suffix.lstrip('.')}"
        while not take(photo, name):
            name = f"{longer}_{next(numbers[longer])}"
    return {photo: names[photo] for photo in plain}


def titles(within: Mapping[Path, str]) -> dict[Path, str]:
    """Each photo's path within its input folder, after as few more folders as make it unique."""
    found = dict(within)
    for _ in range(max((len(photo.absolute().parts) for photo in within), default=0)):
        claims = Counter(found.values())
        if not (clashing := [photo for photo, title in found.items() if claims[title] > 1]):
            break
        for photo in clashing:
            found[photo] = "/".join(photo.absolute().parts[1:][-found[photo].count("/") - 2 :])
    return found


def _key(name: str) -> str:
    """Names that macOS or Windows would take for the same file have the same key."""
    return unicodedata.normalize("NFC", name).casefold()
