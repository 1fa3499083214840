"""Class lists: their colours, their files, and matching one list to another by name."""

import hashlib
import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.files import read_json, write_json
from facade_jax.imaging.class_tables import TABLES, read_table
from facade_jax.vocabulary import IGNORE, class_key

CLASSES_FILE = "classes.json"
Colour = tuple[int, int, int]

ECP_COLOURS: dict[str, Colour] = {
    "window": (255, 0, 0),
    "wall": (255, 255, 0),
    "balcony": (128, 0, 255),
    "door": (255, 128, 0),
    "roof": (0, 0, 255),
    "sky": (128, 255, 255),
    "shop": (0, 255, 0),
    "chimney": (128, 128, 128),
}
IGNORE_COLOUR: Colour = (0, 0, 0)

# Classes that many datasets have get a colour that suggests them.
_NAMED_COLOURS: dict[str, Colour] = ECP_COLOURS | {
    "background": (64, 64, 64),
    "balcony-fence": (128, 64, 255),
    "building": (255, 255, 128),
    "car": (0, 128, 255),
    "facade": (255, 192, 64),
    "garage": (224, 0, 160),
    "ground": (150, 110, 70),
    "hidden": (0, 170, 110),
    "other": (64, 64, 128),
    "people": (255, 0, 255),
    "street": (128, 64, 128),
    "traffic-infrastructure": (0, 255, 255),
    "tree": (0, 128, 0),
    "vegetation": (0, 128, 64),
}


def palette(classes: Sequence[str]) -> np.ndarray:
    """uint8 (classes, 3): a distinct colour for each class, which follows from its name."""
    taken = {IGNORE_COLOUR, *_NAMED_COLOURS.values()}
    colours = dict(_NAMED_COLOURS)
    for key in sorted(set(map(class_key, classes)) - set(colours)):
        colours[key] = _free_colour(key, taken)
        taken.add(colours[key])
    return np.array([colours[class_key(name)] for name in classes], np.uint8).reshape(-1, 3)


def label_table(values: Sequence | np.ndarray, rest: int = IGNORE) -> np.ndarray:
    """uint8 (256, ...): a value for each class, and `rest` for the labels that are no class."""
    table = np.full((256, *np.shape(values)[1:]), rest, np.uint8)
    table[: len(values)] = values
    return table


def colour_table(classes: Sequence[str]) -> np.ndarray:
    """uint8 (256, 3): the colour of every label, with black for those that are no class."""
    return label_table(palette(classes), 0)


def _free_colour(key: str, taken: set[Colour]) -> Colour:
    """A point of a coarse colour grid, so that any two classes are easy to tell apart."""
    for attempt in itertools.count():
        # The grid of 125 colours is refined only for lists that could use it up.
        step = 64 if len(taken) < 100 else 32
        digest = hashlib.sha256(f"{key}:{attempt}".encode()).digest()
        red, green, blue = (min(255, byte % (256 // step + 1) * step) for byte in digest[:3])
        if (red, green, blue) not in taken:
            break
    return red, green, blue


def checked_classes(names: object, source: Path | str) -> tuple[str, ...]:
    """`names` as a class list, if it is one; `source` is where it was read."""
    if not isinstance(names, list) or not names or not all(isinstance(n, str) for n in names):
        raise FacadeError(f'{source}: expected a list of class names, such as ["wall", "window"]')
    if len(names) > IGNORE:
        raise FacadeError(f"{source}: {len(names)} classes, but the limit is {IGNORE}")
    keys = [class_key(name) for name in names]
    for name, key in zip(names, keys, strict=True):
        if not key:
            raise FacadeError(f"{source}: class {keys.index(key)} has no name")
        if keys.count(key) > 1:
            raise FacadeError(f"{source}: the class {name!r} is listed twice")
    return tuple(name.strip() for name in names)


def class_file(folder: Path) -> Path | None:
    """Its classes.json, or else the list that CVAT or Roboflow exported there."""
    return next((x for name in (CLASSES_FILE, *TABLES) if (x := folder / name).exists()), None)


def read_classes(path: Path) -> tuple[str, ...]:
    """The names, by index, in a class file."""
    if path.name in TABLES:
        return checked_classes([name for name, _ in read_table(path)], path)
    names = read_json(path)
    return checked_classes(list(names) if _colours(names, path) is not None else names, path)


def check_same_classes(folder: Path, classes: Sequence[str]) -> bool:
    """Whether it has its classes.json. Refuses a folder that lists other classes."""
    if (listed := folder / CLASSES_FILE).exists() and read_classes(listed) != tuple(classes):
        raise FacadeError(f"{folder}: holds masks with other classes; choose another output folder")
    return listed.exists()


def write_classes(folder: Path, classes: Sequence[str]) -> None:
    write_json(folder / CLASSES_FILE, list(classes), indent=None)


def read_colours(path: Path) -> np.ndarray | None:
    """uint8 (classes, 3), if the file gives each name [red, green, blue] or "#rrggbb"."""
    return _colours(dict(read_table(path)) if path.name in TABLES else read_json(path), path)


def _colours(given: object, path: Path) -> np.ndarray | None:
    if not (isinstance(given, dict) and given):
        return None
    try:
        colours = [
            bytes.fromhex(x.removeprefix("#")) if isinstance(x, str) else bytes(list(x))
            for x in given.values()
        ]
    except (TypeError, ValueError):
        return None
    if any(len(colour) != 3 for colour in colours):
        return None
    if len(set(colours)) < len(colours):
        raise FacadeError(f"{path}: two classes have the same colour")
    return np.array(list(map(list, colours)), np.uint8)
