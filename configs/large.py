"""A recipe for a parser in ten classes, in five stages of 8,000 crops. No weights from it ship yet.

    python -m facade_jax.train --config large --config.data.root=SETS
    python -m facade_jax.train --config large:2 --config.data.root=SETS
    facade-jax label again SETS --masks labels/first.zip --model runs/large_2 --out runs/masks
    python -m facade_jax.train --config large:3 --config.data.root=SETS
    python -m facade_jax.train --config large:4 --config.data.root=SETS
    python -m facade_jax.train --config large:5 --config.data.root=SETS

Run them in a checkout, which holds labels/. labels/README.md describes SETS. The crops grow from
stage to stage, so that most of the steps are cheap.
"""

from typing import NamedTuple

from ml_collections import ConfigDict

from facade_jax import load_config
from facade_jax.errors import check_choice

FIRST_MASKS, OWN_MASKS = "labels/first.zip", "runs/masks"


class Stage(NamedTuple):
    start: str
    masks: str
    crop: tuple[int, int]
    height: int
    learning_rate: float


STAGES = {
    "1": Stage("facebook/dinov2-with-registers-small", FIRST_MASKS, (320, 256), 512, 1e-3),
    "2": Stage("runs/large", FIRST_MASKS, (320, 256), 512, 8e-4),
    "3": Stage("runs/large_2", OWN_MASKS, (384, 288), 576, 7e-4),
    "4": Stage("runs/large_3", OWN_MASKS, (448, 320), 640, 5e-4),
    "5": Stage("runs/large_4", OWN_MASKS, (512, 384), 640, 3e-4),
}


def get_config(stage: str = "1") -> ConfigDict:
    check_choice("the stage", stage, STAGES)
    config = load_config("detail")
    data, optimizer = config.data, config.optimizer
    config.pretrained, masks, data.crop, data.height, optimizer.learning_rate = STAGES[stage]
    config.seed = int(stage)
    config.steps = 2000
    config.batch_size = 4
    config.checkpoint_every = 200
    config.evaluate_every = config.steps
    optimizer.encoder_rate_factor = 0.06

    data.dataset = f"worldwide:{masks}+labels/hslu.json"
    data.validation = 64
    data.window = (512, 384)
    data.scale = (0.6, 1.45)
    data.stretch = 0.3
    data.colour = 0.3
    data.min_labelled = 0.5
    data.occluder_probability = 0.25
    data.oblique_probability = 0.15
    data.dusk_probability = 0.1
    data.worn_probability = 0.08
    # A closer look and the completion would only slow the earlier stages' labelling.
    if stage == max(STAGES):
        config.plug_in_completion = True
        data.opening_size = 60
    return config
