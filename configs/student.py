"""A recipe for a fast parser that learns from `large`, on 50,000 whole photos. It is yet to be run.

    facade-jax label soft SETS --public --masks runs/masks --model runs/large_4 --out runs/soft
    python -m facade_jax.train --config student --config.data.root=SETS

`student:shallow` and `student:detailed` spend about the same arithmetic in other ways. This recipe
has been tried for a few steps only, so it has no scores, and no shipped weights came from it.
"""

from ml_collections import ConfigDict

from facade_jax import load_config
from facade_jax.errors import check_choice

STUDENTS = {
    "deep": (12, 24, 576, 32),
    "shallow": (8, 20, 560, 32),
    "detailed": (12, 28, 616, 48),
}
"""Each one's blocks, the sides of its patch and of its tile, and its decoder's channels."""
HEADROOM = 1.5
"""Photos are held this much larger than the tile, so that a closer crop is still sharp."""


def get_config(student: str = "deep") -> ConfigDict:
    check_choice("the student", student, STUDENTS)
    config = load_config("large")
    model, data = config.model, config.data
    model.encoder_depth, model.patch, side, model.features = STUDENTS[student]
    model.rank = model.frozen_blocks = 0
    config.steps = 12_500
    config.evaluate_every = 1250
    config.plug_in_completion = True

    data.dataset = "worldwide:runs/soft"
    data.whole_photos = True
    data.crop = data.window = (side, side)
    data.height = round(HEADROOM * side)
    data.scale = (0.55, 1.1)
    data.stretch = 0.2
    data.opening_size = 16
    return config
