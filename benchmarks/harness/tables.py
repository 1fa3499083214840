"""Rows of results as Markdown tables, for the terminal and the docs alike."""

import json
from typing import Any

from benchmarks.harness.timing import Row


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def markdown(header: list[str], lines: list[list[str]], text_columns: int = 1) -> str:
    """The first `text_columns` are aligned left, and the rest right."""
    widths = [max(3, *map(len, column)) for column in zip(header, *lines, strict=True)]
    rule = ["-" * w if i < text_columns else "-" * (w - 1) + ":" for i, w in enumerate(widths)]

    def line(cells: list[str]) -> str:
        padded = (
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *lines]))


def by_column(columns: dict[str, dict[str, str]]) -> str:
    """Each named column has a cell for each of the same titles."""
    titles = next(iter(columns.values()))
    return markdown(["", *columns], [[x, *(own[x] for own in columns.values())] for x in titles])


def times(rows: list[Row]) -> str:
    """Medians. In brackets is how many times faster we are, so below 1 we lose."""
    peers = list(dict.fromkeys(name for row in rows for name in row["peers"]))
    has_figures = any(row.get("figures") for row in rows)

    def line(row: Row) -> list[str]:
        theirs = (row["peers"].get(name) for name in peers)
        cells = ["" if ms is None else f"{number(ms)} ({ms / row['ms']:.2f}x)" for ms in theirs]
        figures = "; ".join(f"{number(x)} {unit}" for unit, x in row.get("figures", {}).items())
        return [f"`{row['case']}`", number(row["ms"]), *cells, *[figures] * has_figures]

    header = ["Case", "Ours, ms", *(f"`{name}`" for name in peers), *["Also"] * has_figures]
    notes = [
        f"- `{row['case']}` lacks `{side}`: {reason}"
        for row in rows
        for side, reason in row.get("left_out", {}).items()
    ]
    return f"{markdown(header, [line(row) for row in rows])}\n\n{'\n'.join(notes)}".strip()


def details(rows: list[Row]) -> str:
    """A line for each side of each case."""

    def cells(side: dict[str, Any]) -> list[str]:
        share, difference = side.get("ceiling_share"), side.get("difference")
        return [
            number(side["ms"]),
            f"{number(side['lowest_ms'])} to {number(side['highest_ms'])}",
            f"{side['compile_s']:.1f} {side['cache']}".strip(),
            number(side["peak_mb"]) if "peak_mb" in side else "",
            "" if share is None else f"{share:.0%}",
            "" if difference is None else f"{difference:.1e}",
        ]

    lines = [
        ["" if index else f"`{row['case']}`", f"`{name}`", *cells(side)]
        for row in rows
        for index, (name, side) in enumerate(row.get("sides", {}).items())
    ]
    header = ["Case", "Side", "Median, ms", "Range", "Compile, s", "Peak, MB", "Of ceiling"]
    return markdown([*header, "Difference"], lines, text_columns=2) if lines else ""


def everything(rows: list[Row]) -> str:
    return f"{times(rows)}\n\n{details(rows)}".strip() if rows else ""


def report(rows: list[Row], as_json: bool) -> None:
    print(json.dumps(rows, indent=2) if as_json else everything(rows), flush=True)
