"""The forms on an accelerator whose ranking only a measurement on that device can settle."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

import jax


@dataclasses.dataclass(frozen=True)
class Choices:
    unroll: bool = True
    """RPCNet's loop. Rolled, it pays for each launch, and a CPU's gradients are 50 times slower."""
    atrous: Literal["convolution", "taps"] = "convolution"
    """ASPP's rates: the device's dilated convolution, or products that skip the padding."""
    attention: Literal["cudnn", "xla"] = "cudnn"
    """cuDNN's is used only where the card and the precision allow it."""
    graphs: bool = False
    """Whether convolutions join the CUDA graphs that XLA launches as one."""
    triton: bool = True
    """Whether XLA may write its own matrix products, in place of cuBLAS's."""
    fold: bool = False
    """Whether narrow convolutions are folded, to fill the matrix units."""
    fuse_bias: bool = False
    """Whether a convolution's result stays in the compute type, so that cuDNN can add its bias."""
    by_element: bool = False
    """Whether pooling and the softmax of a few classes take the CPU's forms, with no reduction."""


_DEFAULT = Choices()
_chosen = ContextVar("choices", default=_DEFAULT)


def chosen() -> Choices:
    return _chosen.get()


def unrolling(iterations: int) -> int:
    """How many iterations of a scanned loop to compile as one."""
    return iterations if chosen().unroll else 1


@contextmanager
def choosing(choices: Choices) -> Iterator[None]:
    """For benchmarks. JAX's traces do not depend on the choices, so they are dropped."""
    token = _chosen.set(choices)
    jax.clear_caches()
    try:
        yield
    finally:
        _chosen.reset(token)
        jax.clear_caches()
