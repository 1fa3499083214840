"""Weighted sums of a few pixels each, in one pass over memory.

XLA's CPU backend makes one vectorised loop of several gathers and their sum. Padding costs
nothing, since a pixel outside the image only gets a weight of zero.
"""

import itertools
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float

_WHOLE_PIXELS = lax.GatherDimensionNumbers((7,), (0,), (0,))


class Terms(NamedTuple):
    """A sparse linear map along one axis. Each field is (terms, planes, places, groups)."""

    plane: np.ndarray
    place: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, plane: np.ndarray, place: np.ndarray, weight: np.ndarray, length: int) -> "Terms":
        """Broadcasts the fields, and drops the terms that are zero or outside `length` places."""
        weight = np.where((place >= 0) & (place < length), weight, 0).astype(np.float32)
        order = np.argsort(weight == 0, axis=0, kind="stable")
        kept = order[: np.count_nonzero(weight, axis=0).max()]
        fields = np.broadcast_arrays(plane, place.clip(0, length - 1), weight)
        return cls(*(np.take_along_axis(field, kept, axis=0) for field in fields))


def mix(
    x: Float[Array, "row_planes column_planes batch rows columns channels"],
    rows: Terms,
    columns: Terms,
) -> Float[Array, "row_planes column_planes batch rows columns groups groups channels"]:
    """Applies one map down the rows and the other across the columns, in float32."""
    _, planes, batch, height, width, channels = x.shape
    pixels, image, plane = x.reshape(-1, channels), height * width, batch * height * width
    # The axes: row plane, column plane, image, row, column, row group, column group, channel.
    first = jnp.arange(batch).reshape(-1, 1, 1, 1, 1, 1) * image
    down = _placed(rows.plane * planes * plane + rows.place * width, rows.weight, (2, 3, 5, 7, 8))
    across = _placed(columns.plane * plane + columns.place, columns.weight, (1, 3, 4, 6, 8))
    terms = []
    for (row, row_weight), (column, column_weight) in itertools.product(down, across):
        sources = first + row + column
        values = lax.gather(pixels, sources, _WHOLE_PIXELS, (1, channels), mode="promise_in_bounds")
        terms.append(row_weight * column_weight * values.astype(jnp.float32))
    return sum(terms[1:], terms[0])


def _placed(
    index: np.ndarray, weight: np.ndarray, new_axes: tuple[int, ...]
) -> list[tuple[Array, Array]]:
    pairs = zip(*(np.expand_dims(field, new_axes) for field in (index, weight)), strict=True)
    return [(jnp.asarray(i, jnp.int32), jnp.asarray(w)) for i, w in pairs]
