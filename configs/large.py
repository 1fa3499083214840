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

from ml_collections import ConfigDict

from facade_jax import load_config
from facade_jax.errors import check_choice

ENCODER, BASE = "dinov2_base", "facebook/dinov2-with-registers-base"
FIRST_MASKS, OWN_MASKS = "runs/first", "runs/masks"
STAGES = {
    "1": (BASE, FIRST_MASKS, 1e-3),
    "2": ("runs/large", FIRST_MASKS, 8e-4),
    "3": ("runs/large_2", OWN_MASKS, 7e-4),
    "4": ("runs/large_3", OWN_MASKS, 5e-4),
    "5": ("runs/large_4", OWN_MASKS, 3e-4),
}
"""Each one's starting weights, masks and peak learning rate."""


def get_config(stage: str = "1") -> ConfigDict:
    check_choice("the stage", stage, STAGES)
    config = load_config("detail")
    config.pretrained, masks, config.optimizer.learning_rate = STAGES[stage]
    config.model.encoder = ENCODER
    config.model.rank = 64
    config.model.context_features = 256
    config.seed = int(stage)
    config.steps = 2000
    config.batch_size = 4
    config.checkpoint_every = 200
    config.evaluate_every = config.steps
    config.plug_in_completion = True
    config.optimizer.encoder_rate_factor = 0.06

    data = config.data
    data.dataset = f"worldwide:{masks}"
    data.validation = 64
    data.height = 576
    data.crop = (512, 384)
    data.scale = (0.8, 1.55)
    data.opening_size = 60
    data.stretch = 0.3
    data.colour = 0.3
    data.min_labelled = 0.5
    data.occluder_probability = 0.25
    data.oblique_probability = 0.15
    data.dusk_probability = 0.1
    data.worn_probability = 0.08
    return config
