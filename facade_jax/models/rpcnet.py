"""RPCNet: completes the pattern of windows and balconies where it is hidden."""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float

from facade_jax import ops
from facade_jax.errors import FacadeError
from facade_jax.models.context import LARGE_KERNEL, image_mean
from facade_jax.models.layers import PREPARED, Conv, Features, Mode, activate

CHANNELS = ("background", "window", "balcony")
"""Of a pattern."""

WIDTHS = (8, 16, 32, 64, 128)
SIZE_MULTIPLE = 2 ** len(WIDTHS)

Pattern = Float[Array, "batch height width 3"]
Occlusion = Float[Array, "batch height width 1"]


def check_iterations(iterations: int, lowest: int) -> None:
    if not isinstance(iterations, int) or iterations < lowest:
        raise FacadeError(f"iterations must be a whole number from {lowest}, not {iterations}")


class GlobalConvolution(nn.Module):
    """GCN: a 15x15 field of view from two pairs of 1-D convolutions."""

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Features:
        def conv(x: Features, size: tuple[int, int], name: str) -> Features:
            return activate(Conv(x.shape[-1], size, name=name)(x, mode), mode)

        row, column = (1, LARGE_KERNEL), (LARGE_KERNEL, 1)
        row_first = conv(conv(x, row, "row1"), column, "column2")
        column_first = conv(conv(x, column, "column1"), row, "row2")
        return row_first + column_first


class RPCNet(nn.Module):
    """One iteration: a U-shaped network from a pattern to the logits of a fuller one."""

    @nn.compact
    def __call__(self, pattern: Pattern, occlusion: Occlusion, mode: Mode) -> Pattern:
        x = jnp.concatenate([pattern, occlusion], axis=-1)
        skips = []
        for level, width in enumerate(WIDTHS, start=1):
            for name in (f"down{level}_conv1", f"down{level}_conv2"):
                x = activate(Conv(width, (3, 3), name=name)(x, mode), mode)
            x = ops.max_pool(x, 2)
            skips.append(GlobalConvolution(name=f"skip{level}")(x, mode))

        x = skips.pop() + activate(Conv(WIDTHS[-1], name="image")(image_mean(x), mode), mode)
        # A 1x1 convolution commutes with upsampling, and costs a quarter before it.
        for level, skip in reversed(list(enumerate(skips, start=1))):
            x = ops.upsample(Conv(skip.shape[-1], name=f"up{level}")(x, mode), 2) + skip
        return ops.upsample(Conv(pattern.shape[-1], name="classifier")(x, mode), 2)


class PatternCompletion(nn.Module):
    """Runs one RPCNet again and again. The count is free: the weights are shared."""

    iterations: int = 5

    @nn.compact
    def __call__(
        self, pattern: Pattern, occlusion: Occlusion, mode: Mode
    ) -> Float[Array, "iterations batch height width 3"]:
        def iterate(network: RPCNet, pattern: Pattern, _: None) -> tuple[Pattern, Pattern]:
            logits = network(pattern, occlusion, mode)
            return ops.softmax(logits), logits

        loop = nn.scan(
            iterate,
            variable_broadcast=["params", PREPARED],
            split_rngs={"params": False},
            length=self.iterations,
            unroll=ops.unrolling(self.iterations),
        )
        return loop(RPCNet(name="rpcnet"), pattern, None)[1]


class SettlingCompletion(nn.Module):
    """For inference: the last logits of `PatternCompletion`, whose loop may end early."""

    iterations: int
    settled: float
    """An image is done once an iteration changes fewer of its hidden pixels than this."""

    @nn.compact
    def __call__(self, pattern: Pattern, occlusion: Occlusion, mode: Mode) -> Pattern:
        def goes_on(network: RPCNet, state: Any) -> Any:
            count, is_open, *_ = state
            return (count < self.iterations) & is_open.any()

        def iterate(network: RPCNet, state: Any) -> Any:
            count, is_open, pattern, logits = state
            # One that is done keeps its result, which so does not depend on the rest of the batch.
            logits = jnp.where(is_open, network(pattern, occlusion, mode), logits)
            fuller = ops.softmax(logits)
            changed = (abs(fuller - pattern)[..., 1:] * occlusion).sum((1, 2, 3), keepdims=True)
            return count + 1, is_open & (changed >= self.settled), fuller, logits

        start = 0, jnp.ones((len(pattern), 1, 1, 1), bool), pattern, jnp.zeros_like(pattern)
        return nn.while_loop(goes_on, iterate, RPCNet(name="rpcnet"), start)[-1]
