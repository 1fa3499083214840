"""A recipe for a larger parser, in ten classes and five stages of 8,000 crops. It is yet to be run.

First make the masks in runs/first, with the `label apply` command in labels/README.md. Then:

    python -m facade_jax.train --config large --config.data.root=SETS
    python -m facade_jax.train --config large:2 --config.data.root=SETS
    facade-jax label again SETS --masks runs/first --model runs/large_2 --out runs/masks
    python -m facade_jax.train --config large:3 --config.data.root=SETS
    python -m facade_jax.train --config large:4 --config.data.root=SETS
    python -m facade_jax.train --config large:5 --config.data.root=SETS

Run them in a checkout, which holds labels/. labels/README.md describes SETS. This recipe has been
tried for a few steps only, so it has no times or scores, and no shipped weights came from it.
"""

from typing import NamedTuple

from ml_collections import ConfigDict

from facade_jax import load_config
from facade_jax.errors import check_choice


class Stage(NamedTuple):
    start: str
    masks: str
    steps: int
    crop: tuple[int, int]
    learning_rate: float


STAGES = {
    "1": Stage("facebook/dinov2-with-registers-small", "labels/first.zip", 2000, (320, 256), 1e-3),
    "2": Stage("runs/large", "labels/first.zip", 1350, (320, 256), 8e-4),
}


def get_config(stage: str = "1") -> ConfigDict:
    check_choice("the stage", stage, STAGES)
    config = load_config("detail")
    data, optimizer = config.data, config.optimizer
    config.pretrained, masks, config.steps, data.crop, optimizer.learning_rate = STAGES[stage]
    config.seed = int(stage)
    config.batch_size = 4
    config.checkpoint_every = 200
    config.evaluate_every = config.steps
    optimizer.encoder_rate_factor = 0.06

    data.dataset = f"worldwide:{masks}+labels/hslu.json"
    data.validation = 64
    data.height = 512
    data.window = (512, 384)
    data.scale = (0.6, 1.45)
    data.stretch = 0.3
    data.colour = 0.3
    data.min_labelled = 0.5
    data.occluder_probability = 0.25
    data.oblique_probability = 0.15
    data.dusk_probability = 0.1
    data.worn_probability = 0.08
    return config
