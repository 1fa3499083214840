"""The optimiser and its learning-rate schedule."""

from typing import TYPE_CHECKING, Any

import jax
import optax

from facade_jax.ops.adam import scale_by_adam

if TYPE_CHECKING:  # The GPU benchmark runs without it.
    from ml_collections import ConfigDict

POLY_POWER = 0.9


def make_schedule(settings: "ConfigDict", steps: int) -> optax.Schedule:
    peak, warmup = settings.learning_rate, int(settings.warmup * steps)
    if settings.schedule == "poly":
        decay = optax.polynomial_schedule(peak, 0.0, POLY_POWER, steps - warmup)
    else:
        decay = optax.cosine_decay_schedule(peak, steps - warmup)
    ramp = optax.linear_schedule(peak / (warmup + 1), peak, warmup)
    return optax.join_schedules([ramp, decay], [warmup])


def make_optimizer(settings: "ConfigDict", steps: int) -> optax.GradientTransformation:
    """Adam with an L2 penalty, as in the RPCNet paper, or AdamW. Only kernels decay."""
    adam = scale_by_adam(settings.beta2)
    decay = optax.add_decayed_weights(settings.weight_decay, mask=_is_kernel)
    return optax.chain(
        optax.clip_by_global_norm(settings.clip_norm) if settings.clip_norm else optax.identity(),
        *((decay, adam) if settings.name == "adam" else (adam, decay)),
        optax.masked(optax.scale(settings.encoder_rate_factor), _is_encoder),
        optax.scale_by_learning_rate(make_schedule(settings, steps)),
    )


def _is_kernel(params: Any) -> Any:
    return jax.tree.map_with_path(lambda path, _: path[-1].key == "kernel", params)


def _is_encoder(params: Any) -> Any:
    return jax.tree.map_with_path(lambda path, _: path[0].key == "encoder", params)
