"""A picture of each stage's loss (the RPCNet paper's Figure 10)."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facade_jax.imaging.pictures import side_by_side
from facade_jax.training.logs import METRICS_FILE

WIDTH, HEIGHT = 420, 300
LEFT, TOP, RIGHT, BOTTOM = 44, 10, WIDTH - 26, HEIGHT - 36
POINTS = 200


def loss_curves(workdirs: Mapping[str, Path]) -> np.ndarray:
    """A panel for each named run, all on one scale."""
    curves = {f"Loss: {name}": _losses(workdir) for name, workdir in workdirs.items()}
    # The first steps would otherwise squash the rest.
    highest = max(min(y.max(), 3 * np.median(y)) for _, y in curves.values())
    return side_by_side({title: _panel(*curve, highest) for title, curve in curves.items()})


def _losses(workdir: Path) -> tuple[np.ndarray, np.ndarray]:
    rows = map(json.loads, (workdir / METRICS_FILE).read_text().splitlines())
    logged = np.array([(row["step"], row["loss"]) for row in rows if "loss" in row] or [(0, 0)])
    groups = np.array_split(logged, min(POINTS, len(logged)))
    return np.array([g[-1, 0] for g in groups]), np.array([g[:, 1].mean() for g in groups])


def _panel(steps: np.ndarray, losses: np.ndarray, highest: float) -> np.ndarray:
    panel, font = Image.new("RGB", (WIDTH, HEIGHT), "white"), ImageFont.load_default(12)
    draw = ImageDraw.Draw(panel)
    for share in np.linspace(0, 1, 5).tolist():
        x, y = LEFT + share * (RIGHT - LEFT), BOTTOM - share * (BOTTOM - TOP)
        draw.line((LEFT, y, RIGHT, y), "gainsboro")
        draw.text((LEFT - 6, y), f"{share * highest:.2f}", "black", font, anchor="rm")
        draw.text((x, BOTTOM + 4), f"{share * steps[-1]:,.0f}", "black", font, anchor="mt")
    draw.text(((LEFT + RIGHT) / 2, HEIGHT - 2), "step", "black", font, anchor="mb")
    first = np.argmax(losses <= highest)
    across = np.interp(steps[first:], (0, steps[-1]), (LEFT, RIGHT))
    down = np.interp(losses[first:], (0, highest), (BOTTOM, TOP))
    draw.line(list(zip(across.tolist(), down.tolist(), strict=True)), "steelblue", 2, "curve")
    return np.asarray(panel)
