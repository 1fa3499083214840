"""Loading a config file, and overriding its fields with text from the command line."""

import ast
import difflib
import functools
import math
import runpy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flax.traverse_util import flatten_dict
from ml_collections import ConfigDict

from facade_jax.errors import FacadeError

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the configs inside the package; a checkout holds them beside it.
SHIPPED = (_PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent) / "configs"


def load_config(name: str | Path, overrides: Mapping[str, Any] | None = None) -> ConfigDict:
    """The config in a file, or a shipped one by name. "NAME:VARIANT" picks one of its variants.

    `overrides` maps dotted fields to values, or to the text of values.
    """
    file, _, variant = str(name).partition(":")
    path = _find(file)
    try:
        get_config = runpy.run_path(str(path))["get_config"]
        config = get_config(variant) if variant else get_config()
    except FacadeError:
        raise
    except Exception as error:  # The file is the user's own code.
        # For a mistyped field, ml_collections goes on to print every other one.
        reason = str(error).split(" and cannot be added")[0].strip("'").partition("\n")[0]
        raise FacadeError(f"{path}: {type(error).__name__}: {reason}") from error
    if not isinstance(config, ConfigDict):
        raise FacadeError(f"{path}: get_config() must return the config")

    fields = flat_fields(config)
    for field, value in (overrides or {}).items():
        if field not in fields:
            close = difflib.get_close_matches(field, fields, n=1, cutoff=0.5)
            hint = f"; did you mean config.{close[0]}?" if close else ""
            raise FacadeError(f"config.{field} is not a field{hint}")
        *sections, key = field.split(".")
        functools.reduce(getattr, sections, config)[key] = _like(fields[field], value, field)
    return config


def flat_fields(config: ConfigDict) -> dict[str, Any]:
    return flatten_dict(config.to_dict(), sep=".")


def _find(name: str) -> Path:
    path = Path(name).expanduser()
    shipped = SHIPPED / f"{path.name.removesuffix('.py')}.py"
    if path.is_file():
        return path
    if shipped.is_file() and str(path.parent) in (".", "configs"):
        return shipped
    names = ", ".join(sorted(file.stem for file in SHIPPED.glob("*.py")))
    raise FacadeError(f"{name}: no such config file, nor one of {names}")


def _like(example: Any, value: Any, field: str) -> Any:
    """`value` in the type of `example`."""
    if isinstance(example, str):
        return str(value)
    wrong = FacadeError(f"config.{field} takes a value like {example}, not {value!r}")
    if isinstance(value, str):
        try:
            value = ast.literal_eval(value.capitalize())
        except (SyntaxError, ValueError):
            raise wrong from None
    if isinstance(example, tuple) and isinstance(value, tuple | list):
        return tuple(_like(example[0], item, field) for item in value)
    is_number = isinstance(value, int | float) and not isinstance(example, tuple)
    if is_number and math.isfinite(value) and type(example)(value) == value:
        return type(example)(value)
    raise wrong
