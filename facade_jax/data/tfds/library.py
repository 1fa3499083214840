"""The optional tensorflow-datasets library, and what our builds add to its format."""

import sys
from typing import Any

from facade_jax.errors import FacadeError

STEMS_KEY = "facade_jax_stems"
"""In a build's metadata: each split's stems in order, to find a record without reading any."""

OWN_SPLIT_KEY = "facade_jax_own_split"
"""In a build's metadata: false if its one split only stands for the whole dataset."""


def import_tfds() -> Any:
    try:
        import array_record  # noqa: F401
        import tensorflow_datasets
    except ImportError as error:
        need = f"the tfds extra: pip install '.[tfds]' in a clone ({error})"
        if sys.version_info >= (3, 15):
            need = "Python 3.14 and the tfds extra, since array_record has no build for 3.15 yet"
        raise FacadeError(f"TFDS datasets need {need}") from error
    return tensorflow_datasets
