"""The shipped inpainting generator, on clean facades with holes in the shape of trees and cars.

    python -m facade_jax.train --config inpainter --config.data.root=SETS
    scripts/bundle runs/inpainter

--config.model.guided=False trains it without the parse. benchmarks/records/quality.md has the
time and the scores of both, and docs/model_card.md describes SETS.
"""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("inpainter")
    config.steps = 6000

    data = config.data
    data.dataset = "facades:ecp+cmp"
    data.validation = 32
    data.height = 256
    data.crop = (160, 160)
    data.window = (256, 256)
    data.scale = (0.8, 1.25)
    data.stretch = 0.2
    data.colour = 0.25
    data.opening_size = 14
    data.min_labelled = 0.6
    data.oblique_probability = 0.1
    return config
