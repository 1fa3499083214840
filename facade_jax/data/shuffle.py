"""A seeded order of names that is the same on every machine and in every library version."""

import hashlib
import os
from collections.abc import Iterable


def shuffled(stems: Iterable[str], seed: int | str) -> list[str]:
    """The stems in an order that depends only on their text and the seed."""
    return sorted(stems, key=lambda stem: hashlib.sha256(os.fsencode(f"{seed}:{stem}")).digest())
