"""A building's materials, colours and ornament."""

from dataclasses import dataclass

import numpy as np

from facade_jax.data.synthesis.canvas import Rgb
from facade_jax.data.synthesis.chance import pick, pick_colour

WALLS = {
    "stone": [(212, 198, 174), (200, 190, 174), (220, 202, 168), (184, 176, 166), (222, 214, 198)],
    "brick": [(156, 92, 72), (134, 84, 70), (178, 122, 92), (190, 160, 120)],
    "plaster": [
        (228, 222, 210),
        (222, 194, 142),
        (210, 166, 144),
        (182, 192, 194),
        (204, 202, 180),
    ],
}
TRIM = [(226, 218, 202), (212, 204, 190), (232, 228, 220)]
FRAMES = [(236, 234, 228), (228, 228, 226), (218, 216, 206), (92, 70, 54), (66, 70, 74)]
SHUTTERS = [(214, 214, 208), (150, 160, 166), (78, 104, 90), (104, 126, 146), (112, 82, 62)]
ROOFS = [(92, 100, 114), (70, 76, 88), (128, 138, 150), (150, 90, 68), (108, 82, 72)]
IRON = [(30, 32, 36), (44, 48, 54), (36, 46, 46)]


@dataclass(frozen=True)
class Style:
    material: str
    wall: Rgb
    trim: Rgb
    frame: Rgb
    roof: Rgb
    iron: Rgb
    shutters: Rgb | None
    pane_rows: int
    surround: float
    """The width of the moulding round each window."""
    hoods: bool
    """Whether a small cornice sits above each window."""
    string_courses: bool
    railing: str


def choose_style(rng: np.random.Generator) -> Style:
    material = pick(rng, ["stone", "stone", "brick", "plaster"])
    wall = pick_colour(rng, WALLS[material])
    shuttered = rng.random() < (0.6 if material == "plaster" else 0.15)
    return Style(
        material=material,
        wall=wall,
        trim=[1.06 * value for value in wall] if material == "stone" else pick_colour(rng, TRIM),
        frame=pick_colour(rng, FRAMES),
        roof=pick_colour(rng, ROOFS),
        iron=pick_colour(rng, IRON),
        shutters=pick_colour(rng, SHUTTERS) if shuttered else None,
        pane_rows=pick(rng, [1, 2, 2, 3, 4]),
        surround=pick(rng, [0.06, 0.14, 0.2]),
        hoods=rng.random() < 0.55,
        string_courses=rng.random() < 0.75,
        railing=pick(rng, ["bars", "lattice", "rings"]),
    )
