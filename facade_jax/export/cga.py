"""A building as CGA rules for CityEngine.

A lot's x runs along the front and its z towards the street, and `roofRidge` follows x.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from facade_jax.building.geometry import Geometry
from facade_jax.building.massing import Massing
from facade_jax.building.parts import METRE, Part
from facade_jax.building.shell import BALCONY_DEPTH, RECESS
from facade_jax.building.textures import COLOURS
from facade_jax.building.wings import Gable, Wing, wing_at
from facade_jax.export.splits import ACROSS, UP, Branch, Tree, split
from facade_jax.files import write_bytes
from facade_jax.imaging.results import GENERATOR

_NOTHING = "NIL"
_LEAVES = """\
Wall --> color(wall_colour)
Roof --> color(roof_colour)
Window --> Recess(window_recess, window_colour)
Door --> Recess(door_recess, door_colour)
Garage --> Recess(garage_recess, garage_colour)
Shop --> Recess(shop_recess, shop_colour)
Recess(distance, colour) --> t(0, 0, -distance) Pane(colour) extrude(distance) Reveals
Pane(colour) --> color(colour)
Reveals --> comp(f) { side : reverseNormals Wall }
Dormer --> Pane(window_colour) t(0, 0, -dormer_depth) extrude(dormer_depth) comp(f) { side : Roof }
Balcony --> color(balcony_colour) extrude(balcony_depth)
"""


def write_cga(path: Path, building: Geometry) -> None:
    write_bytes(path, rules_of(building.massing).encode())


def rules_of(massing: Massing) -> str:
    rules = _Rules()
    rules.texts["Lot"] = ""
    rows, reach = {"Wing": massing.wings, "Porch": massing.porches}, 0
    parts = [_row(rules, massing, stem, wings) for stem, wings in rows.items() if wings]
    # By depth and by kind, since a railing may stand right before a dormer.
    screens: dict[tuple[int, str], list[Part]] = defaultdict(list)
    for part in (*massing.openings, *massing.balconies):
        foot, head = (massing.front(_middle(part), y) for y in part.span(UP))
        if part.kind == "balcony":
            screens[foot, "balcony"].append(part)
        elif _is_dormer(part, massing):
            screens[foot, "dormer"].append(part._replace(kind="dormer"))
            reach = max(reach, foot - head)
    for (z, _), own in screens.items():
        span, size = (0, massing.width), f"s('1, 0, {_plus('depth', z)})"
        parts.append(_screen(rules, massing.height, span, own, "front", size))
    if (side := massing.side) and side.balconies:
        span = (0, massing.depth) if side.quarters > 0 else (-massing.depth, 0)
        parts.append(_screen(rules, massing.height, span, side.balconies, side.surface))
    rules.texts["Lot"] = f"@StartRule\nLot --> s(width, 0, depth) {' '.join(parts)}"

    sizes = {"width": massing.width, "depth": massing.depth, "eaves_height": massing.height}
    sizes |= {"roof_height": max(wing.rise for wing in massing.wings), "dormer_depth": reach}
    sizes |= {f"{kind}_recess": x for kind, x in RECESS.items()} | {"balcony_depth": BALCONY_DEPTH}
    attributes = [f"attr {name} = {_metres(x)}" for name, x in (sizes | rules.sizes).items()]
    attributes += [
        'attr {}_colour = "#{:02x}{:02x}{:02x}"'.format(kind, *colour)
        for kind, colour in COLOURS.items()
        if kind != "ground"
    ]
    header = f"// Made by {GENERATOR}. Apply it to a rectangular lot; sizes are in metres."
    return "\n\n".join([header, "\n".join(attributes), *rules.texts.values(), _LEAVES])


def _row(rules: "_Rules", massing: Massing, stem: str, wings: Sequence[Wing]) -> str:
    pieces = [(wing.left, wing.right, _block(rules, massing, stem, wing)) for wing in wings]
    return rules.define("Row", _across((0, massing.width), pieces))


def _block(rules: "_Rules", massing: Massing, stem: str, wing: Wing) -> str:
    """A wing or a porch: its walls up to the eaves, and then its roof and its gables."""
    is_porch, side = stem == "Porch", massing.side
    own = [
        part
        for part in massing.openings
        if not _is_dormer(part, massing) and massing.front(_middle(part), part.bottom) == wing.front
    ]
    front = rules.face("Front", Part("wall", wing.left, 0, wing.right, wing.eaves), own)
    walls, ends = f"front : {front}", "left : Wall | right : Wall"
    if side and wing is massing.wings[-1 if side.quarters > 0 else 0]:
        left, right = sorted(side.quarters * z for z in (-wing.front, massing.depth))
        below = Part("wall", left, 0, right, wing.eaves)
        above = Part("wall", left, wing.eaves, right, wing.eaves + wing.rise)
        walls += f" | {side.surface} : {rules.face('Side', below, side.openings)}"
        end = rules.face("GableEnd", above, side.openings)
        ends = ends.replace(f"{side.surface} : Wall", f"{side.surface} : {end}")

    eaves = _plus("eaves_height", wing.eaves - massing.height)
    steps = [rules.define("Mass", f"extrude({eaves}) comp(f) {{ {walls} | side : Wall }}")]
    steps += [f"t(0, {eaves}, 0)"]
    if wing.gables:
        gables = [(x.left, x.right, _gable(rules, wing, x, own, is_porch)) for x in wing.gables]
        steps.append(rules.define("Gables", _across((wing.left, wing.right), gables)))
    rise = _plus("roof_height", wing.rise - max(x.rise for x in massing.wings))
    if is_porch:  # Its roof is half of a ridge, whose other half lies within the wing.
        steps.insert(0, f"t(0, 0, depth) s('1, 0, {_metres(wing.front)})")
        steps += ["t(0, 0, '-1) s('1, 0, '2)"]
    elif wing.front:
        steps.insert(0, f"s('1, 0, {_plus('depth', wing.front)})")
    return rules.define(stem, " ".join([*steps, _top(rules, wing, rise, ends)]))


def _top(rules: "_Rules", wing: Wing, rise: str, ends: str) -> str:
    if not wing.rise:
        return "Roof"
    cover = f"comp(f) {{ {ends} | all : Roof }}"
    ridge = rules.define("Ridge", f"roofRidge(byHeight, {rise}) {cover}")
    if wing.run is not None:
        flat = rules.define("Attic", f"extrude({rise}) {cover}")
        if not wing.run:
            return flat
        run, both = _metres(wing.run), _metres(2 * wing.run)
        slope = f"s('1, 0, {both}) {ridge}"
        back, front = (rules.define("Slope", f"{x}{slope}") for x in ("", "t(0, 0, '-1) "))
        return rules.define("Top", f"split(z) {{ {run} : {back} | ~1 : {flat} | {run} : {front} }}")

    # A hip is half of a pyramid.
    start, end = wing.left + wing.hips[0], wing.right - wing.hips[1]
    pieces = [(start, end, ridge)] * (start < end)
    pyramid = f"s('2, 0, '1) roofPyramid(byHeight, {rise}) split(x)"
    if wing.hips[0]:
        hip = rules.define("Hip", f"{pyramid} {{ ~1 : Roof | ~1 : NIL }}")
        pieces.insert(0, (wing.left, start, hip))
    if wing.hips[1]:
        hip = rules.define("Hip", f"t('-1, 0, 0) {pyramid} {{ ~1 : NIL | ~1 : Roof }}")
        pieces.append((end, wing.right, hip))
    return rules.define("Top", _across((wing.left, wing.right), pieces))


def _gable(
    rules: "_Rules", wing: Wing, gable: Gable, openings: Sequence[Part], is_porch: bool
) -> str:
    """A ridge that runs back from the front, with its shorter side cut off."""
    region = Part("wall", gable.left, wing.eaves, gable.right, wing.eaves + gable.rise)
    faces = f"front : {rules.face('Pediment', region, openings)} | aslant : Roof | all : Wall"
    kept = [(gable.left, gable.right, rules.define("Prism", f"comp(f) {{ {faces} }}"))]
    start, width = gable.middle - gable.half, gable.right - gable.left
    size = f"t('{(start - gable.left) / width:.6f}, 0, 0) s('{2 * gable.half / width:.6f}, 0, '1)"
    if not (wing.is_crossed_by(gable) or is_porch):
        size += " t(0, 0, '0.5) s('1, 0, '0.5)"
    ridge = f"rotateScope(0, 90, 0) roofRidge(byHeight, {_metres(gable.rise)})"
    cut = _across((start, start + 2 * gable.half), kept)
    return rules.define("Gable", f"{size} {ridge} rotateScope(0, -90, 0) {cut}")


def _screen(
    rules: "_Rules", eaves: int, span: tuple[int, int], parts: list[Part], face: str, size: str = ""
) -> str:
    """An unseen wall that carries balconies or dormers."""
    top = max(eaves, *(part.top for part in parts))
    layer = rules.face("Fittings", Part(_NOTHING, span[0], 0, span[1], top), parts)
    box = f"extrude({_plus('eaves_height', top - eaves)})"
    return rules.define("Screen", f"{size} {box} comp(f) {{ {face} : {layer} }}".lstrip())


def _across(span: tuple[int, int], pieces: Sequence[tuple[int, int, str]]) -> str:
    """Each piece's rule from its start to its end, and nothing between them."""
    names = {start: name for start, _, name in pieces}
    edges = sorted({*span, *(x for piece in pieces for x in piece[:2])})
    if len(edges) == 2:
        return pieces[0][2]
    sizes = (f"~{_metres(b - a)} : {names.get(a, _NOTHING)}" for a, b in itertools.pairwise(edges))
    return f"split(x) {{ {' | '.join(sizes)} }}"


def _middle(part: Part) -> float:
    return (part.left + part.right) / 2


def _is_dormer(part: Part, massing: Massing) -> bool:
    wing = wing_at(massing.wings, _middle(part))
    return bool(wing and part.bottom > wing.wall_top(_middle(part)))


def _plus(attribute: str, length: int) -> str:
    sign = "+" if length > 0 else "-"
    return f"{attribute} {sign} {_metres(abs(length))}" if length else attribute


class _Rules:
    """One rule for each different shape, and an attribute for each different size of opening."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.sizes: dict[str, int] = {}
        self._names: dict[object, str] = {}
        self._counts: Counter[str] = Counter()

    def define(self, stem: str, body: str) -> str:
        """The name of a new rule, or the body itself if that is only a name."""
        if body.isalnum():
            return body
        name = self._numbered(stem)
        self.texts[name] = f"{name} --> {body}"
        return name

    def face(self, stem: str, region: Part, parts: Sequence[Part]) -> str:
        """The name of the rule that splits a face round what it holds of these parts."""
        clipped = (
            x.within(ACROSS, *region.span(ACROSS)).within(UP, *region.span(UP)) for x in parts
        )
        shape = split(region, [part for part in clipped if min(part.sides) > 0])
        if isinstance(shape, str):
            return self._name_of(shape, ())
        levels = ("Railings",) if region.kind == _NOTHING else ("Floor", "Tile")
        self._add(name := self._numbered(stem), shape, levels)
        return name

    def _add(self, name: str, shape: Branch, levels: tuple[str, ...]) -> None:
        """`levels` name the shapes within it, and those within them."""
        self.texts[name] = ""  # A rule is written before those that it uses.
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
            self._add(self._names[shape], shape, levels[1:] or levels)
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
    kinds = [piece for piece in pieces if piece not in ("wall", _NOTHING)]
    return kinds[0] if len(kinds) == 1 and isinstance(kinds[0], str) else None


def _metres(length: int) -> str:
    return f"{length / METRE:.3f}".rstrip("0").rstrip(".")
