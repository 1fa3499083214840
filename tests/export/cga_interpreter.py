"""Enough of CGA to expand a lot into its solids, and their faces by their splits."""

import re
from typing import NamedTuple

import numpy as np

_TOKEN = re.compile(r"[A-Za-z_]\w*|\d+\.?\d*|\S")
LEAVES = ("Wall", "Roof", "Window", "Door", "Garage", "Shop", "Dormer", "Balcony", "NIL")


class Shape(NamedTuple):
    low: np.ndarray
    size: np.ndarray
    face: str = ""
    """front, left or right. Its x then runs along it, as seen from outside."""
    top: object = None
    """Of a roof: its y at an x and a z."""
    is_turned: bool = False


class Rules:
    def __init__(self, text, **attributes):
        text = re.sub(r"//.*|@\w+", "", text)
        numbers = re.findall(r"attr (\w+) = ([\d.]+)", text)
        self.attributes = {name: float(value) for name, value in numbers} | attributes
        heads = re.compile(r"^(\w+)(?:\(.*\))? -->", re.MULTILINE)
        _, *pieces = heads.split(re.sub(r"attr .*", "", text))
        assert len(set(pieces[::2])) == len(pieces[::2]), "a rule is defined twice"
        self.bodies = dict(zip(pieces[::2], map(_TOKEN.findall, pieces[1::2]), strict=True))
        self.leaves, self.solids = [], []
        self._apply(["Lot"], Shape(np.array([0, 0, -self.attributes["depth"]]), np.ones(3)))

    def heights(self, x, z):
        result = np.zeros(x.shape)
        for low, size, _, top, _ in self.solids:
            inside = (x > low[0]) & (x < low[0] + size[0]) & (z > low[2]) & (z < low[2] + size[2])
            result = np.maximum(result, inside * (top(x, z) if top else low[1] + size[1]))
        return result

    def _apply(self, tokens, shape):
        while tokens:
            token = tokens.pop(0)
            if token == "split":
                self._split(tokens, shape)
            elif token == "comp":
                self._components(tokens, shape)
            elif tokens[:1] == ["("]:
                shape = self._changed(shape, token, _enclosed(tokens, "()", ","))
            elif token not in LEAVES:
                self._apply(list(self.bodies[token]), shape)
            elif token != "NIL":
                self.leaves.append((token, shape)) if shape.face else self.solids.append(shape)

    def _changed(self, shape, operation, arguments):
        low, size = shape[:2]
        if operation == "rotateScope":
            return shape._replace(is_turned=not shape.is_turned)
        if operation in ("s", "t"):
            own = np.array([self._value(*pair) for pair in zip(arguments, size, strict=True)])
            return shape._replace(size=own) if operation == "s" else shape._replace(low=low + own)
        assert size[1] == 0 and arguments[:-1] == [["byHeight"]] * (operation != "extrude")
        rise = self._value(arguments[-1])
        ridge = [0] if shape.is_turned else [2]
        axes = {"extrude": [], "roofRidge": ridge, "roofPyramid": [0, 2]}[operation]

        def top(x, z):
            away = [abs(2 * ((x, 0, z)[at] - low[at]) / size[at] - 1) for at in axes]
            return low[1] + rise * (1 - np.max([0 * x, *away], axis=0))

        return shape._replace(size=np.add(size, (0, rise, 0)), top=top)

    def _value(self, tokens, whole=None):
        text = "".join(tokens)
        return float(text[1:]) * whole if text[0] == "'" else eval(text, dict(self.attributes))

    def _components(self, tokens, shape):
        assert _enclosed(tokens, "()", ",") == [["f"]]
        (x, y, z), (width, height, depth) = shape[:2]
        spans = {"front": (x, width), "left": (z, depth), "right": (-z - depth, depth)}
        for selector, _, *successors in _enclosed(tokens, "{}", "|"):
            if selector in spans:
                start, length = spans[selector]
                low, size = np.array([start, y, z + depth]), np.array([length, height, 0])
                self._apply(successors, Shape(low, size, selector))
            else:
                self.solids.append(shape)

    def _split(self, tokens, shape):
        axis = "xyz".index(_enclosed(tokens, "()", ",")[0][0])
        pieces, length = list(map(self._sized, _enclosed(tokens, "{}", "|"))), shape.size[axis]
        if tokens[:1] == ["*"]:
            tokens.pop(0)
            pieces *= max(1, round(length / sum(size for size, _, _ in pieces)))

        fixed, free = (sum(size for size, floats, _ in pieces if floats == x) for x in (0, 1))
        start = shape.low[axis]
        for size, floats, successors in pieces:
            low, own = shape.low.copy(), shape.size.copy()
            low[axis], own[axis] = start, size * (length - fixed) / free if floats else size
            start += own[axis]
            self._apply(list(successors), shape._replace(low=low, size=own))

    def _sized(self, tokens):
        floats = tokens[0] == "~"
        size, colon, *successors = tokens[floats:]
        assert colon == ":"
        return self._value(size), floats, successors


def _enclosed(tokens, brackets, separator):
    """Takes a list in brackets off the tokens."""
    assert tokens.pop(0) == brackets[0]
    pieces, depth = [[]], 0
    while (token := tokens.pop(0)) != brackets[1] or depth:
        depth += (token == brackets[0]) - (token == brackets[1])
        if token == separator and not depth:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces
