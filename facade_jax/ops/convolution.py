"""One convolution function, which picks the fastest form for the device and the kernel.

A form has `prepare`, the work that depends on the kernel alone, and `apply`. Inference prepares
once; training does both at each step.
"""

from functools import partial
from types import ModuleType

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from facade_jax import devices
from facade_jax.ops import folded, taps, winograd
from facade_jax.ops.choices import chosen
from facade_jax.ops.geometry import Convolution, plain_convolution
from facade_jax.ops.products import materialise, matmul

Images = Float[Array, "batch height width channels"]


def convolve(x: Images, kernel: Array, conv: Convolution) -> Images:
    """The convolution of `x`, in float32."""
    if devices.on_cpu() and conv.size == (1, 1):
        return matmul(x[:, :: conv.stride, :: conv.stride], kernel[0, 0], conv.dtype)
    if devices.on_cpu() and conv.stride == 1:
        return _convolve(x, kernel, conv)
    return convolve_prepared(x, prepare_kernel(kernel, conv), conv)


def prepare_kernel(kernel: Array, conv: Convolution) -> Array:
    """The kernel as `convolve_prepared` takes it, for images of any size."""
    if form := _form(conv):
        return form.prepare(kernel, conv)
    # XLA's CPU convolution gains nothing from bfloat16.
    return kernel if devices.on_cpu() else kernel.astype(conv.dtype)


def convolve_prepared(x: Images, prepared: Array, conv: Convolution) -> Images:
    if form := _form(conv):
        return form.apply(x, prepared, conv)
    return plain_convolution(x, prepared, conv)


def _form(conv: Convolution) -> ModuleType | None:
    """The form that beats the device's own convolution, if there is one."""
    if conv.stride > 1:
        return None
    if not devices.on_cpu():
        return taps if conv.dilation > 8 and chosen().atrous == "taps" else None
    if conv.size == (1, 1):
        return taps
    narrowest = min(conv.inputs, conv.outputs)
    half = conv.dtype == jnp.bfloat16
    if conv.dilation > 8:
        return taps
    if conv.size == (3, 3) and narrowest >= (64 if half else 256):
        return winograd
    if half and narrowest >= 256:
        return taps
    if conv.outputs <= folded.LANES // 2 and conv.dilation == 1:
        return folded
    return None


@partial(jax.custom_vjp, nondiff_argnums=(2,))
def _convolve(x: Array, kernel: Array, conv: Convolution) -> Array:
    return convolve_prepared(x, prepare_kernel(kernel, conv), conv)


def _forward(x: Array, kernel: Array, conv: Convolution) -> tuple[Array, tuple[Array, Array]]:
    return _convolve(x, kernel, conv), (x, kernel)


def _backward(conv: Convolution, saved: tuple[Array, Array], dy: Array) -> tuple[Array, Array]:
    x, kernel = saved
    # XLA's own kernel gradient is several times slower than these products.
    form = _form(conv) or (folded if conv.dilation == 1 else taps)
    # The gradient of the input is a convolution too, and takes its own fastest form.
    reverse = conv._replace(inputs=conv.outputs, outputs=conv.inputs)
    dy = materialise(dy if form is folded else dy.astype(conv.dtype))
    dx = _convolve(dy, materialise(materialise(kernel.mT)[::-1, ::-1]), reverse)
    return dx.astype(x.dtype), form.kernel_gradient(x, dy, conv)


_convolve.defvjp(_forward, _backward)
