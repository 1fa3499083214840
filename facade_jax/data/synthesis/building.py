"""Painting a whole building, and the street that it stands in."""

import numpy as np

from facade_jax.data.synthesis.canvas import Canvas, Rect, Rgb, scaled
from facade_jax.data.synthesis.chance import pick, pick_colour
from facade_jax.data.synthesis.ground_floor import paint_ground_floor
from facade_jax.data.synthesis.lighting import Light
from facade_jax.data.synthesis.plan import Plan
from facade_jax.data.synthesis.style import Style
from facade_jax.data.synthesis.windows import (
    paint_balcony,
    paint_ledge,
    paint_surround,
    paint_window,
)

NEIGHBOURS = [(168, 162, 154), (150, 142, 132), (176, 164, 146), (132, 124, 120)]
CHIMNEY_POT = (168, 100, 72)
MASONRY = {"stone": (0.9, 0.42, 0.022), "brick": (0.26, 0.1, 0.07), "plaster": (1.5, 1.5, 0.01)}
"""A block's width and height, and how much blocks differ in brightness."""


def paint_street(canvas: Canvas, plan: Plan, rng: np.random.Generator) -> None:
    """The neighbours' blank walls, the pavement and the road."""
    extent, wall = canvas.extent, plan.wall
    for left, right in ((extent.left - 1, wall.left), (wall.right, extent.right + 1)):
        house = Rect(left, 0, right, wall.top * rng.uniform(0.7, 1.05))
        colour = pick_colour(rng, NEIGHBOURS)
        canvas.fill(house, colour, "other")
        canvas.courses(house, 0.5, 0.95, 0.04)
        canvas.courses(house, rng.uniform(2.8, 3.4), 0.75, 0.16)
        canvas.fill(house._replace(bottom=house.top - 0.3), scaled(colour, 0.55))
    canvas.shade(wall.grown(0.1, 0), 0.55)

    ground = extent._replace(top=0)
    kerb = -rng.uniform(0.55, 0.8)
    canvas.fill(ground, pick_colour(rng, [(98, 98, 102)]), "other")
    canvas.fill(ground.between(kerb, 0), pick_colour(rng, [(164, 160, 154)]))
    canvas.shade(ground.between(kerb - 0.1, kerb), 0.7)
    canvas.shade(ground.between(-0.1, 0), 0.75)


def paint_building(
    canvas: Canvas, plan: Plan, rng: np.random.Generator, style: Style, light: Light
) -> None:
    _paint_roof(canvas, plan, rng, style, light)
    _paint_wall(canvas, plan, rng, style, light)
    paint_ground_floor(canvas, plan, rng, style, light)
    for floor in plan.floors:
        for window in floor.windows:
            paint_surround(canvas, window, style, light)
            paint_window(canvas, window, rng, style, light)
    for floor in plan.floors:
        for balcony in floor.balconies:
            paint_balcony(canvas, balcony, style, light)


def _paint_blocks(
    canvas: Canvas, box: Rect, rng: np.random.Generator, material: str, colour: Rgb
) -> None:
    width, height, variation = MASONRY[material]
    shape = max(1, round(box.height / height)), max(1, round(box.width / width))
    # Each block is two cells wide, and every other course is shifted by one.
    cells = (1 + variation * rng.standard_normal(shape, np.float32)).repeat(2, axis=1)
    cells[::2] = np.roll(cells[::2], 1, axis=1)
    grid = np.dstack([cells * channel for channel in colour])
    canvas.stretch(box, grid, smooth=material == "plaster")
    if material == "stone":
        canvas.courses(box, box.height / shape[0], 0.94, 0.02)


def _paint_wall(
    canvas: Canvas, plan: Plan, rng: np.random.Generator, style: Style, light: Light
) -> None:
    wall, ground_floor = plan.wall, plan.ground_floor
    canvas.label(wall, "wall")
    _paint_blocks(canvas, wall, rng, style.material, style.wall)
    if rng.random() < 0.7:
        _paint_blocks(canvas, ground_floor, rng, "stone", scaled(style.trim, 0.9))
        canvas.courses(ground_floor, 0.42, 0.78, 0.05)
    canvas.shade(wall.between(0, 0.7), 0.8)
    if rng.random() < 0.5:
        for left in (wall.left, wall.right - 0.45):
            quoins = Rect(left, ground_floor.top, left + 0.45, wall.top)
            canvas.fill(quoins, style.trim)
            canvas.courses(quoins, 0.42, 0.8, 0.04)
    for floor in plan.floors if style.string_courses else plan.floors[:1]:
        band = wall.between(floor.box.bottom - 0.04, floor.box.bottom + 0.14)
        paint_ledge(canvas, band, 0.16, style, light)

    cornice = wall._replace(bottom=wall.top - 0.28)
    paint_ledge(canvas, cornice, 0.45, style, light)
    if style.hoods:
        dentils = wall.grown(-0.2, 0).between(cornice.bottom - 0.16, cornice.bottom - 0.04)
        canvas.bars(dentils, 0.42, scaled(style.trim, 0.85), 0.1)


def _paint_roof(
    canvas: Canvas, plan: Plan, rng: np.random.Generator, style: Style, light: Light
) -> None:
    roof = plan.roof
    for _ in range(rng.integers(1, 4)):
        width = rng.uniform(0.7, 1.5)
        left = min(pick(rng, plan.bays).left, roof.right - width)
        stack = Rect(left, roof.top - 0.1, left + width, roof.top + rng.uniform(0.4, 0.9))
        canvas.fill(stack, scaled(style.wall, 0.85), "roof")
        canvas.shade(stack.between(stack.top - 0.2, stack.top - 0.12), 0.7)
        for pot in stack.between(stack.top, stack.top + 0.28).columns(round(width / 0.33)):
            canvas.fill(pot.grown(-0.09, 0), CHIMNEY_POT, "roof")

    canvas.label(roof, "roof")
    sheen = np.linspace(1.2, 0.85, 6)[:, None, None] + rng.normal(0, 0.04, (6, 24, 1))
    canvas.stretch(roof, sheen * style.roof)
    if rng.random() < 0.5:
        canvas.bars(roof.grown(-0.1, -0.05), 0.55, scaled(style.roof, 0.8), 0.03)
    else:
        canvas.courses(roof, 0.2, 0.85, 0.04)
    canvas.shade(roof._replace(bottom=roof.top - 0.12), 1.25)
    canvas.shade(roof._replace(top=roof.bottom + 0.12), 0.6)

    if roof.height > 2.2:
        for bay, width in zip(plan.bays, plan.window_widths, strict=True):
            dormer = bay.grown((0.8 * width - bay.width) / 2, 0)
            dormer = dormer.between(roof.bottom + 0.4, roof.bottom + 0.68 * roof.height)
            canvas.shade(dormer.grown(0.24, 0.16), 0.7)
            canvas.fill(dormer.grown(0.14, 0.14), scaled(style.trim, 0.92))
            cap = dormer.grown(0.24, 0).between(dormer.top + 0.12, dormer.top + 0.24)
            paint_ledge(canvas, cap, 0.1, style, light)
            paint_window(canvas, dormer, rng, style, light)
