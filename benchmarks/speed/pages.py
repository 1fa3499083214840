"""Drawing saved results on the pages of speed: the manual's headlines, and the record's rest."""

from pathlib import Path
from typing import Any

from benchmarks.harness import machine, records, tables
from benchmarks.harness.timing import Row
from benchmarks.peers.cases import TABLE_7
from benchmarks.speed import networks
from facade_jax.progress import warn

PAGES = ("docs/speed.md", "benchmarks/records/speed.md")
CHART = "docs/images/speed.png"


def render(results: dict[str, Any], root: Path) -> None:
    from benchmarks.speed import chart

    groups = _groups(results)
    texts = {name: tables.times(rows) for name, rows in groups.items()}
    texts["machine"] = machine.in_words(results["machine"])
    if headlines := groups.get("peers"):
        texts["details"] = tables.details(headlines)
        chart.draw(headlines, root / CHART)
    marked = {name for page in PAGES for name in records.fill(root / page, texts)}
    for name in texts.keys() - marked:
        warn(f"No page has the lines <!-- benchmark: {name} --> and <!-- end -->")


def _groups(results: dict[str, Any]) -> dict[str, list[Row]]:
    """The rows of each table, by its marker's name."""
    groups: dict[str, list[Row]] = {}
    parts = {part: {"rows": []} for part in networks.PARTS} | results["parts"]
    for part, result in parts.items():
        name = "peers" if part in networks.PARTS else part
        for row in result["rows"]:
            groups.setdefault("table7" if row["case"] in TABLE_7 else name, []).append(row)
    return groups
