"""A recipe for a parser in ten classes, on 40,000 crops in four stages. It does not ship yet.

First make the masks in runs/first, with the `label apply` command in labels/README.md. Then:

    python -m facade_jax.train --config large --config.data.root=SETS
    python -m facade_jax.train --config large:2 --config.data.root=SETS
    scripts/bundle runs/large_2 stages/large_2
    python -m facade_jax.train --config large:3 --config.data.root=SETS
    scripts/bundle runs/large_3 stages/large_3
    facade-jax label again SETS --masks runs/first --model stages/large_3 --no-flip --out runs/masks
    python -m facade_jax.train --config large:4 --config.data.root=SETS

Run them in a checkout, which holds labels/ and stages/large_3. The last two are yet to be run.
labels/README.md describes SETS. The early crops are small, to be cheap.
"""

from typing import NamedTuple

from ml_collections import ConfigDict

from facade_jax import load_config
from facade_jax.errors import check_choice

BASE = "facebook/dinov2-with-registers-small"
FIRST_MASKS, OWN_MASKS = "runs/first", "runs/masks"


class Stage(NamedTuple):
    start: str
    masks: str
    steps: int
    crop: tuple[int, int]
    height: int
    learning_rate: float


STAGES = {
    "1": Stage(BASE, FIRST_MASKS, 2000, (320, 256), 512, 1e-3),
    "2": Stage("runs/large", FIRST_MASKS, 900, (320, 256), 512, 8e-4),
    "3": Stage("stages/large_2", FIRST_MASKS, 2800, (320, 256), 512, 8e-4),
    "4": Stage("stages/large_3", OWN_MASKS, 4300, (384, 288), 576, 5e-4),
}


def get_config(stage: str = "1") -> ConfigDict:
    check_choice("the stage", stage, STAGES)
    config = load_config("detail")
    data, optimizer = config.data, config.optimizer
    own = STAGES[stage]
    config.pretrained = own.start
    config.seed = int(stage)
    config.steps = own.steps
    config.batch_size = 4
    config.checkpoint_every = 200
    config.evaluate_every = config.steps
    optimizer.learning_rate = own.learning_rate
    optimizer.encoder_rate_factor = 0.06

    data.dataset = f"worldwide:{own.masks}+labels/hslu.json"
    data.validation = 64
    data.height = own.height
    data.crop = own.crop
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
