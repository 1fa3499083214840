"""Finding a file by its name, however a tool or a system has spelt it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import PHOTO_SUFFIXES

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")
"""Label Studio puts it before the name of each photo that it is given."""


class _Spelling(NamedTuple):
    steps: tuple[str, ...]
    """The folders and the stem, in the form in which they are compared."""
    suffix: str
    stem: str
    """As it was written."""


def _spelling(name: str) -> _Spelling:
    # Web tools write %C3%A7 and turn spaces into underscores, macOS writes accents as separate
    # characters, and Windows ignores case.
    *folders, stem = re.split(r"[/\\]|\?d=", unquote(name))
    base, dot, extension = stem.rpartition(".")
    suffix = dot + extension.lower()
    stem, suffix = (base, suffix) if suffix in PHOTO_SUFFIXES else (stem, "")
    steps = [step for step in folders if step not in ("", ".")] + [stem]
    keys = (unicodedata.normalize("NFKC", step).casefold().replace(" ", "_") for step in steps)
    return _Spelling(tuple(keys), suffix.replace(".jpeg", ".jpg"), stem)


class Names[T: Hashable]:
    """Things by their paths. A thing may have several."""

    def __init__(self, named: Iterable[tuple[PurePath | str, T]]) -> None:
        self._by_ending: dict[tuple[str, ...], list[tuple[_Spelling, T]]] = defaultdict(list)
        for name, thing in named:
            own = _spelling(str(name))
            for start in range(len(own.steps)):
                self._by_ending[own.steps[start:]].append((own, thing))

    def find(
        self,
        name: str,
        source: Path,
        *,
        whole: bool = False,
        prefer: Callable[[T], Any] = lambda _: 0,
    ) -> T | None:
        """What shares the longest ending with `name`, which may be another machine's path.

        With `whole`, all folders must agree. `source` is the file in which the name stands.
        """
        steps, suffix, stem = _spelling(name)
        for last in dict.fromkeys([steps[-1], _UPLOAD_PREFIX.sub("", steps[-1])]):
            for start in range(1 if whole else len(steps)):
                ending = (*steps[start:-1], last)
                fits = [
                    ((prefer(thing), own.steps == ending, own.stem == stem), thing)
                    for own, thing in self._by_ending.get(ending, ())
                    if (own.steps == ending or not whole)
                    and (own.suffix == suffix or not (own.suffix and suffix))
                ]
                if fits:
                    best = max(fit for fit, _ in fits)
                    first, *others = dict.fromkeys(thing for fit, thing in fits if fit == best)
                    if others:
                        raise FacadeError(f"{source}: {name} may be {first} or {others[0]}")
                    return first
        return None
