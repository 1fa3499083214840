"""A district's report: its walls, and a map of its buildings and cameras."""

import bisect
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facade_jax.city.correcting import as_facade
from facade_jax.city.district import District
from facade_jax.export.cameras import Camera
from facade_jax.export.report.details import details_of, write_details
from facade_jax.export.report.page import Corrections, Item, write_page
from facade_jax.facade.corrections import Correction, Subject

CONTEXT = 100
"""The map leaves out buildings that are well over this many metres from every camera."""
WALLS_A_FILE = 200


class Picture(NamedTuple):
    photo: str
    address: str
    plain: str
    """The address of the view without its parse."""


class Reviewed(NamedTuple):
    redrawn: District
    """With its windows and edges corrected, but without the rest of its corrections."""
    found: District
    subjects: Mapping[int, Subject]
    """By the wall's index, like `corrections`."""
    corrections: Mapping[int, Correction]
    given: Corrections


def write_report(
    path: Path,
    reviewed: Reviewed,
    pictures: Mapping[int, Sequence[Picture]],
    cameras: Sequence[Camera],
    failed: Sequence[str],
) -> None:
    """Beside the page it writes a folder of the walls' details."""
    district, footprints = reviewed.redrawn, reviewed.redrawn.footprints
    walls, items = footprints.walls, []
    places = np.reshape([x.places(footprints.frame) for x in cameras], (-1, 4)).round(1)
    shown = np.unique(walls.buildings[_are_near(walls.starts, places[:, 2:])])
    shown = np.union1d(shown, walls.buildings[list(district.measured)]).tolist()
    rows = {at: row for at, row in enumerate(district.wall_rows()) if at in district.measured}
    for number, batch in enumerate(itertools.batched(rows, WALLS_A_FILE), start=1):
        file, details = f"report/walls.{number}.js", []
        for wall in batch:
            own, length = reviewed.found.measured[wall], float(walls.lengths[wall])
            about: dict[str, Any] = {
                "building": bisect.bisect_left(shown, walls.buildings[wall]),
                "length": length,
                "height": district.wall_height(wall),
                "foundHeight": reviewed.found.wall_height(wall),
                "ratio": district.measured[wall].window_wall_ratio,
                "pictures": pictures[wall],
            }
            if own.drawing:
                details.append(details_of(as_facade(own, length), own.drawing.cells))
                about |= {"details": file, "places": own.drawing.places}
            items.append(
                Item(rows[wall], reviewed.subjects[wall], reviewed.corrections.get(wall), about)
            )
        write_details(path.parent / file, details)
    contents = {
        "kind": "district",
        "buildings": [_building(district, at) for at in shown],
        "building_count": len(footprints),
        "cameras": places.tolist(),
        "failed": failed,
    }
    write_page(path, items, reviewed.given, contents)


def _building(district: District, building: int) -> dict[str, Any]:
    """Each wall has its feet, its ring, its length, and the height that it has if it is unseen."""
    walls, own = district.footprints.walls, district.footprints.walls_of(building)
    feet, unseen = walls.feet(own).reshape(-1, 4).round(1), District(district.footprints, {})
    each = zip(
        feet.tolist(),
        walls.rings[own].tolist(),
        walls.lengths[own].tolist(),
        map(unseen.wall_height, own),
        strict=True,
    )
    return {"id": district.footprints.ids[building], "walls": list(each)}


def _are_near(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    cells, around = ((x // CONTEXT) @ (1, 1j) for x in (points, others))
    return np.isin(cells, around[:, None] + [x + 1j * y for x in (-1, 0, 1) for y in (-1, 0, 1)])
