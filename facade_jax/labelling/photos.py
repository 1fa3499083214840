"""Which photos are labelled."""

from collections.abc import Sequence
from pathlib import Path

from facade_jax.data.drawn import Drawing, read_drawings
from facade_jax.data.held_out import is_held_out
from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import find_photos
from facade_jax.imaging.results import without_results
from facade_jax.progress import say
from facade_jax.text import read_text

DROPPED_FILE, DRAWN_FILE = "dropped.txt", "drawn.json"

type Photos = dict[str, Path]
"""Each file by its path from the root."""


def photos_to_label(root: Path, folders: Sequence[Path], recipe: Path) -> Photos:
    """Those in these folders of `root`, or in all of it, but none that is held out or dropped."""
    if not root.is_dir():
        raise FacadeError(f"{root}: no such folder")
    for folder in folders:
        if folder.is_absolute() or ".." in folder.parts:
            raise FacadeError(f"{folder}: give each folder by its path from {root}, and within it")
    found = without_results(find_photos([root / x for x in folders] or [root]), "painted")
    listed = recipe / DROPPED_FILE
    dropped = set(map(str.strip, read_text(listed).splitlines())) if listed.exists() else set()
    named = {path.relative_to(root).as_posix(): path for path in found}
    photos = {name: x for name, x in named.items() if name not in dropped and not is_held_out(x)}
    if not photos:
        raise FacadeError(f"{root}: each photo is held out for scoring, or is in {listed}")
    if len(photos) < len(named):
        say(f"Left out {len(named) - len(photos)} photos that are held out or dropped")
    return photos


def drawings_of(photos: Photos, recipe: Path) -> dict[str, Drawing]:
    drawings = read_drawings(recipe / DRAWN_FILE) if (recipe / DRAWN_FILE).exists() else {}
    return {name: drawing for name, drawing in drawings.items() if name in photos}
