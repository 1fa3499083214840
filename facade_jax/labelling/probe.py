"""A small network from a patch's token to its class, fitted to named clusters and to drawings."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
from safetensors.numpy import save

from facade_jax.data.drawn import Drawing
from facade_jax.data.knowledge import (
    ANY_CLASS,
    CLASSES,
    HIDDEN_BUILDING,
    OUTSIDE,
    UNKNOWN,
    bits_of,
)
from facade_jax.errors import FacadeError, naming
from facade_jax.files import expecting, read_json, write_bytes
from facade_jax.labelling.clusters import CENTRES_FILE, NAMES_FILE, sample_tokens
from facade_jax.labelling.photos import Photos, drawings_of
from facade_jax.labelling.tokens import tokens_of
from facade_jax.progress import tracked
from facade_jax.vocabulary import OCCLUDERS, STREET_FURNITURE, role_of
from facade_jax.weights.tensors import Tensors, read_tensors

PROBE_FILE = "probe.safetensors"
THING = len(CLASSES)
"""The probe's last output: a plant, a car, a fence, or whatever else may hide a building."""
TARGETS = np.vstack([np.eye(THING + 1), [(OUTSIDE | 1 << THING) >> np.arange(THING + 1) & 1]])
"""What a share of a patch may be known as: one output, or anything but a building."""
CORE = 0.6
"""The share of each cluster, nearest to its centre, that its name is taken to be true of."""
DRAWN_SHARE = 0.6
"""Of each batch, if there are drawings."""
WIDTH, STEPS, BATCH, DROPOUT = 256, 4000, 512, 0.1
_SUBDIVISION = 7

type Samples = tuple[np.ndarray, np.ndarray]
"""Tokens, and the share of each that is known as each of TARGETS."""


def fit(photos: Photos, recipe: Path, work: Path) -> Path:
    shares, drawings = _named_shares(recipe / NAMES_FILE), drawings_of(photos, recipe)
    with expecting("the centres of the named clusters", recipe / CENTRES_FILE):
        centres = np.load(recipe / CENTRES_FILE).astype(np.float32).reshape(len(shares), -1)
    named = cluster_samples(sample_tokens(photos, work), centres, shares)
    drawn = [drawn_samples(tokens_of(photos[name], work), x) for name, x in drawings.items()]
    weights = {name: np.asarray(x, np.float16) for name, x in train(named, drawn).items()}
    write_bytes(recipe / PROBE_FILE, save(weights))
    return recipe / PROBE_FILE


def read_probe(recipe: Path) -> Tensors:
    if not (path := recipe / PROBE_FILE).exists():
        raise FacadeError(f"{path}: no such file; `facade-jax label fit` makes it")
    return read_tensors(path)


def probabilities(weights: Tensors, tokens: np.ndarray) -> np.ndarray:
    return np.asarray(_predict(weights, tokens))


def cluster_samples(tokens: np.ndarray, centres: np.ndarray, shares: np.ndarray) -> Samples:
    cosines = tokens @ centres.T
    nearest, cosine = cosines.argmax(axis=1), cosines.max(axis=1)
    is_kept = np.zeros(len(tokens), bool)
    for index in np.intersect1d(nearest, np.flatnonzero(shares.any(axis=1))):
        members = nearest == index
        is_kept |= members & (cosine >= np.quantile(cosine[members], 1 - CORE))
    return tokens[is_kept], shares[nearest[is_kept]]


def drawn_samples(tokens: np.ndarray, drawing: Drawing) -> Samples:
    rows, columns, width = tokens.shape
    known = drawing.known((rows * _SUBDIVISION, columns * _SUBDIVISION))
    classes = np.where(known == UNKNOWN, 0, known & ANY_CLASS)
    planes = [*(classes == 1 << at for at in range(THING)), known == HIDDEN_BUILDING]
    parts = np.stack([*planes, classes == OUTSIDE], axis=-1)
    shares = parts.reshape(rows, _SUBDIVISION, columns, _SUBDIVISION, -1).mean(axis=(1, 3))
    return tokens.reshape(-1, width), shares.reshape(rows * columns, -1).astype(np.float32)


def train(named: Samples, drawn: list[Samples]) -> Tensors:
    rng, width = np.random.default_rng(0), named[0].shape[1]
    weights = {
        "hidden": rng.standard_normal((width, WIDTH), np.float32) / width**0.5,
        "hidden_bias": np.zeros(WIDTH, np.float32),
        "out": np.zeros((WIDTH, THING + 1), np.float32),
        "out_bias": np.zeros(THING + 1, np.float32),
    }
    sources = [(named, BATCH)]
    if drawn:
        tokens, shares = map(np.concatenate, zip(*drawn, strict=True))
        count = round(BATCH * DRAWN_SHARE)
        sources = [(named, BATCH - count), ((tokens, shares), count)]
    optimizer = optax.adamw(optax.cosine_decay_schedule(2e-3, STEPS), weight_decay=0.3)

    @jax.jit
    def step(weights: Tensors, state: optax.OptState, *batch: jax.Array) -> tuple:
        updates, state = optimizer.update(jax.grad(_loss)(weights, *batch), state, weights)
        return optax.apply_updates(weights, updates), state

    state = optimizer.init(weights)
    for _ in tracked("Fitting", range(STEPS), "step"):
        picked = [(own, rng.integers(len(own[0]), size=count)) for own, count in sources]
        tokens, shares = (np.concatenate([own[x][at] for own, at in picked]) for x in (0, 1))
        tokens *= (rng.random(tokens.shape, np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        weights, state = step(weights, state, tokens, shares)
    return weights


@jax.jit
def _predict(weights: Tensors, tokens: jax.Array) -> jax.Array:
    scaled = tokens * tokens.shape[-1] ** 0.5
    hidden = jax.nn.relu(scaled @ weights["hidden"] + weights["hidden_bias"])
    return jax.nn.softmax(hidden @ weights["out"] + weights["out_bias"])


def _loss(weights: Tensors, tokens: jax.Array, shares: jax.Array) -> jax.Array:
    return -(shares * jnp.log(_predict(weights, tokens) @ TARGETS.T + 1e-9)).sum(axis=1).mean()


def _named_shares(path: Path) -> np.ndarray:
    """Several names share a cluster evenly, which teaches the probe to be unsure of it."""
    names = read_json(path)
    with expecting("a name for each cluster's number", path), naming(path):
        bits = np.array([_outputs_named(names[str(number)]) for number in range(len(names))], int)
    if not bits.any():
        raise FacadeError(f"{path}: names no cluster yet")
    members = bits[:, None] >> np.arange(len(TARGETS)) & 1
    return (members / members.sum(axis=1, keepdims=True).clip(1)).astype(np.float32)


def _outputs_named(names: str) -> int:
    words = names.casefold().split()
    things = [word for word in words if role_of(word) in OCCLUDERS | STREET_FURNITURE]
    return bits_of(" ".join(word for word in words if word not in things)) | bool(things) << THING
