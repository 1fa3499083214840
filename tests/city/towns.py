"""Footprints and city models to read, and measures to put on their walls."""

import json

import numpy as np
import shapely
from shapely import affinity

from facade_jax.city.district import District, Opening, WallMeasures
from facade_jax.city.footprints import footprints_of
from facade_jax.city.outlines import Outlines

MUNICH = np.array([691000, 5336000])
"""In EPSG:25832, whose north is 1.9 degrees east of true north there."""


def on_map(shapes):
    return shapely.transform(np.array(shapes, object), lambda points: points + MUNICH)


def town(*shapes, ids=None):
    ids = ids or [f"b{number}" for number in range(len(shapes))]
    return footprints_of(Outlines(ids, on_map(shapes), "EPSG:25832"))


def jumble(seed):
    """A turned row of houses that overlap or nearly touch, with courtyards, notches and sheds."""
    rng, shapes, left = np.random.default_rng(seed), [], 0
    for _ in range(5):
        right, (front, back) = left + rng.uniform(6, 20), rng.uniform((-2, 9), (2, 20))
        shape = shapely.box(left, front, right, back)
        kind = rng.integers(5)
        if kind == 0:
            shape -= shape.buffer(-2.5, join_style="mitre")
        elif kind == 1:
            shape -= shapely.Point(right, front).buffer(rng.uniform(1, 4))
        elif kind == 2:
            shape |= shapely.box(left + 1, 25, left + 4, 30)
        shapes.append(affinity.rotate(shape, rng.choice([0, 0, 1.5])))
        left = right + rng.choice([0, 0, 0.005, -0.005, -0.3, 0.2, 4])
    angle = rng.uniform(0, 360)
    return town(*(affinity.rotate(shape, angle, (0, 0)) for shape in shapes))


def regular(length, height):
    """A window of 1.2 by 1.5 m in each bay of 3 by 3 m, but for a door in the first."""
    bays, storeys = int(length / 3 + 0.01), int(height / 3 + 0.01)
    places = [(3 * x + 0.9, 3 * y + 1) for x in range(bays) for y in range(storeys)]
    windows = [Opening("window", x, y, x + 1.2, y + 1.5) for x, y in places[1:]]
    openings = (Opening("door", 1, 0.2, 2, 2.2), *windows) if places else ()
    ratio = 1.8 * len(windows) / (length * height)
    return WallMeasures(height, storeys or None, ratio, 2, 1.0, (), openings)


def surveyed(footprints, height=9.0):
    walls = footprints.walls
    heights = np.where(np.isnan(walls.heights), height, walls.heights)
    free = np.flatnonzero(~walls.is_party).tolist()
    return District(footprints, {x: regular(walls.lengths[x], heights[x]) for x in free})


def cluttered(footprints, seed):
    """Most walls have openings of any size, that overlap and cross the wall's edges."""
    rng, walls, measured = np.random.default_rng(seed), footprints.walls, {}
    for wall in np.flatnonzero(~walls.is_party & (rng.random(len(walls)) < 0.7)).tolist():
        height = np.nan_to_num(walls.heights[wall], nan=rng.uniform(6, 12))
        corners = rng.uniform(-1, (walls.lengths[wall], height), (rng.integers(7), 2))
        boxes = np.c_[corners, corners + rng.uniform(0.05, 4, corners.shape)].tolist()
        kinds = rng.choice(["window", "window", "door", "shop"], len(boxes)).tolist()
        openings = tuple(Opening(kind, *box) for kind, box in zip(kinds, boxes, strict=True))
        ratio = rng.choice([0.01, 0.01, 0.3])
        measured[wall] = WallMeasures(height, int(rng.integers(1, 4)), ratio, 1, 1.0, (), openings)
    return District(footprints, measured)


def house(left=0, eaves=6, ridge=9):
    """Its faces by their kind. It is 12 by 9 m, with gables to the east and west, at 500 m."""
    profile = [(0, 0), (9, 0), (9, eaves), (4.5, ridge), (0, eaves)]
    west, east = ([(x, y, 500 + z) for y, z in profile] for x in (left, left + 12))
    sides = [[west[at - 1], west[at], east[at], east[at - 1]] for at in range(5)]
    kinds = ["Wall", "Ground", "Wall", "Roof", "Roof", "Wall", "Wall"]
    faces = zip(kinds, [*sides, east, west[::-1]], strict=True)
    return [(f"{kind}Surface", np.add(ring, (*MUNICH, 0))) for kind, ring in faces]


def cityjson(houses, triangles=False, scale=0.001):
    numbers, objects = {}, {}
    for name, faces in houses.items():
        shell, values = [], []
        for value, (_, ring) in enumerate(faces):
            steps = ((ring - (*MUNICH, 0)) / scale).round().astype(int).tolist()
            own = [numbers.setdefault(tuple(x), len(numbers)) for x in steps]
            fan = [[own[0], *own[at : at + 2]] for at in range(1, len(own) - 1)]
            shell += [[x] for x in (fan if triangles else [own])]
            values += [value] * (len(shell) - len(values))
        semantics = {"surfaces": [{"type": kind} for kind, _ in faces], "values": [values]}
        solid = {"type": "Solid", "lod": "2.2", "boundaries": [shell], "semantics": semantics}
        attributes = {"register": f"R-{name}", "storeys": "given"}
        objects[name] = {"type": "Building", "attributes": attributes, "geometry": [solid]}
    return {
        "CityObjects": objects,
        "vertices": list(map(list, numbers)),
        "transform": {"scale": [scale] * 3, "translate": [*MUNICH.tolist(), 0]},
        "metadata": {"referenceSystem": "https://www.opengis.net/def/crs/EPSG/0/25832"},
        "version": "2.0",
        "type": "CityJSON",
    }


def citygml(houses, crs="EPSG:25832", place=lambda ring: ring):
    """As Germany's states write it: a solid that links to the boundary surfaces' polygons."""
    members = []
    for name, faces in houses.items():
        links = "".join(f'<gml:surfaceMember xlink:href="#{name}p{n}"/>' for n in range(len(faces)))
        surfaces = "".join(
            f'<b:boundedBy><b:{kind} gml:id="{name}s{n}"><b:lod2MultiSurface><gml:MultiSurface>'
            f'<gml:surfaceMember><gml:Polygon gml:id="{name}p{n}"><gml:exterior><gml:LinearRing>'
            f"<gml:posList>{' '.join(map(str, place(np.r_[ring, ring[:1]]).ravel()))}</gml:posList>"
            "</gml:LinearRing></gml:exterior></gml:Polygon></gml:surfaceMember>"
            f"</gml:MultiSurface></b:lod2MultiSurface></b:{kind}></b:boundedBy>"
            for n, (kind, ring) in enumerate(faces)
        )
        members.append(
            f'<cityObjectMember><b:Building gml:id="{name}"><b:roofType>3100</b:roofType>'
            '<b:measuredHeight uom="m">9.5</b:measuredHeight>'
            f'<g:stringAttribute name="register"><g:value>R-{name}</g:value></g:stringAttribute>'
            f"<b:lod2Solid><gml:Solid><gml:exterior><gml:CompositeSurface>{links}"
            f"</gml:CompositeSurface></gml:exterior></gml:Solid></b:lod2Solid>{surfaces}"
            "</b:Building></cityObjectMember>"
        )
    base = "http://www.opengis.net"
    return (
        f'<CityModel xmlns="{base}/citygml/1.0" xmlns:b="{base}/citygml/building/1.0" '
        f'xmlns:g="{base}/citygml/generics/1.0" xmlns:gml="{base}/gml" '
        'xmlns:xlink="http://www.w3.org/1999/xlink">\n'
        f'<gml:boundedBy><gml:Envelope srsName="{crs}"/></gml:boundedBy>\n'
        f"{chr(10).join(members)}</CityModel>"
    )


def saved(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path
