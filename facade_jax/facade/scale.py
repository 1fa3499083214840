"""A wall's height in metres where none is given. The report's script does the same."""

import math

HOUSE_STOREY, USUAL_STOREY, DOOR = 2.9, 3.2, 2.1
"""In metres. A house has up to two storeys."""
AGREEMENT = 1.3
"""A door whose scale differs from the storeys' by a greater factor is a gate, or partly hidden."""


def estimated_height(storeys: int, height: float, door: float) -> float:
    """`height` and `door`, which is 0 if there is none, are in pixels."""
    by_storeys = storeys * (HOUSE_STOREY if storeys <= 2 else USUAL_STOREY)
    by_door = DOOR * height / door if door else 0
    agree = by_storeys / AGREEMENT < by_door < by_storeys * AGREEMENT
    return math.sqrt(by_storeys * by_door) if agree else by_storeys
