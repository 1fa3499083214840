"""Putting saved results between the markers of a Markdown page."""

import re
from typing import Any

import machine
import tables
from cases import TABLE_7
from timing import Row

PARTS_WITH_PEERS = ("inference", "train_step", "rpcnet_iterations", "rtfp")
OTHER_PARTS = ("lafr", "pipelines", "default_model", "applications", "sweep")
_TABLE_7 = {case.name for case in TABLE_7}
_BLOCK = re.compile(r"(<!-- benchmark: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def headline_rows(results: dict[str, Any]) -> list[Row]:
    rows = (row for part in PARTS_WITH_PEERS for row in _rows(results, part))
    return [row for row in rows if row["case"] not in _TABLE_7]


def blocks(results: dict[str, Any]) -> dict[str, str]:
    """The text for each marker that there are results for."""
    headlines = headline_rows(results)
    groups = {part: _rows(results, part) for part in OTHER_PARTS} | {
        "peers": headlines,
        "table7": [row for row in _rows(results, "rpcnet_iterations") if row["case"] in _TABLE_7],
    }
    texts = {name: tables.times(rows) for name, rows in groups.items() if rows}
    if headlines:
        texts["details"] = tables.details(headlines)
    return texts | {"machine": machine.in_words(results["machine"])}


def filled(page: str, texts: dict[str, str]) -> tuple[str, list[str]]:
    """The new page, and the names of the texts for which it has no markers."""

    def fill(match: re.Match[str]) -> str:
        start, name, end = match.groups()
        return f"{start}\n{texts[name]}\n\n{end}" if name in texts else match[0]

    marked = {match[2] for match in _BLOCK.finditer(page)}
    return _BLOCK.sub(fill, page), [name for name in texts if name not in marked]


def _rows(results: dict[str, Any], part: str) -> list[Row]:
    return results["parts"][part]["rows"] if part in results["parts"] else []
