"""The two stages that train the completion network alone, before the joint one."""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config

PATTERNS, LABEL_MAPS = "patterns", "label_maps"
_SHARED = ("seed", "precision", "devices", "log_every", "checkpoint_every", "evaluate_every")
_PHOTOS = ("dataset", "root", "split_file", "split", "folds", "split_seed", "validation", "cutouts")


def earlier_stages(config: ConfigDict) -> dict[str, ConfigDict]:
    """Each stage's config, by the name of its folder. All see facades at one scale."""
    if "completion" not in config:
        return {}
    lengths = {PATTERNS: config.completion.pattern_steps, LABEL_MAPS: config.completion.label_steps}
    return {name: _stage(config, name, steps) for name, steps in lengths.items() if steps}


def _stage(config: ConfigDict, name: str, steps: int) -> ConfigDict:
    stage, stride = base_config("completion"), config.model.get("pattern_stride", 1)
    stage.update({field: config[field] for field in _SHARED})
    stage.model.iterations, stage.steps = config.model.iterations, steps
    stage.batch_size = config.completion.batch_size
    stage.optimizer.learning_rate = config.completion.learning_rate

    data, joint = stage.data, config.data
    data.crop = tuple(side // stride for side in joint.crop)
    data.scale = tuple(scale / stride for scale in joint.scale)
    data.height, data.stretch = joint.height, joint.stretch
    if name == PATTERNS:
        data.height, data.cutouts = joint.height or joint.crop[0], joint.cutouts
    else:
        data.update({field: joint[field] for field in _PHOTOS})
    return stage
