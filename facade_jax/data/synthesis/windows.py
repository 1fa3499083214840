"""Painting windows and the balconies in front of them."""

import numpy as np

from facade_jax.data.synthesis.canvas import Canvas, Rect, scaled
from facade_jax.data.synthesis.chance import pick
from facade_jax.data.synthesis.lighting import Light, cast_shadow
from facade_jax.data.synthesis.style import Style

CURTAINS = [(196, 196, 194), (170, 174, 180), (190, 180, 160), (140, 146, 154)]
LAMPLIGHT = (255, 250, 170)


def paint_ledge(canvas: Canvas, box: Rect, depth: float, style: Style, light: Light) -> None:
    """A sill, cornice or slab that juts out of the wall."""
    cast_shadow(canvas, box, depth, light)
    canvas.fill(box, style.trim)
    canvas.shade(box.between(box.bottom, box.bottom + 0.35 * box.height), 0.86)


def paint_surround(canvas: Canvas, box: Rect, style: Style, light: Light) -> None:
    """What belongs to the wall round a window: moulding, sill, hood and shutters."""
    moulding = box.grown(style.surround, style.surround)
    canvas.shade(moulding.grown(0.04, 0.02), 0.86)
    canvas.fill(moulding, style.trim)
    paint_ledge(canvas, moulding.between(box.bottom - 0.13, box.bottom), 0.16, style, light)
    if style.hoods:
        hood = moulding.grown(0.1, 0).between(moulding.top + 0.08, moulding.top + 0.2)
        paint_ledge(canvas, hood, 0.16, style, light)
    if style.shutters:
        for left in (box.left - 0.48, box.right + 0.02):
            leaf = Rect(left, box.bottom, left + 0.46, box.top)
            canvas.shade(leaf.grown(0.03, 0.03), 0.7)
            canvas.fill(leaf, style.shutters)
            for panel in (leaf._replace(top=leaf.top - 1), leaf._replace(bottom=leaf.top - 1)):
                canvas.shade(panel.grown(-0.08, -0.07), 0.8)


def paint_window(
    canvas: Canvas, box: Rect, rng: np.random.Generator, style: Style, light: Light
) -> None:
    canvas.fill(box, style.frame, "window")
    glass = box.grown(-0.09, -0.09)
    _paint_glass(canvas, glass, rng, light)
    for leaf in glass.columns(3 if box.width > 1.6 else 2)[1:]:
        canvas.fill(Rect(leaf.left - 0.045, box.bottom, leaf.left + 0.045, box.top), style.frame)
    for row in range(1, style.pane_rows):
        level = glass.top - glass.height * row / max(style.pane_rows, 3.5)
        canvas.fill(glass.between(level - 0.02, level + 0.02), style.frame)
    if rng.random() < 0.13:
        blind = box._replace(bottom=box.top - box.height * rng.uniform(0.2, 0.7))
        canvas.fill(blind, pick(rng, CURTAINS))
        canvas.courses(blind, 0.13, 0.88, 0.03)
    shade_recess(canvas, box, light)


def shade_recess(canvas: Canvas, box: Rect, light: Light) -> None:
    """The shadow that the wall throws into an opening."""
    lintel = box.top - 0.2
    canvas.shade(box.between(lintel, box.top), 0.85 * light.shadow)
    jamb = 0.05 + 0.16 * abs(light.slant)
    left = box.left if light.slant >= 0 else box.right - jamb
    canvas.shade(Rect(left, box.bottom, left + jamb, lintel), light.shadow)


def paint_balcony(canvas: Canvas, box: Rect, style: Style, light: Light) -> None:
    slab = box.between(box.bottom, box.bottom + 0.16)
    paint_ledge(canvas, slab, 0.5 if box.width > 3 else 0.3, style, light)
    railing = box._replace(bottom=slab.top)
    canvas.shade(railing, 0.74)
    canvas.label(box, "balcony")

    inside = railing.grown(-0.03, -0.03)
    canvas.bars(inside, 0.15 if style.railing == "bars" else 0.4, style.iron, 0.025)
    if style.railing != "bars":
        # One closed figure in each panel: a diamond, or with more corners a ring.
        turn = np.linspace(0, 2 * np.pi, 5 if style.railing == "lattice" else 13)
        panels = np.array(inside.columns(max(1, round(inside.width / 0.4))))
        centres = (panels[:, None, :2] + panels[:, None, 2:]) / 2
        figure = np.stack([0.19 * np.cos(turn), 0.3 * np.sin(turn)], axis=1)
        canvas.lines(centres + figure, style.iron, 0.025)
    canvas.fill(railing.between(railing.top - 0.06, railing.top), style.iron)
    canvas.fill(railing.between(railing.bottom + 0.04, railing.bottom + 0.08), style.iron)


def _paint_glass(canvas: Canvas, glass: Rect, rng: np.random.Generator, light: Light) -> None:
    """A dark or lit room behind an uneven reflection of the sky, and perhaps curtains."""
    ripples = rng.random((4, 3, 1))
    if rng.random() < light.lamps:
        canvas.stretch(glass, (0.85 + 0.3 * ripples) * LAMPLIGHT)
        return
    # Higher windows mirror more sky, and less of the houses opposite.
    reflectance = rng.random() ** 1.5 * min(0.25 + 0.03 * glass.top, 0.65)
    sky = (np.array(light.zenith) + light.horizon) / 2
    canvas.stretch(glass, 24 + reflectance * (0.45 + 0.75 * ripples) * sky)
    if rng.random() < 0.45:
        cloth = scaled(pick(rng, CURTAINS), rng.uniform(0.65, 1))
        folds = rng.uniform(0.75, 1.05, (1, 5, 1)) * cloth
        drawn = glass.width * rng.uniform(0.18, 0.5)
        canvas.stretch(glass._replace(right=glass.left + drawn), folds)
        canvas.stretch(glass._replace(left=glass.right - drawn), folds)
