"""RPCNet on its own, so that it can be trained first and then plugged into any parser."""

import flax.linen as nn
import jax.numpy as jnp

from facade_jax import ops
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import PREPARED, Features, Mode, pad_to_multiple
from facade_jax.models.outputs import Parsing
from facade_jax.models.rpcnet import (
    SIZE_MULTIPLE,
    PatternCompletion,
    SettlingCompletion,
    check_iterations,
)


class PatternCompleter(BaseModel):
    """Its images are from 0 to 1: red for windows, green for balconies and blue where hidden."""

    task, has_completion = "completion", True
    other_use = "completes masks; it is for `refine --completion`"

    iterations: int = 5
    """RPCNet runs this many times, with the same weights."""
    settled: float = 0
    """For inference only: the loop ends once it changes fewer hidden pixels than this."""

    def __post_init__(self) -> None:
        check_iterations(self.iterations, lowest=1)
        super().__post_init__()

    @nn.compact
    def __call__(self, images: Features, mode: Mode) -> Parsing:
        _, height, width, _ = images.shape
        images = pad_to_multiple(images, SIZE_MULTIPLE)
        background = 1 - images.sum(axis=-1, keepdims=True)
        pattern = jnp.concatenate([background, images[..., :2]], axis=-1)
        # A loop of unknown length cannot make variables.
        if self.settled and not self.is_mutable_collection(PREPARED):
            settling = SettlingCompletion(self.iterations, self.settled, name="completion")
            logits = settling(pattern, images[..., 2:], mode)[None]
        else:
            completion = PatternCompletion(self.iterations, name="completion")
            logits = completion(pattern, images[..., 2:], mode)
        logits = logits[..., :height, :width, :]
        return Parsing(ops.softmax(logits[-1]), logits[-1], pattern_logits=logits)
