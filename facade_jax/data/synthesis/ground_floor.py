"""Painting the ground floor: the entrance, and shops or windows on either side of it."""

import numpy as np

from facade_jax.data.synthesis.canvas import Canvas, Rect, scaled
from facade_jax.data.synthesis.chance import pick, pick_colour
from facade_jax.data.synthesis.lighting import Light, cast_shadow
from facade_jax.data.synthesis.plan import Plan
from facade_jax.data.synthesis.style import Style
from facade_jax.data.synthesis.windows import paint_surround, paint_window, shade_recess

DOORS = [(104, 66, 42), (134, 90, 52), (40, 66, 58), (42, 58, 88), (98, 40, 38), (52, 52, 54)]
SHOPS = [(40, 42, 46), (128, 38, 40), (38, 76, 62), (42, 62, 104), (206, 200, 186), (150, 110, 58)]
AWNINGS = [(168, 46, 46), (48, 98, 76), (54, 76, 124), (196, 150, 64), (110, 42, 56)]
TRADES = ["CAFE", "BOULANGERIE", "LIBRAIRIE", "FLEURS", "BISTROT", "OPTIQUE", "GALERIE", "EPICERIE"]
CREAM = (232, 224, 204)


def paint_ground_floor(
    canvas: Canvas, plan: Plan, rng: np.random.Generator, style: Style, light: Light
) -> None:
    bays = plan.bays
    entrance = pick(rng, [0, len(bays) // 2, len(bays) // 2, len(bays) - 1])
    _paint_door(canvas, bays[entrance], rng, style, light)
    has_shops = rng.random() < 0.75
    for side in (range(entrance), range(entrance + 1, len(bays))):
        while side:
            count = min(len(side), pick(rng, [2, 2, 3])) if has_shops else 1
            box = bays[side[0]]._replace(right=bays[side[count - 1]].right)
            if has_shops:
                _paint_shop(canvas, box.grown(-0.15, 0)._replace(top=box.top - 0.5), rng, light)
            else:
                margin = (box.width - plan.window_widths[side[0]]) / 2
                window = box.grown(-margin, 0).between(1.2, box.top - 0.9)
                paint_surround(canvas, window, style, light)
                paint_window(canvas, window, rng, style, light)
            side = side[count:]


def _paint_door(
    canvas: Canvas, bay: Rect, rng: np.random.Generator, style: Style, light: Light
) -> None:
    door = bay.grown(-bay.width * rng.uniform(0.16, 0.24), 0)
    door = door._replace(top=bay.top - rng.uniform(0.7, 1.1))
    canvas.shade(door.grown(0.26, 0)._replace(top=door.top + 0.26), 0.8)
    canvas.fill(door.grown(0.22, 0)._replace(top=door.top + 0.22), style.trim)
    wood = pick_colour(rng, DOORS)
    canvas.fill(door, wood, "door")
    fanlight = door._replace(bottom=door.top - 0.65).grown(-0.1, -0.08)
    canvas.fill(fanlight, (44, 50, 58))
    canvas.bars(fanlight, 0.3, wood, 0.04)
    for leaf in door.columns(2):
        canvas.shade(leaf._replace(right=leaf.left + 0.03), 0.5)
        for panel in (leaf.between(0.1, 1.0), leaf.between(0.95, fanlight.bottom - 0.05)):
            canvas.shade(panel.grown(-0.13, -0.1), 0.68)
            canvas.shade(panel.grown(-0.19, -0.16), 1.6)
    shade_recess(canvas, door, light)


def _paint_shop(canvas: Canvas, box: Rect, rng: np.random.Generator, light: Light) -> None:
    paint = pick_colour(rng, SHOPS)
    canvas.fill(box, paint, "shop")
    fascia = box._replace(bottom=box.top - 0.7)
    display = box.between(0.5, fascia.bottom).grown(-0.16, -0.05)
    goods = (7, round(display.width * 3))
    glow = rng.uniform(70, 150) + 300 * light.lamps
    colours = rng.random((*goods, 1)) ** 2.5 * rng.normal((1, 0.88, 0.7), 0.12, (*goods, 3))
    canvas.stretch(display, 28 + glow * colours)
    shelves = display._replace(top=display.bottom + 0.9)
    canvas.stretch(shelves, 34 + glow * colours[:3, ::-1], smooth=False)
    panes = display.columns(max(2, round(display.width / rng.uniform(1.1, 1.8))))
    canvas.fill(pick(rng, panes)._replace(bottom=0.12), (36, 40, 44))
    canvas.bars(display._replace(bottom=0.1), panes[0].width, paint, 0.09)
    cast_shadow(canvas, fascia, 0.25, light)
    canvas.shade(fascia._replace(bottom=fascia.top - 0.08), 1.3)
    name = pick(rng, TRADES)
    sign = fascia.grown(min(-0.2, (0.34 * len(name) - fascia.width) / 2), -0.12)
    canvas.write(sign, name, CREAM if sum(paint) < 450 else (60, 48, 44))
    if rng.random() < 0.45:
        awning = box.between(fascia.bottom - 0.55, fascia.bottom + 0.05)
        cloth = pick_colour(rng, AWNINGS)
        stripes = [cloth, pick(rng, [CREAM, scaled(cloth, 0.94)])] * round(awning.width / 0.4)
        cast_shadow(canvas, awning, 0.5, light)
        canvas.stretch(awning, np.array([stripes]), smooth=False)
        canvas.shade(awning._replace(top=awning.bottom + 0.18), 0.75)
