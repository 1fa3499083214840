"""A picture of each stage's loss (the RPCNet paper's Figure 10)."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from facade_jax.training.logs import METRICS_FILE

POINTS = 200


def loss_curves(workdirs: Mapping[str, Path]) -> np.ndarray:
    """A panel for each named run, all on one scale."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure((4.5 * len(workdirs), 3.2), dpi=100, layout="constrained")
    panels = figure.subplots(ncols=len(workdirs), sharey=True, squeeze=False)[0]
    highest = 0.0
    for panel, (name, workdir) in zip(panels, workdirs.items(), strict=True):
        steps, losses = _losses(workdir)
        panel.plot(steps, losses, marker=".", markersize=3)
        panel.set(title=name, xlabel="step", xlim=(0, None))
        panel.grid(alpha=0.3)
        # The first steps would otherwise squash the rest.
        highest = max(highest, min(losses.max(), 3 * np.median(losses)))
    panels[0].set(ylabel="loss", ylim=(0, 1.05 * highest or 1))
    (canvas := FigureCanvasAgg(figure)).draw()
    return np.asarray(canvas.buffer_rgba())[..., :3]


def _losses(workdir: Path) -> tuple[np.ndarray, np.ndarray]:
    rows = map(json.loads, (workdir / METRICS_FILE).read_text().splitlines())
    logged = np.array([(row["step"], row["loss"]) for row in rows if "loss" in row] or [(0, 0)])
    groups = np.array_split(logged, min(POINTS, len(logged)))
    return np.array([g[-1, 0] for g in groups]), np.array([g[:, 1].mean() for g in groups])
