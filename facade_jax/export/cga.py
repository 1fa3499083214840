"""A building as CGA rules for CityEngine."""

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from facade_jax.building.geometry import Geometry
from facade_jax.building.massing import METRE, Massing, Part
from facade_jax.building.shell import BALCONY_DEPTH, RECESS
from facade_jax.building.textures import COLOURS
from facade_jax.export.splits import ACROSS, UP, Branch, Tree, split
from facade_jax.files import write_bytes
from facade_jax.imaging.results import GENERATOR

_NOTHING = "NIL"
# The top is the lot, raised: its x still runs along the front, and so does the ridge.
_MASS = """\
@StartRule
Lot --> s(width, 0, depth) Mass t(0, eaves_height, 0) Top
Mass --> extrude(eaves_height) comp(f) { front : Front | side : Wall }
Front --> Floors Balconies
"""
_MANSARD = """\
Top --> extrude(roof_height) Attic
Attic --> comp(f) { front : AtticFront | side : Roof | top : Roof }
AtticFront --> Dormers AtticBalconies
"""
_PITCHED = "Top --> roofRidge(byHeight, roof_height) Roof\n"
_FLAT = "Top --> Roof\n"
_LEAVES = """\
Wall --> color(wall_colour)
Roof --> color(roof_colour)
Window --> Recess(window_recess, window_colour)
Door --> Recess(door_recess, door_colour)
Shop --> Recess(shop_recess, shop_colour)
Recess(distance, colour) --> t(0, 0, -distance) Pane(colour) extrude(distance) Reveals
Pane(colour) --> color(colour)
Reveals --> comp(f) { side : reverseNormals Wall }
Balcony --> color(balcony_colour) extrude(balcony_depth)
"""


def write_cga(path: Path, building: Geometry) -> None:
    write_bytes(path, rules_of(building.massing).encode())


def rules_of(massing: Massing) -> str:
    width, eaves, rise = massing.width, massing.height, massing.roof_rise
    wall, roof = Part("wall", 0, 0, width, eaves), Part("roof", 0, eaves, width, eaves + rise)
    has_dormers = any(part.top > eaves for part in (*massing.openings, *massing.balconies))

    def layer(region: Part, parts: list[Part]) -> Tree:
        clipped = (part.within(1, region.bottom, region.top) for part in parts)
        return split(region, [part for part in clipped if min(part.sides) > 0])

    rules = _Rules()
    rules.add("Floors", layer(wall, massing.openings), ("Floor", "Tile"))
    rules.add("Balconies", layer(wall._replace(kind=_NOTHING), massing.balconies), ("Railings",))
    if has_dormers:
        rules.add("Dormers", layer(roof, massing.openings), ("Dormer",))
        railings = layer(roof._replace(kind=_NOTHING), massing.balconies)
        rules.add("AtticBalconies", railings, ("Railings",))

    sizes = {"width": width, "depth": massing.depth, "eaves_height": eaves, "roof_height": rise}
    sizes |= {f"{kind}_recess": x for kind, x in RECESS.items()} | {"balcony_depth": BALCONY_DEPTH}
    attributes = [f"attr {name} = {_metres(x)}" for name, x in (sizes | rules.sizes).items()]
    attributes += [
        'attr {}_colour = "#{:02x}{:02x}{:02x}"'.format(kind, *colour)
        for kind, colour in COLOURS.items()
        if kind != "ground"
    ]
    top = _MANSARD if has_dormers else _PITCHED if rise else _FLAT
    header = f"// Made by {GENERATOR}. Apply it to a rectangular lot; sizes are in metres."
    sections = header, "\n".join(attributes), _MASS + top.rstrip(), *rules.texts.values(), _LEAVES
    return "\n\n".join(sections)


class _Rules:
    """One rule for each different shape, and an attribute for each different size of opening."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.sizes: dict[str, int] = {}
        self._names: dict[object, str] = {}
        self._counts: Counter[str] = Counter()

    def add(self, name: str, shape: Tree, levels: tuple[str, ...]) -> None:
        """`levels` name the shapes within it, and those within them."""
        self.texts[name] = ""  # A rule is written before those that it uses.
        if isinstance(shape, str):
            self.texts[name] = f"{name} --> {self._name_of(shape, levels)}"
            return
        pieces = list(self._pieces(shape, levels))
        joint = "\n    " if len(pieces) > 3 else " "
        body = f" |{joint}".join(pieces)
        self.texts[name] = f"{name} --> split({'xy'[shape.axis]}) {{{joint}{body}{joint[0]}}}"

    def _pieces(self, shape: Branch, levels: tuple[str, ...]) -> Iterator[str]:
        """Openings keep their sizes, and all else floats, so that the rules stretch."""
        for (size, piece), run in itertools.groupby(shape.pieces):
            name, count = self._name_of(piece, levels), len(list(run))
            if (kind := _opening_in(piece)) and (shape.axis == ACROSS or piece == kind):
                yield from [f"{self._attribute(kind, shape.axis, size)} : {name}"] * count
            elif count == 1:
                yield f"~{_metres(size)} : {name}"
            else:
                repeat = f"split({'xy'[shape.axis]}) {{ ~{_metres(size)} : {name} }}*"
                yield f"~{_metres(count * size)} : {repeat}"

    def _name_of(self, shape: Tree, levels: tuple[str, ...]) -> str:
        if isinstance(shape, str):
            return shape if shape == _NOTHING else shape.capitalize()
        if shape not in self._names:
            stem = f"{kind.capitalize()}Bay" if (kind := _opening_in(shape)) else levels[0]
            self._names[shape] = self._numbered(stem)
            self.add(self._names[shape], shape, levels[1:] or levels)
        return self._names[shape]

    def _attribute(self, kind: str, axis: int, size: int) -> str:
        if (kind, axis, size) not in self._names:
            name = self._numbered(f"{kind}_{'height' if axis else 'width'}_")
            self._names[kind, axis, size], self.sizes[name] = name, size
        return self._names[kind, axis, size]

    def _numbered(self, stem: str) -> str:
        self._counts[stem] += 1
        return f"{stem}{self._counts[stem]}"


def _opening_in(shape: Tree) -> str | None:
    """The kind of the one opening or balcony that it is, with only wall above and below."""
    is_bay = isinstance(shape, Branch) and shape.axis == UP
    pieces = [piece for _, piece in shape.pieces] if is_bay else [shape]  # type: ignore[union-attr]
    kinds = [piece for piece in pieces if piece not in ("wall", "roof", _NOTHING)]
    return kinds[0] if len(kinds) == 1 and isinstance(kinds[0], str) else None


def _metres(length: int) -> str:
    return f"{length / METRE:.3f}".rstrip("0").rstrip(".")
