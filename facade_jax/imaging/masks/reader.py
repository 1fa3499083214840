"""What masks mean. It is decided once for all that belong together, since one alone may not tell.

A mask of only 0 and 255 shows two classes, unless its neighbours hold ids: then 255 is no label.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import CLASSES_FILE, IGNORE_COLOUR, Colour, palette
from facade_jax.imaging.masks.colours import ADVICE, match_colours
from facade_jax.imaging.masks.decoding import WHITE, Mask, decode_mask, values_in
from facade_jax.vocabulary import IGNORE, class_key

_BLACK, _WHITE = IGNORE_COLOUR, (WHITE, WHITE, WHITE)
_NEAR = 48
"""How far JPEG or a soft brush moves a grey."""


class MaskReader:
    """Reads masks as uint8 (height, width) indices into `classes`, or IGNORE."""

    def __init__(
        self,
        classes: Sequence[str],
        sample: Iterable[Mask],
        colours: np.ndarray | None = None,
        spare: Sequence[str] = (),
    ) -> None:
        """`colours` are the declared ones. The `spare` classes have colours, but no ids."""
        self._named, self._is_declared = tuple(classes), colours is not None
        self.classes = (*classes, *spare)
        keys = list(map(class_key, classes))
        own = palette([*classes, *spare]) if colours is None else colours
        self._own = {_colour(row): label for label, row in enumerate(own)}
        black = keys.index("background") if "background" in keys else IGNORE
        self._label_of = {_BLACK: black} | self._own

        self.holds_ids = self._has_white = False
        self._has_colours = _BLACK in self._own or _WHITE in self._own
        palettes = []
        paints: set[Colour] = set()
        for mask in sample:
            if len(classes) == 2 and len(paints) < 2:
                found = _paints(mask)
                paints |= found if mask.clear is not None or len(found) > 1 else set()
            if entries := self._look_at(mask):
                palettes.append((mask.source, entries))
        self._palettes_hold_ids = self._are_ids(palettes)
        self.holds_ids |= self._palettes_hold_ids
        if not self._is_declared and any(
            self._own.get(colour) == black for _, own in palettes for colour in own.values()
        ):  # The background has its own colour, as in our masks.
            self._label_of[_BLACK] = IGNORE
        self._paint = paints.pop() if len(paints) == 1 else None
        """If it is all that was drawn on transparent layers, the rest is the other class."""
        if self.holds_ids or not self._has_colours:
            self.classes = self._named

    def __call__(self, path: Path) -> np.ndarray:
        return self.labels(decode_mask(path))

    def labels(self, mask: Mask) -> np.ndarray:
        if self._paint and _paints(mask) <= {self._paint}:
            clear = np.zeros(mask.pixels.shape[:2], bool) if mask.clear is None else mask.clear
            return (clear ^ (self._own.get(self._paint) != 0)).view(np.uint8)
        if mask.palette is not None:
            entries = _entries(mask)
            # As we wrote it: no optimiser leaves so many entries.
            is_intact = len(mask.palette) == 256 and all(
                self._own.get(x) == at or (at and x == _BLACK and not self._is_declared)
                for at, x in entries.items()
            )
            if self._palettes_hold_ids or (is_intact and len(self.classes) == len(self._named)):
                return labels_from_ids(mask.pixels, self._named, mask.source)
            known = {_BLACK, *list(self._own)[: len(self.classes)]}
            if self._has_colours and known.issuperset(entries.values()):
                table = np.full(256, IGNORE, np.uint8)
                for index, colour in entries.items():
                    if index != IGNORE or colour in self._own:
                        table[index] = self._label_of[colour]
                return _cleared(cv2.LUT(mask.pixels, table), mask)
        shown = mask.shown()
        read = self._of_greys if shown.ndim == 2 else self._of_colours
        return _cleared(read(shown, mask), mask)

    def _look_at(self, mask: Mask) -> dict[int, Colour]:
        """Notes what it shows. Returns its palette's entries, if their indices may be ids."""
        entries = {} if mask.palette is None else _entries(mask)
        shown = mask.shown()
        greys = values_in(shown) if shown.ndim == 2 else []
        if greys and not mask.is_lossy and self._shows_ids(greys):
            self.holds_ids = True
            if all(grey <= len(self._named) or grey == WHITE for grey in greys):
                return {}  # An optimiser has given grey ids a palette.
        elif greys and greys[-1] > WHITE - _NEAR:
            self._has_white = True
        elif not greys or greys[-1] > _NEAR or entries.get(IGNORE) == _BLACK:
            self._has_colours = True
        # More entries than that are the shades of a soft edge.
        return entries if len(entries) <= len(self._own) + 2 else {}

    def _shows_ids(self, greys: Sequence[int]) -> bool:
        """Whether some are no class's colour, and none of those is the light side of an edge."""
        others = [grey for grey in greys if grey != WHITE and (grey,) * 3 not in self._label_of]
        return bool(others) and not any(max(127, len(self._named)) < x < WHITE for x in others)

    def _are_ids(self, palettes: Sequence[tuple[Path | str, dict[int, Colour]]]) -> bool:
        """Whether indices count. They do not where colours tell, since optimisers reorder them."""
        entries = {entry for _, own in palettes for entry in own.items()}
        colours = {colour for _, colour in entries}
        if colours <= {_BLACK, _WHITE}:
            return False
        is_repeated = any(len(set(own.values())) < len(own) for _, own in palettes)
        places = [colour for _, colour in entries if colour != _BLACK]
        if len(set(places)) < len(places) and not is_repeated:
            return False
        moved = sorted(
            (at, self._own[x]) for at, x in entries if x != _BLACK and self._own.get(x, at) != at
        )
        if not colours <= self._label_of.keys():
            return not (moved and self._is_declared)
        # Most tools paint id 0 black, and some go on in colours that happen to be ours.
        is_foreign = (0, _BLACK) in entries and next(iter(self._own)) not in colours
        if is_foreign and moved and not self._is_declared:
            index, name = moved[0][0], self.classes[moved[0][1]]
            raise FacadeError(
                f"{Path(palettes[0][0]).parent}: id {index} has the colour of {name!r}, but not "
                f"its place in the list, so either may be meant; {ADVICE}"
            )
        return is_foreign and not moved

    def _of_greys(self, greys: np.ndarray, mask: Mask) -> np.ndarray:
        values, source = values_in(greys), mask.source
        if mask.is_lossy and (self.holds_ids or 0 < values[-1] <= _NEAR):
            raise FacadeError(f"{source}: class ids do not survive JPEG; save the mask as PNG")
        if not mask.is_lossy and self._shows_ids(values):
            if self._has_white and not (self.holds_ids or self._has_colours):
                raise FacadeError(f"{source}: holds ids, but the other masks are black and white")
            return labels_from_ids(greys, self._named, source)
        is_own = any(0 < x < WHITE and (x, x, x) in self._own for x in values)
        if greys.dtype != np.uint8 or (self.holds_ids and not is_own):
            return labels_from_ids(greys, self._named, source)
        if self._has_colours or self.holds_ids:
            return self._of_colours(cv2.cvtColor(greys, cv2.COLOR_GRAY2RGB), mask)
        if values[-1] and len(self._named) != 2:
            raise FacadeError(
                f"{source}: a mask of only 0 and 255 shows two classes, not {len(self._named)}"
            )
        between = cv2.inRange(greys, np.array(_NEAR), np.array(WHITE - _NEAR))
        if (solid := cv2.erode(between, np.ones((7, 7), np.uint8)) > 0).any():
            grey = int(np.median(greys[solid]))
            raise FacadeError(f"{source}: its grey {grey} is neither black nor white; {ADVICE}")
        return (greys > WHITE // 2).view(np.uint8)

    def _of_colours(self, pixels: np.ndarray, mask: Mask) -> np.ndarray:
        label_of = dict(list(self._label_of.items())[: len(self.classes) + 1])
        matches = match_colours(pixels, np.array(list(label_of), np.uint8), str(mask.source))
        return np.array(list(label_of.values()), np.uint8).take(matches)

    def check_first_id(self, paths: Iterable[Path], folder: Path) -> None:
        """Refuses ids that may start at 1. Usually the first mask shows that they do not."""
        if not self.holds_ids:
            return
        for path in paths:
            try:
                if not self(path).all():
                    return
            except FacadeError:  # It is named when it is read.
                return
        raise FacadeError(
            f"{folder}: no mask has id 0, so either ids start at 1 or {self._named[0]!r} never "
            f'occurs; let a {CLASSES_FILE} name each id, and call id 0 "background"'
        )


def labels_from_ids(
    ids: np.ndarray, classes: Sequence[str], source: Path | str, first_id: int = 0
) -> np.ndarray:
    """Checked uint8 labels. The id just below `first_id`, 255 and 65535 mean no label."""
    last_id = first_id + len(classes) - 1
    unlabelled = (ids == first_id - 1) | (ids == IGNORE) | (ids == 65535)
    unknown = ~unlabelled & ((ids < first_id) | (ids > last_id))
    if unknown.any():
        worst = ids[unknown].max()
        from_one = first_id == 0 and worst == last_id + 1
        raise FacadeError(
            f"{source}: {(ids == worst).sum()} pixels have id {worst}, but the {len(classes)} "
            f"classes have ids {first_id} to {last_id}"
            + ("; do its ids start at 1?" if from_one else "")
        )
    labels = (ids - first_id).astype(np.uint8)
    labels[unlabelled] = IGNORE
    return labels


def _colour(row: np.ndarray) -> Colour:
    red, green, blue = np.resize(row, 3).tolist()
    return red, green, blue


def _entries(mask: Mask) -> dict[int, Colour]:
    """The colour of each palette index in use."""
    assert mask.palette is not None
    used = values_in(mask.pixels)
    return dict(zip(used, map(_colour, mask.palette.take(used, 0, mode="clip")), strict=True))


def _paints(mask: Mask) -> set[Colour]:
    """Up to two of the colours of its opaque pixels."""
    shown = np.atleast_3d(mask.shown())
    pixels = shown.reshape(-1, shown.shape[2]) if mask.clear is None else shown[~mask.clear]
    if not len(pixels):
        return set()
    other = (pixels != pixels[0]).argmax() // shown.shape[2]
    return {_colour(pixels[0]), _colour(pixels[other])}


def _cleared(labels: np.ndarray, mask: Mask) -> np.ndarray:
    if mask.clear is not None:
        labels[mask.clear] = IGNORE
    return labels
