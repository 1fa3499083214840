"""One training step, as each device runs it on its share of the batch."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import lax
from jax.typing import DTypeLike

from facade_jax.data.loader import Batch
from facade_jax.devices import exact_if_float32
from facade_jax.devices.sharding import BATCH_AXIS, mean_over_devices
from facade_jax.models.architectures import Variables
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import Mode
from facade_jax.training.tasks.task import Losses, Objective
from facade_jax.weights.normalisation import Normalisation

STOPPING = "stopping"
"""Beside a step's losses: above 0 if any host has been asked to stop."""


class State(NamedTuple):
    params: Any
    statistics: Variables
    optimizer: optax.OptState

    @classmethod
    def start(cls, variables: Variables, optimizer: optax.GradientTransformation) -> "State":
        statistics = {name: tree for name, tree in variables.items() if name != "params"}
        return cls(variables["params"], statistics, jax.jit(optimizer.init)(variables["params"]))

    @property
    def variables(self) -> Variables:
        return {"params": self.params, **self.statistics}


def make_step(
    model: BaseModel,
    objective: Objective,
    optimizer: optax.GradientTransformation,
    normalisation: Normalisation,
    dtype: DTypeLike,
    accumulate: int = 1,
) -> Callable[[State, Batch], tuple[State, Losses]]:
    """The function to give to `sharding.parallel`."""
    mode = Mode(dtype, train=True, axis_name=BATCH_AXIS)

    def total_loss(params: Any, statistics: Variables, batch: Any) -> tuple[Any, Any]:
        variables = {"params": params, **statistics}
        losses, updated = objective(model, variables, normalisation(batch.photos), batch, mode)
        total = sum(losses.values())
        return total, ({"loss": total, **losses}, statistics | updated)

    gradient = jax.grad(total_loss, has_aux=True)

    def accumulated_gradient(params: Any, statistics: Variables, batch: Batch) -> tuple[Any, Any]:
        def add_part(carry: tuple[Any, Any], part: Batch) -> tuple[tuple[Any, Any], Losses]:
            mean, statistics = carry
            gradients, (losses, statistics) = gradient(params, statistics, part)
            return (optax.tree.add_scale(mean, 1 / accumulate, gradients), statistics), losses

        parts = jax.tree.map(lambda x: x.reshape(accumulate, -1, *x.shape[1:]), batch)
        start = optax.tree.zeros_like(params), statistics
        (gradients, statistics), losses = lax.scan(add_part, start, parts)
        return gradients, (jax.tree.map(jnp.mean, losses), statistics)

    def step(state: State, batch: Batch) -> tuple[State, Losses]:
        differentiate = gradient if accumulate == 1 else accumulated_gradient
        labelled, known = mean_over_devices(
            (batch.labelled_share, batch.occlusion_share), BATCH_AXIS
        )
        batch = batch._replace(labelled_share=labelled, occlusion_share=known)
        with exact_if_float32(dtype):
            gradients, (losses, statistics) = differentiate(state.params, state.statistics, batch)
        if batch.stopping is not None:
            losses |= {STOPPING: batch.stopping[0]}
        gradients, losses = mean_over_devices((gradients, losses), BATCH_AXIS)
        updates, optimizer_state = optimizer.update(gradients, state.optimizer, state.params)
        params = optax.apply_updates(state.params, updates)
        return State(params, statistics, optimizer_state), losses

    return step
