"""Pairing photos with the masks that some model made of them."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath


def match_stems(photos: Iterable[str], masks: Iterable[str]) -> dict[str, str]:
    """Each photo's mask: the one with its path, or else with its name, if no other has that."""
    photos, masks = list(photos), set(masks)
    photo_uses, mask_uses = Counter(map(_name, photos)), Counter(map(_name, masks))
    by_name = {_name(m): m for m in masks if mask_uses[_name(m)] == photo_uses[_name(m)] == 1}
    pairs = {photo: photo if photo in masks else by_name.get(_name(photo)) for photo in photos}
    return {photo: mask for photo, mask in pairs.items() if mask}


def _name(stem: str) -> str:
    return PurePosixPath(stem).name
