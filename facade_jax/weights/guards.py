"""A stranger's saved model must not choose what is read, nor ask for any memory or time."""

from pathlib import Path
from typing import Any

from flax.traverse_util import flatten_dict

from facade_jax.errors import FacadeError

LARGEST = 4096
"""Of a tile's side, and of any setting."""
_NUMERIC = ("model", "window", "heights", "opening_size", "normalisation", "plug_in")


def check_inside(file: Path, folder: Path) -> None:
    is_ours = folder.parent == Path(__file__).parent  # An installer may link the package's files.
    if not (is_ours or file.resolve().is_relative_to(folder.resolve())):
        raise FacadeError(f"{file}: is a link to outside the model's folder; copy the file in")
    if file.exists() and not file.is_file():
        raise FacadeError(f"{file}: is not a plain file")


def check_numbers(path: Path, description: dict[str, Any]) -> None:
    fields = {key: description.get(key) for key in _NUMERIC}
    for name, values in flatten_dict(fields, sep=".").items():
        values = values if isinstance(values, list) else [values]
        is_size = name in ("window", "heights")
        most = 64 if "depth" in name else 20_000 if name == "heights" else LARGEST
        fits = [type(x) is int and 1 <= x <= most for x in values] if is_size else []
        fits += [abs(x) <= most for x in values if isinstance(x, int | float)]
        if name.startswith("normalisation."):
            fits += [
                isinstance(x, int | float) and (x != 0 or name.endswith("mean")) for x in values
            ]
        if len(values) > 16 or not all(fits):
            raise FacadeError(f"{path}: {name} is {str(values)[:60]}, which is beyond its limits")
