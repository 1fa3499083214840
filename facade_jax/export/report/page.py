"""Putting the template, the style, the scripts and a survey's rows together as one file."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from facade_jax.facade import corrections
from facade_jax.facade.corrections import Correction, Subject
from facade_jax.facade.measures import Row
from facade_jax.files import write_bytes

WEB = Path(__file__).with_name("web")


class Item(NamedTuple):
    """A line of the report's table."""

    row: Row
    """Its figures with its windows and edges corrected, but without the rest of its correction."""
    subject: Subject | None
    """None if there is nothing to correct."""
    correction: Correction | None
    about: Mapping[str, Any]
    """Whatever else the page needs for that kind of survey."""


class Corrections(NamedTuple):
    read: Sequence[Correction]
    strays: Sequence[Correction]
    """Those that fit no row. The page saves them again, so that they are not lost."""


def write_page(
    path: Path, items: Sequence[Item], given: Corrections, contents: Mapping[str, Any]
) -> None:
    names = list(items[0].row) if items else []
    data = {
        "names": names,
        "items": [([x.row[name] for name in names], *x[1:]) for x in items],
        "read": [correction.time for correction in given.read],
        "strays": given.strays,
        "format_version": corrections.FORMAT_VERSION,
        "limits": {"storeys": (1, corrections.MOST_STOREYS), "height": corrections.HEIGHTS},
        **contents,
    }
    # A browser loads no module from a file, but an import map can hold the modules themselves.
    modules = {
        f"report/{x.name}": "data:text/javascript;base64," + b64encode(x.read_bytes()).decode()
        for x in sorted(WEB.glob("*.js"))
    }
    style = "".join(x.read_text("utf-8") for x in sorted(WEB.glob("*.css")))
    parts = {
        "style": f"<style>\n{style}</style>",
        "modules": f'<script type="importmap">{as_script({"imports": modules})}</script>',
        "data": f'<script id="data" type="application/json">{as_script(data)}</script>',
    }
    template = (WEB / "page.html").read_text("utf-8")
    write_bytes(path, re.sub(r"<!-- insert (\w+) -->", lambda x: parts[x[1]], template).encode())


def as_script(value: Any) -> str:
    """The page sets all of it as text, so only the script element's own end needs guarding."""
    text = json.dumps(value, separators=(",", ":"), default=msgspec.to_builtins)
    return text.replace("<", "\\u003c")
