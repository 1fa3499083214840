"""The chart of the docs: a panel for each case, with a bar for each side."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.harness import tables
from benchmarks.harness.timing import Row

COLUMNS = 2
OURS, SLOWER, FASTER = "#1f6fb4", "#b4b9c0", "#e08a2e"


def draw(rows: list[Row], path: Path) -> None:
    lines = -(-len(rows) // COLUMNS)
    figure = Figure(figsize=(10, 0.5 + 1.9 * lines), dpi=110, layout="constrained")
    figure.suptitle(
        "Median milliseconds; shorter is better. In brackets, how many times faster we are.\n"
        "Orange marks a peer that beats us. Whiskers span the rounds.",
        fontsize=10,
    )
    for index, row in enumerate(rows):
        _panel(figure.add_subplot(lines, COLUMNS, index + 1), row)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def _panel(axes: Axes, row: Row) -> None:
    ours, sides = row["ms"], {name: row["sides"][name] for name in ("ours", *row["peers"])}
    longest = max(side["highest_ms"] for side in sides.values())
    for place, (name, side) in enumerate(sides.items()):
        ms, label = side["ms"], tables.number(side["ms"])
        colour = OURS if name == "ours" else FASTER if ms < ours else SLOWER
        axes.barh(place, ms, color=colour, height=0.7)
        axes.hlines(place, side["lowest_ms"], side["highest_ms"], "#333333", linewidth=1)
        label += "" if name == "ours" else f" ({ms / ours:.2f}x)"
        axes.text(side["highest_ms"] + 0.015 * longest, place, label, va="center", fontsize=9)
    axes.set_yticks(range(len(sides)), ["facade-jax", *row["peers"]], fontsize=9)
    axes.set(xlim=(0, 1.38 * longest), ylim=(len(sides) - 0.4, -0.6), xticks=[])
    axes.set_title(row["case"], fontsize=10, fontweight="bold", loc="left")
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.tick_params(left=False)
