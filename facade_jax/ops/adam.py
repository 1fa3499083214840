"""optax's Adam, but with the new moments stored before they are used.

A CPU otherwise computes them again for the update, and copies the old ones to do so.
"""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from facade_jax.ops.products import materialise

BETA1, EPSILON = 0.9, 1e-8


def scale_by_adam(beta2: float) -> optax.GradientTransformation:
    def update(gradients: Any, state: Any, _: Any = None) -> tuple[Any, Any]:
        mu = optax.tree.update_moment(gradients, state.mu, BETA1, 1)
        nu = optax.tree.update_moment(gradients, state.nu, beta2, 2)
        mu, nu = jax.tree.map(materialise, (mu, nu))
        count = optax.safe_increment(state.count)
        first, second = (1 / (1 - beta**count) for beta in (BETA1, beta2))
        updates = jax.tree.map(lambda m, v: m * first / (jnp.sqrt(v * second) + EPSILON), mu, nu)
        return updates, optax.ScaleByAdamState(count, mu, nu)

    return optax.GradientTransformation(optax.scale_by_adam().init, update)
