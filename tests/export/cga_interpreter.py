"""Enough of CGA to expand a flat face by its splits."""

import re

_TOKEN = re.compile(r"[A-Za-z_]\w*|\d+\.?\d*|\S")
LEAVES = ("Wall", "Roof", "Window", "Door", "Shop", "Balcony", "NIL")


class Rules:
    def __init__(self, text):
        text = re.sub(r"//.*|@\w+", "", text)
        numbers = re.findall(r"attr (\w+) = ([\d.]+)", text)
        self.attributes = {name: float(value) for name, value in numbers}
        heads = re.compile(r"^(\w+)(?:\(.*\))? -->", re.MULTILINE)
        _, *pieces = heads.split(re.sub(r"attr .*", "", text))
        assert len(set(pieces[::2])) == len(pieces[::2]), "a rule is defined twice"
        self.bodies = dict(zip(pieces[::2], map(_TOKEN.findall, pieces[1::2]), strict=True))

    def expand(self, name, box):
        """Each leaf's name and box: left, bottom, right, top."""
        return [(name, box)] if name in LEAVES else self._apply(list(self.bodies[name]), box)

    def _apply(self, tokens, box):
        leaves = []
        while tokens:
            token = tokens.pop(0)
            leaves += self._split(tokens, box) if token == "split" else self.expand(token, box)
        return leaves

    def _split(self, tokens, box):
        axis = {"(x){": 0, "(y){": 1}["".join(tokens.pop(0) for _ in range(4))]
        pieces, depth = [[]], 0
        while (token := tokens.pop(0)) != "}" or depth:
            depth += (token == "{") - (token == "}")
            if token == "|" and not depth:
                pieces.append([])
            else:
                pieces[-1].append(token)
        pieces = [self._sized(piece) for piece in pieces]
        length = box[axis + 2] - box[axis]
        if tokens[:1] == ["*"]:
            tokens.pop(0)
            pieces *= max(1, round(length / sum(size for size, _, _ in pieces)))

        fixed, free = (sum(size for size, floats, _ in pieces if floats == x) for x in (0, 1))
        leaves, start = [], box[axis]
        for size, floats, successors in pieces:
            own = list(box)
            own[axis], start = start, start + (size * (length - fixed) / free if floats else size)
            own[axis + 2] = start
            leaves += self._apply(list(successors), tuple(own))
        return leaves

    def _sized(self, tokens):
        floats = tokens[0] == "~"
        size, colon, *successors = tokens[floats:]
        assert colon == ":"
        return self.attributes.get(size) or float(size), floats, successors
