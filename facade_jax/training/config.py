"""The fields of a training config, with their defaults and their limits."""

from ml_collections import ConfigDict

from facade_jax.errors import FacadeError, check_choice
from facade_jax.models.architectures import default_settings
from facade_jax.training.config_files import flat_fields


def base_config(architecture: str) -> ConfigDict:
    """The RPCNet paper's recipe, for any architecture. docs/training.md explains each field.

    The config is locked, so that setting a mistyped field is an error.
    """
    config = ConfigDict()
    config.model = ConfigDict({"architecture": architecture, **default_settings(architecture)})
    config.pretrained = "default"
    config.seed = 0
    config.steps = 6000
    config.epochs = 0
    config.batch_size = 2
    config.accumulate = 1
    config.overlap_loss = 0.0
    config.plug_in_completion = False
    config.precision = "auto"
    config.devices = 0
    config.log_every = 20
    config.checkpoint_every = 500
    config.evaluate_every = 1000

    config.data = data = ConfigDict()
    data.dataset = "synthetic"
    data.root = ""
    data.more_photos = ""
    data.split_file = ""
    data.split = ""
    data.folds = 0
    data.split_seed = 0
    data.validation = 0
    data.height = 0
    data.crop = (512, 512)
    data.window = (0, 0)
    data.opening_size = 0
    data.scale = (0.5, 2.0)
    data.flip = True
    data.colour = 0.0
    data.occluder_probability = 0.0
    data.cutouts = ""
    data.hidden_share = (0.0, 0.0)
    data.stretch = 0.0
    data.oblique_probability = 0.0
    data.dusk_probability = 0.0
    data.scenery_probability = 0.0
    data.min_labelled = 0.0

    config.optimizer = optimizer = ConfigDict()
    optimizer.name = "adam"
    optimizer.learning_rate = 1e-4
    optimizer.encoder_rate_factor = 1.0
    optimizer.schedule = "poly"
    optimizer.warmup = 0.0
    optimizer.weight_decay = 1e-4
    optimizer.beta2 = 0.999
    optimizer.clip_norm = 0.0

    if architecture in ("rpcnet", "completion"):
        config.completion = completion = ConfigDict()
        completion.start = ""
        completion.pattern_steps = completion.label_steps = 0
        completion.batch_size = 4
        completion.learning_rate = 1e-3
    if architecture == "completion":
        _set_completion_recipe(config)
    if architecture == "inpainter":
        config.pretrained, config.batch_size = "", 4
        optimizer.update(name="adamw", learning_rate=1.5e-3, warmup=0.03, beta2=0.99, clip_norm=1.0)
    return config.lock()


def _set_completion_recipe(config: ConfigDict) -> None:
    config.pretrained, config.batch_size = "", config.completion.batch_size
    config.data.dataset = "patterns"
    config.data.occluder_probability, config.data.hidden_share = 1.0, (0.1, 0.55)
    # RPCNet has no normalisation, and its loop makes the odd gradient huge.
    config.optimizer.update(name="adamw", warmup=0.03, beta2=0.99, clip_norm=1.0)


_LOWEST = {
    "seed": 0,
    "epochs": 0,
    "batch_size": 1,
    "accumulate": 1,
    "overlap_loss": 0,
    "devices": 0,
    "log_every": 1,
    "checkpoint_every": 1,
    "evaluate_every": 1,
    "completion.pattern_steps": 0,
    "completion.label_steps": 0,
    "completion.batch_size": 1,
    "completion.learning_rate": 0,
    "data.height": 0,
    "data.opening_size": 0,
    "model.encoder_width": 1,
    "model.features": 4,
    "model.context_features": 4,
    "model.rank": 0,
    "model.frozen_blocks": 0,
    "model.decoder_width": 4,
    "model.decoder_depth": 0,
    "optimizer.learning_rate": 0,
    "optimizer.encoder_rate_factor": 0,
    "optimizer.weight_decay": 0,
    "optimizer.clip_norm": 0,
}


def check_config(config: ConfigDict) -> None:
    fields = flat_fields(config)
    for field, lowest in _LOWEST.items():
        if not fields.get(field, lowest) >= lowest:
            raise FacadeError(f"config.{field} is {config[field]}, but must be at least {lowest}")
    if config.steps < 0 or not (config.steps or config.epochs):
        raise FacadeError(f"config.steps is {config.steps}, but must be at least 1")
    for field in ("optimizer.warmup", "optimizer.beta2"):
        if not 0 <= fields[field] < 1:
            raise FacadeError(f"config.{field} is {fields[field]}, but must be from 0 to below 1")
    stages = (fields.get(f"completion.{f}") for f in ("start", "pattern_steps", "label_steps"))
    if any(stages) and not config.model.iterations:
        raise FacadeError("config.model.iterations is 0, so config.completion has nothing to train")
    if config.plug_in_completion and config.model.architecture != "detail":
        raise FacadeError("config.plug_in_completion is for the detail architecture")
    if config.model.architecture == "completion" and config.pretrained:
        raise FacadeError(
            "a completion network starts from config.completion.start, not pretrained"
        )
    if config.model.architecture == "inpainter" and config.pretrained:
        raise FacadeError("an inpainter starts from random weights, not from config.pretrained")
    if config.model.architecture == "inpainter" and config.data.occluder_probability:
        raise FacadeError("an inpainter learns from clean photos: set data.occluder_probability=0")
    check_choice("config.optimizer.name", config.optimizer.name, ("adam", "adamw"))
    check_choice("config.optimizer.schedule", config.optimizer.schedule, ("poly", "cosine"))
