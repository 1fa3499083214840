"""A whole training step on a batch of 2 (losses, gradients and Adam), beside PyTorch."""

import cases
import jax
import numpy as np
import timing
import torch

from facade_jax import devices
from facade_jax.data.loader import Batch
from facade_jax.training.config import base_config
from facade_jax.training.objectives import parsing_objective
from facade_jax.training.optimizer import make_optimizer
from facade_jax.training.step import State, make_step
from facade_jax.weights.saved_model import SavedModel

BATCH_SIZE = 2
RECIPE = base_config("rpcnet")


def random_batch(saved: SavedModel) -> Batch:
    rng, shape = np.random.default_rng(0), (BATCH_SIZE, *saved.window)
    labels, occlusion = (rng.integers(0, n, shape, np.uint8) for n in (len(saved.classes), 2))
    seeds, shares = np.zeros(BATCH_SIZE, np.uint32), np.ones(BATCH_SIZE, np.float32)
    return Batch(cases.random_photos(saved, BATCH_SIZE), labels, occlusion, seeds, shares, shares)


def our_step(saved: SavedModel, batch: Batch) -> timing.Run:
    optimizer, dtype = make_optimizer(RECIPE.optimizer, RECIPE.steps), devices.compute_dtype()
    step = make_step(saved.model, parsing_objective, optimizer, saved.normalisation, dtype)
    step, sharded = devices.parallel(step, 1), devices.shard(batch, 1)
    state = devices.replicate(State.start(saved.variables, optimizer), 1)

    def run() -> None:
        nonlocal state
        state, _ = jax.block_until_ready(step(state, sharded))

    return run


def peer_step(saved: SavedModel, batch: Batch, half: bool, device: torch.device) -> timing.Run:
    twin = cases.peer_model(saved, half, device).train()
    rate, decay = RECIPE.optimizer.learning_rate, RECIPE.optimizer.weight_decay
    optimizer = torch.optim.Adam(twin.parameters(), rate, weight_decay=decay, fused=True)
    images = cases.peer_inputs(batch.photos, half, device)
    masks = [torch.tensor(mask).long().to(device) for mask in (batch.labels, batch.occlusion)]

    def run() -> None:
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            loss = twin.loss(images, *masks)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return cases.finished(run, device)


def main() -> None:
    models = {f"{name}_b{BATCH_SIZE}": name for name in cases.MODELS}
    args = timing.arguments(__doc__, models, rounds=3)
    device, rows = cases.set_up(), []
    for case in args.case:
        saved = cases.random_model(models[case])
        batch = random_batch(saved)
        peers = {name: peer_step(saved, batch, half, device) for name, half in cases.PEERS.items()}
        rows.append(timing.compare(case, our_step(saved, batch), peers, args.rounds))
    timing.report(rows, args.json)


if __name__ == "__main__":
    main()
