"""One convolution function, which picks the fastest form for the device and the kernel.

A form has `prepare`, the work that depends on the kernel alone, and `apply`. Inference prepares
once; training does both at each step. The forms that are slow to trace are jitted, so that layers
of one shape share a trace.
"""

from functools import partial
from types import ModuleType
from typing import cast

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from facade_jax import devices
from facade_jax.devices.choices import chosen
from facade_jax.ops import folding, patches, taps, winograd
from facade_jax.ops.geometry import Convolution, plain_convolution
from facade_jax.ops.products import materialise, matmul

Images = Float[Array, "batch height width channels"]


def convolve(x: Images, kernel: Array, conv: Convolution, bias: Array | None = None) -> Images:
    """The convolution of `x`, in float32."""
    if not devices.on_cpu():
        return convolve_prepared(x, prepare_kernel(kernel, conv), conv, bias)
    if conv.size == (1, 1):
        y = matmul(x[:, :: conv.stride, :: conv.stride], kernel[0, 0], conv.dtype)
    else:
        y = _convolve(x, kernel, conv)
    return y if bias is None else y + bias


def prepare_kernel(kernel: Array, conv: Convolution) -> Array:
    """The kernel as `convolve_prepared` takes it, for images of any size."""
    if form := _form(conv):
        return form.prepare(kernel, conv)
    return kernel.astype(conv.dtype)


def convolve_prepared(
    x: Images, prepared: Array, conv: Convolution, bias: Array | None = None
) -> Images:
    form = _form(conv)
    if bias is not None and chosen().fuse_bias and form in (None, folding):
        return (form.apply if form else plain_convolution)(x, prepared, conv, bias)
    y = form.apply(x, prepared, conv) if form else plain_convolution(x, prepared, conv)
    return y if bias is None else y + bias


def _form(conv: Convolution) -> ModuleType | None:
    """The form that beats the device's own convolution, if there is one."""
    if not devices.on_cpu():
        if chosen().fold and folding.run_length(conv) > 1:
            return folding
        return taps if conv.dilation > 8 and chosen().atrous == "taps" else None
    narrowest = min(conv.inputs, conv.outputs)
    if conv.stride > 1:
        return patches
    if conv.dilation > 8 or any(side > 1 and side % 3 for side in conv.size) or max(conv.size) == 1:
        return taps
    if narrowest >= 64 or conv.dilation > 1:
        return winograd
    return folding if conv.size == (3, 3) and conv.dtype == jnp.float32 else patches


@partial(jax.custom_vjp, nondiff_argnums=(2,))
def _convolve(x: Array, kernel: Array, conv: Convolution) -> Array:
    return convolve_prepared(x, prepare_kernel(kernel, conv), conv)


def _forward(x: Array, kernel: Array, conv: Convolution) -> tuple[Array, tuple[Array, Array]]:
    return _convolve(x, kernel, conv), (x, kernel)


def _backward(conv: Convolution, saved: tuple[Array, Array], dy: Array) -> tuple[Array, Array]:
    x, kernel = saved
    dy = materialise(dy.astype(conv.dtype))
    # The gradient of the input is a convolution too, and takes its own fastest form.
    reverse = conv._replace(inputs=conv.outputs, outputs=conv.inputs, stride=1)
    dx = _convolve(_spread(dy, x, conv.stride), _reversed(kernel), reverse)
    form = cast(ModuleType, _form(conv))
    if conv.stride > 1 or form is taps:
        return dx.astype(x.dtype), form.kernel_gradient(x, dy, conv)
    # This shares the rearranged dy with dx, so the rearranged x need not be kept.
    return dx.astype(x.dtype), _reversed(form.kernel_gradient(dy, x, reverse))


def _reversed(kernel: Array) -> Array:
    return materialise(materialise(kernel.mT)[::-1, ::-1])


def _spread(dy: Array, x: Array, stride: int) -> Array:
    """Each pixel of `dy` at its place in `x`, with zeros between."""
    gaps = [(0, (length - 1) % stride, stride - 1) for length in x.shape[1:3]]
    return lax.pad(dy, jnp.zeros((), dy.dtype), [(0, 0, 0), *gaps, (0, 0, 0)])


_convolve.defvjp(_forward, _backward)
