"""Matching one dataset's or model's classes to another's, by name, and their colours."""

from collections.abc import Sequence

import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import label_table, palette
from facade_jax.vocabulary import IGNORE, class_key

__all__ = ["match_classes", "palette"]


def match_classes(source: Sequence[str], target: Sequence[str]) -> np.ndarray:
    """A uint8 table of 256 such that `table[labels]` turns indices of `source` into `target`'s.

    A class that `target` lacks becomes IGNORE, which a Confusion counts as a wrong prediction.
    """
    index_of = {class_key(name): index for index, name in enumerate(target)}
    table = label_table([index_of.get(class_key(name), IGNORE) for name in source])
    if (table == IGNORE).all():
        raise FacadeError(f"no class of [{', '.join(source)}] is among [{', '.join(target)}]")
    return table
