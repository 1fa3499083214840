"""The RTFP paper's pre-training: ImageNet's MAE ViT-B, continued on photos. For a GPU or TPU.

    python -m facade_jax.train --config mae --config.data.root=PHOTOS

Start a Segmenter from the result with --config.pretrained=runs/mae/model.
"""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("mae")
    config.pretrained = "facebook/vit-mae-base"
    config.steps = 0
    config.epochs = 400
    config.batch_size = 64

    config.data.dataset = "photos"
    config.data.height = 448
    config.data.crop = (224, 224)
    config.data.scale = (0.5, 1.25)

    config.optimizer.name = "adamw"
    config.optimizer.learning_rate = 1.5e-4 * config.batch_size / 256
    config.optimizer.schedule = "cosine"
    config.optimizer.warmup = 0.05
    config.optimizer.weight_decay = 0.05
    config.optimizer.beta2 = 0.95
    return config
