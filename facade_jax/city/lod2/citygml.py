"""The buildings of a CityGML file of any version, as CityJSON's objects."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from facade_jax.city.lod2.model import Json
from facade_jax.errors import FacadeError

_LINK = "{http://www.w3.org/1999/xlink}href"
_SHAPE = re.compile(r"lod([1-4])(Solid|MultiSurface)")
_NOT_ATTRIBUTES = re.compile(r"lod\d|bound(edBy|ary)|appearance|opening|filling|.*[bB]uilding[A-Z]")
_WHOLE = re.compile(r"storeys(Above|Below)Ground|yearOf\w+|[iI]ntAttribute")
_REAL = re.compile(r"measuredHeight|([dD]ouble|[mM]easure)Attribute")
_GERMAN_SYSTEMS = {
    **{f"ETRS89_UTM{zone}": 25800 + zone for zone in (32, 33)},
    **{f"DE_DHDN_3GK{zone}": 31464 + zone for zone in (2, 3, 4, 5)},
    "DE_DHHN92_NH": 5783,
    "DE_DHHN2016_NH": 7837,
}
"""Germany's states name a CRS as urn:adv:crs:MAP*HEIGHTS, which PROJ does not know."""


def converted(path: Path) -> tuple[Json, np.ndarray, str | None]:
    """The document without vertices; those, as the file has them; and the name of their CRS."""
    city, crs = _City(), None
    wanted = "{*}Building", "{*}Envelope"
    try:
        with path.open("rb") as file:
            for _, element in etree.iterparse(file, tag=wanted, remove_comments=True):
                crs = crs or next(iter(element.xpath("(.//@srsName)[1]")), None)
                if _name(element) == "Building":
                    city.add(element)
                    element.clear()
    except etree.XMLSyntaxError as error:
        raise FacadeError(f"not valid XML ({error.msg})") from error
    if crs and crs.startswith("urn:adv:crs:"):
        codes = [_GERMAN_SYSTEMS.get(x) for x in crs.rpartition(":")[2].split("*")]
        crs = "+".join(str(x) for x in codes if x) if codes[0] else crs
    document = {"type": "CityJSON", "version": "2.0", "CityObjects": city.objects}
    return document, np.reshape(list(city.numbers), (-1, 3)), crs and str(crs)


class _City:
    def __init__(self) -> None:
        self.objects: dict[str, Json] = {}
        self.numbers: dict[tuple[float, ...], int] = {}
        self._linked: dict[str, etree._Element] = {}

    def add(self, building: etree._Element) -> None:
        if not (name := _id(building)):
            raise FacadeError(f"the building on line {building.sourceline} has no gml:id")
        self._linked = {f"#{own}": x for x in building.iter(etree.Element) if (own := _id(x))}
        self._add(building, name)

    def _add(self, element: etree._Element, name: str) -> None:
        if name in self.objects:
            raise FacadeError(f"several buildings have the gml:id {name!r}")
        own = self.objects[name] = {"type": _name(element), "attributes": _attributes(element)}
        own["geometry"] = self._geometry(element)
        for number, part in enumerate(element.iterfind("*/{*}BuildingPart"), start=1):
            child = _id(part) or f"{name}-part-{number}"
            self._add(part, child)
            self.objects[child]["parents"] = [name]
            own.setdefault("children", []).append(child)

    def _geometry(self, element: etree._Element) -> list[Json]:
        """At one level of detail: LoD2 if it has that."""
        bounds = [*element.iterfind("{*}boundedBy/*"), *element.iterfind("{*}boundary/*")]
        levels: dict[str, dict[etree._Element, etree._Element]] = {}
        backwards: dict[etree._Element, bool] = {}
        for owner in (element, *bounds):
            for shape in owner.iterchildren(etree.Element):
                if level := _SHAPE.fullmatch(_name(shape)):
                    for polygon, is_backwards in self._polygons(shape):
                        levels.setdefault(level[1], {})[polygon] = owner
                        backwards.setdefault(polygon, is_backwards)
        if not (lod := next((x for x in "2134" if x in levels), None)):
            return []
        faces = {x: self._rings(x, backwards[x]) for x in levels[lod]}
        # A solid may repeat its boundary surfaces' polygons instead of linking to them.
        shapes = {frozenset(x[0]): (x, levels[lod][key]) for key, x in faces.items() if x}
        rings, owners = [x for x, _ in shapes.values()], [x for _, x in shapes.values()]
        places = {
            x: at for at, x in enumerate(dict.fromkeys(x for x in owners if x is not element))
        }
        values = [places.get(x) for x in owners]
        is_solid = _is_closed(rings)
        geometry: Json = {"type": "Solid" if is_solid else "MultiSurface", "lod": min(lod, "3")}
        geometry["boundaries"] = [rings] if is_solid else rings
        if places:
            surfaces = [_surface(x) for x in places]
            geometry["semantics"] = {
                "surfaces": surfaces,
                "values": [values] if is_solid else values,
            }
        return [geometry] if rings else []

    def _polygons(
        self, element: etree._Element, is_backwards: bool = False, depth: int = 0
    ) -> Iterator[tuple[etree._Element, bool]]:
        if depth > 20:
            raise FacadeError(f"the links on line {element.sourceline} run in a circle")
        if _name(element) in ("Polygon", "PolygonPatch", "Triangle", "Rectangle"):
            yield element, is_backwards
            return
        is_backwards ^= element.get("orientation") == "-"
        linked = self._linked.get(element.get(_LINK))
        for child in element.iterchildren(etree.Element) if linked is None else [linked]:
            yield from self._polygons(child, is_backwards, depth + 1)

    def _rings(self, polygon: etree._Element, is_backwards: bool) -> list[list[int]]:
        rings = []
        for ring in polygon.iter("{*}LinearRing"):
            text = " ".join(ring.itertext()).replace(",", " ")
            try:
                points = np.asarray_chkfinite(text.split(), float).reshape(-1, 3).tolist()
            except ValueError as error:
                raise FacadeError(f"line {ring.sourceline} is not a ring of x, y, z") from error
            own = [self.numbers.setdefault(tuple(x), len(self.numbers)) for x in points]
            own = [x for x, after in zip(own, own[1:] + own[:1], strict=True) if x != after]
            if len(own) >= 3:
                rings.append(own[::-1] if is_backwards else own)
            elif not rings:
                break
        return rings


def _is_closed(faces: list[list[list[int]]]) -> bool:
    edges = Counter((x[at - 1], x[at]) for face in faces for x in face for at in range(len(x)))
    return all(count == 1 == edges[b, a] for (a, b), count in edges.items())


def _surface(element: etree._Element) -> Json:
    named = {"id": name} if (name := _id(element)) else {}
    return _attributes(element) | named | {"type": _name(element)}


def _attributes(element: etree._Element) -> Json:
    """Generic attributes go by their own names, and any that repeats becomes a list."""
    found: dict[str, list[Any]] = {}
    for child in element.iterchildren(etree.Element):
        if _name(child) == "genericAttribute" and len(child):
            child = child[0]
        kind = name = _name(child)
        if _NOT_ATTRIBUTES.match(kind) or child.find(".//{*}LinearRing") is not None:
            continue
        if (inner := child.find("{*}value")) is not None and kind.endswith("Attribute"):
            name, child = child.get("name") or child.findtext("{*}name") or kind, inner
        value = _attributes(child) if len(child) else _typed((child.text or "").strip(), kind)
        found.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


def _typed(text: str, kind: str) -> str | float:
    with suppress(ValueError):
        if _WHOLE.fullmatch(kind):
            return int(text)
        if _REAL.fullmatch(kind) and np.isfinite(number := float(text)):
            return number
    return text


def _name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2]


def _id(element: etree._Element) -> str | None:
    return next((value for key, value in element.items() if key.endswith("}id")), None)
