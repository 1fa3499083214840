"""Every fast form equals the plain one, in values and in gradients."""

from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from facade_jax import devices, ops
from facade_jax.ops import Convolution, attention, convolution, folding, patches, taps, winograd
from facade_jax.ops.geometry import plain_convolution

pytestmark = pytest.mark.slow(on="3.14")


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def assert_same_function(fast, plain, *arguments, tolerance=1e-5):
    cotangent = normal(*jax.eval_shape(plain, *arguments).shape, seed=9)

    def value_and_gradients(function):
        def run(*arguments):
            value, pull_back = jax.vjp(function, *arguments)
            return function(*arguments), value, *pull_back(cotangent.astype(value.dtype))

        with jax.default_matmul_precision("highest"):
            return jax.jit(run)(*arguments)

    for ours, expected in zip(value_and_gradients(fast), value_and_gradients(plain), strict=True):
        assert ours.shape == expected.shape
        np.testing.assert_allclose(ours, expected, atol=tolerance * np.abs(expected).max())


CONVOLUTIONS = [
    (Convolution((3, 3), 256, 264), winograd),
    (Convolution((3, 3), 256, 256, dilation=4), winograd),
    (Convolution((3, 3), 64, 160, dilation=2, dtype=jnp.bfloat16), winograd),
    (Convolution((3, 3), 40, 8, dilation=12), taps),
    (Convolution((3, 3), 16, 32, dilation=2), winograd),
    (Convolution((1, 15), 128, 64, dtype=jnp.bfloat16), winograd),
    (Convolution((15, 1), 64, 64), winograd),
    (Convolution((5, 5), 8, 8), taps),
    (Convolution((1, 1), 24, 80), taps),
    (Convolution((3, 3), 4, 8, dtype=jnp.bfloat16), patches),
    (Convolution((3, 3), 3, 4), folding),
    (Convolution((1, 15), 16, 16, dtype=jnp.bfloat16), patches),
    (Convolution((15, 1), 8, 8), patches),
    (Convolution((3, 3), 16, 96), folding),
    (Convolution((3, 3), 64, 64, stride=2), patches),
    (Convolution((1, 1), 8, 16, stride=2, dtype=jnp.bfloat16), patches),
    (Convolution((7, 7), 3, 16, stride=2), patches),
]


@pytest.mark.parametrize(("conv", "cpu_form"), CONVOLUTIONS)
def test_convolution(conv, cpu_form):
    if jax.default_backend() == "cpu":
        assert convolution._form(conv) is cpu_form
    x, kernel = normal(2, 11, 18, conv.inputs), normal(*conv.kernel_shape, seed=1)
    tolerance = 2e-2 if conv.dtype == jnp.bfloat16 else 1e-5
    assert_same_function(
        lambda x, kernel: ops.convolve(x, kernel, conv),
        lambda x, kernel: plain_convolution(x, kernel, conv),
        x,
        kernel,
        tolerance=tolerance,
    )


@pytest.mark.parametrize(
    ("size", "fuse_bias"), [((3, 3), True), ((1, 15), False), ((15, 1), True), ((1, 1), False)]
)
def test_a_convolution_folded_as_on_a_gpu(size, fuse_bias, monkeypatch):
    monkeypatch.setattr(devices, "on_cpu", lambda: False)
    monkeypatch.setattr(convolution, "chosen", lambda: ops.Choices(fold=True, fuse_bias=fuse_bias))
    conv = Convolution(size, 8, 3)
    assert convolution._form(conv) is folding
    assert_same_function(
        lambda x, kernel, bias: ops.convolve(x, kernel, conv, bias),
        lambda x, kernel, bias: plain_convolution(x, kernel, conv) + bias,
        normal(2, 11, 18, 8),
        normal(*conv.kernel_shape, seed=1),
        normal(3, seed=2),
    )


@pytest.mark.parametrize("size", [2, 3])
def test_max_pool_sends_tied_gradients_where_lax_does(size):
    assert_same_function(
        lambda x: ops.max_pool(x, size),
        lambda x: nn.max_pool(x, (size, size), (2, 2), ((size - 2, size - 2),) * 2),
        normal(2, 8, 12, 5).round(),
    )


@pytest.mark.parametrize(("factor", "height"), [(2, 1), (4, 5), (8, 3)])
def test_upsample(factor, height):
    assert_same_function(
        lambda x: ops.upsample(x, factor),
        lambda x: jax.image.resize(x, (2, height * factor, 4 * factor, 3), "bilinear"),
        normal(2, height, 4, 3),
    )


def test_batch_norm():
    def plain(x, scale, bias):
        return (x - x.mean((0, 1, 2))) / jnp.sqrt(x.var((0, 1, 2)) + 1e-5) * scale + bias

    arguments = normal(2, 5, 6, 7) + 2, normal(7, seed=1), normal(7, seed=2)
    assert_same_function(lambda *a: ops.batch_norm(*a, 1e-5, None)[0], plain, *arguments)


@pytest.mark.parametrize(("dtype", "tolerance"), [(jnp.float32, 1e-5), (jnp.bfloat16, 2e-2)])
def test_a_product_with_a_low_rank_update(dtype, tolerance):
    assert_same_function(
        lambda x, kernel, down, up: ops.matmul(x, kernel, dtype, (down, up)),
        lambda x, kernel, down, up: x @ (kernel + down @ up),
        *(normal(*shape, seed=i) for i, shape in enumerate([(2, 5, 12), (12, 9), (12, 3), (3, 9)])),
        tolerance=tolerance,
    )


def test_layer_norm():
    def plain(x, scale, bias):
        return jax.nn.standardize(x, epsilon=1e-6) * scale + bias

    arguments = normal(2, 5, 12) + 1, normal(12, seed=1), normal(12, seed=2)
    assert_same_function(lambda *a: ops.layer_norm(*a, 1e-6, jnp.float32), plain, *arguments)


@pytest.mark.parametrize("classes", [1, 3, 40])
def test_softmax_and_its_logarithm(classes):
    logits = 100 + 5 * normal(2, 5, classes)
    assert_same_function(ops.softmax, jax.nn.softmax, logits, tolerance=1e-4)
    assert_same_function(ops.log_sum_exp, partial(jax.nn.logsumexp, axis=-1), logits)


def test_relu():
    assert_same_function(lambda x: ops.relu(x, jnp.float32), jax.nn.relu, normal(3, 70))


def test_gelu():
    exact = partial(jax.nn.gelu, approximate=False)
    assert_same_function(lambda x: ops.gelu(x, jnp.float32), exact, 3 * normal(3, 70))


@pytest.mark.parametrize(("dtype", "tolerance"), [(jnp.float32, 1e-5), (jnp.bfloat16, 3e-2)])
def test_attention(dtype, tolerance):
    assert_same_function(
        lambda qkv: ops.self_attention(qkv, dtype).astype(jnp.float32),
        lambda qkv: jax.nn.dot_product_attention(*jnp.unstack(qkv, axis=2)),
        normal(2, 13, 3, 4, 16),
        tolerance=tolerance,
    )


@pytest.mark.parametrize("tokens", [1, 12, 13])
def test_attention_padded_for_cudnn(tokens):
    """XLA's attention takes the same lengths, and stands in where there is no cuDNN."""
    has_cudnn = devices.has_cudnn_attention()
    form, dtype = ("cudnn", jnp.bfloat16) if has_cudnn else ("xla", jnp.float32)
    assert_same_function(
        lambda qkv: attention._padded_to_even(qkv.astype(dtype), form).astype(jnp.float32),
        lambda qkv: jax.nn.dot_product_attention(*jnp.unstack(qkv, axis=2)),
        normal(2, tokens, 3, 4, 16),
        tolerance=3e-2 if has_cudnn else 1e-5,
    )
