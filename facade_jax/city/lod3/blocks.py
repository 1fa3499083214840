"""Buildings as their footprints, raised to their eaves."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import shapely

from facade_jax.city.district import District
from facade_jax.city.outlines import SMALLEST, valid_polygons
from facade_jax.progress import warn

CLEARANCE = 0.02
"""In metres. Programs that check solids take anything within 1 cm as touching."""


class Block(NamedTuple):
    """One polygon of a footprint. Its plan is in the local frame, and overlaps no other's."""

    building: int
    plan: shapely.Polygon
    height: float
    walls: np.ndarray
    """The indices of the polygon's walls."""

    @property
    def rings(self) -> list[np.ndarray]:
        """Without their repeated ends: the outline counter-clockwise, and courtyards clockwise."""
        return [shapely.get_coordinates(x)[:-1] for x in shapely.get_rings(self.plan)]


def blocks_of(district: District, buildings: Iterable[int]) -> list[Block]:
    """Of those that have a height. Where two overlap, the earlier stays whole."""
    whole = [block for building in buildings for block in _whole(district, building)]
    tree, blocks = shapely.STRtree([x.plan for x in whole]), []
    for index, block in enumerate(whole):
        inner = block.plan.buffer(-CLEARANCE / 20)
        earlier = tree.geometries[[x for x in tree.query(inner, "intersects") if x < index]]
        plan = block.plan
        if (
            len(earlier)
            or shapely.minimum_clearance(plan) < CLEARANCE
            or not plan.boundary.is_simple
        ):
            plan = _cleared(plan, earlier)
        pieces = shapely.orient_polygons(valid_polygons(np.array([plan]), SMALLEST)[0])
        blocks += [block._replace(plan=piece) for piece in pieces]
        if not len(pieces):
            name = district.footprints.ids[block.building]
            warn(f"A footprint of {name} lies within others, and is left out of the 3-D models")
    return blocks


def _whole(district: District, building: int) -> Iterator[Block]:
    walls, indices = district.footprints.walls, np.array(district.footprints.walls_of(building))
    for own in _runs(indices, walls.polygons):
        if height := district.height_of(own) or district.height_of(indices):
            outline, *courtyards = (walls.starts[x] for x in _runs(own, walls.rings))
            plans, _ = valid_polygons(np.array([shapely.Polygon(outline, courtyards)]), SMALLEST)
            yield from (Block(building, plan, height, own) for plan in plans)


def _runs(indices: np.ndarray, owners: np.ndarray) -> list[np.ndarray]:
    return np.split(indices, np.flatnonzero(np.diff(owners[indices])) + 1) if len(indices) else []


def _cleared(plan: shapely.Polygon, others: np.ndarray) -> shapely.Geometry:
    """Without what the others cover, and without the slivers and the pinches that leaves."""
    rest = plan.difference(shapely.union_all(others))
    for distance in (-3 * CLEARANCE, 2 * CLEARANCE):
        rest = rest.buffer(distance, join_style="mitre", mitre_limit=2)
    # Buffers drop the corners in mid-wall, at which a party wall ends.
    rest = rest.simplify(CLEARANCE / 2)
    corners = shapely.points(shapely.get_coordinates(plan))
    corners = corners[shapely.dwithin(corners, rest.boundary, 1.1 * CLEARANCE)]
    feet = shapely.get_point(shapely.shortest_line(rest.boundary, corners), 0)
    feet = feet[~shapely.dwithin(feet, shapely.extract_unique_points(rest), 10 * CLEARANCE)]
    return shapely.snap(rest, shapely.multipoints(feet), CLEARANCE / 20) if len(feet) else rest
