"""Inference keeps no copy of the weights that it can do without."""

import jax
import numpy as np
import pytest
from flax.traverse_util import flatten_dict
from safetensors.numpy import save_file

from facade_jax import devices
from facade_jax.models.architectures import prepared_kernels, with_prepared
from facade_jax.models.layers import PREPARED, Mode
from facade_jax.weights.tensors import read_tensors
from tests.tiny import saved_model


@pytest.mark.skipif(not devices.on_cpu(), reason="an accelerator has memory of its own")
def test_jax_shares_the_memory_of_tensors_that_were_read(tmp_path):
    written = {str(n): np.arange(n, dtype=np.float16) for n in range(1, 40)}
    save_file(written, tmp_path / "tensors")
    for name, tensor in read_tensors(tmp_path / "tensors").items():
        np.testing.assert_array_equal(tensor, written[name])
        assert jax.device_put(tensor).unsafe_buffer_pointer() == tensor.ctypes.data


@pytest.mark.parametrize(
    ("architecture", "dtype", "is_prepared"),
    [("fcn", "float32", True), ("segmenter", "bfloat16", True), ("segmenter", "float32", False)],
)
def test_each_kernel_is_kept_in_one_form(architecture, dtype, is_prepared):
    saved, mode = saved_model(architecture), Mode(np.dtype(dtype))
    kernels = prepared_kernels.eval_shape(saved.model, mode, saved.variables)
    kept = flatten_dict(with_prepared(saved.variables, kernels))
    assert any(path[0] == PREPARED for path in kept) == is_prepared
    assert any(path[-1] == "kernel" for path in kept) != is_prepared
