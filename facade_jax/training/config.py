"""The fields of a training config, with their defaults and their limits."""

from ml_collections import ConfigDict

from facade_jax.errors import FacadeError, check_choice
from facade_jax.models.architectures import default_settings, model_class
from facade_jax.training.config_files import flat_fields
from facade_jax.training.tasks import TASKS, Task


def base_config(architecture: str) -> ConfigDict:
    """The RPCNet paper's recipe, for any architecture. Each field's comment goes into the manual.

    The config is locked, so that setting a mistyped field is an error.
    """
    config = ConfigDict()
    # It names the `architecture`, and holds that architecture's settings.
    config.model = ConfigDict({"architecture": architecture, **default_settings(architecture)})
    # It names a variant of the architecture's task. By default that task itself is learnt.
    config.task = ""
    # The encoder starts from these weights: `default`, a Hugging Face repository, a folder, a saved
    # model, `facade` for the default model, or nothing for random ones.
    config.pretrained = "default"
    # It fixes the initial weights, the order of the photos and the augmentation.
    config.seed = 0
    # The run takes this many steps.
    config.steps = 6000
    # If `steps` is 0, the run goes through the training photos this many times.
    config.epochs = 0
    # A step takes this many crops, over all devices and hosts.
    config.batch_size = 2
    # To save memory, a device takes its batch in this many parts, each with its own batch
    # statistics.
    config.accumulate = 1
    # A Dice loss of this weight joins the cross-entropy, which makes rare classes count.
    config.overlap_loss = 0.0
    # If true, the shipped completion network follows a `detail` model in inference.
    config.plug_in_completion = False
    # Products take `float32` or `bfloat16`, which `auto` picks where the hardware has it.
    config.precision = "auto"
    # Each host uses this many devices; 0 takes the most that divide the batch.
    config.devices = 0
    # The mean losses are logged after every so many steps.
    config.log_every = 20
    # A checkpoint is saved, in the background, after every so many steps and at the last.
    config.checkpoint_every = 500
    # Validation runs, in the background, after every so many steps and at the last.
    config.evaluate_every = 1000

    config.data = data = ConfigDict()
    # It names the dataset, such as `folder` for your own labelled photos.
    data.dataset = "synthetic"
    # The dataset is read from this folder.
    data.root = ""
    # An MAE also learns from these sources, separated by commas. Each is a folder, or
    # `DATASET=FOLDER` for that dataset's training part.
    data.more_photos = ""
    # This file, or a shipped one by name, lists the splits. Leave it empty for k-fold.
    data.split_file = ""
    # It names the split, fold (from 1) or part whose photos are held out for the test.
    data.split = ""
    # Above 0, the photos are dealt into this many folds for cross-validation.
    data.folds = 0
    # It fixes which photos fall into each fold, and which are held out for validation.
    data.split_seed = 0
    # This many training photos are held out for validation.
    data.validation = 0
    # Photos are resized to this height before augmentation; 0 keeps their own.
    data.height = 0
    # If true, a photo is stretched to the crop's shape, and inference takes it as one tile.
    data.whole_photos = False
    # Training crops have this height and width. A smaller photo is padded by mirroring.
    data.crop = (512, 512)
    # Inference covers a photo with tiles of this height and width; `0,0` takes the crop's.
    data.window = (0, 0)
    # Above 0, inference looks closer where windows are fewer than this many pixels across.
    data.opening_size = 0
    # Each crop's magnification is drawn from this range.
    data.scale = (0.5, 2.0)
    # If true, half of the crops are mirrored.
    data.flip = True
    # Brightness, contrast and saturation each change by up to this share, from 0 to 1.
    data.colour = 0.0
    # This share of the crops gets occluders pasted in.
    data.occluder_probability = 0.0
    # Occluders come from `trees`, `DATASET=FOLDER` or a folder of RGBA images. By default they are
    # the dataset's own, or else rendered trees.
    data.cutouts = ""
    # If it is set, occluders are added until they hide a share of the facade in this range.
    data.hidden_share = (0.0, 0.0)
    # The width changes against the height by up to this share, from 0 to 1.
    data.stretch = 0.0
    # This share of the crops is warped as if seen from the side and from below.
    data.oblique_probability = 0.0
    # This share of the bright crops is made darker, tinted, softer and noisier.
    data.dusk_probability = 0.0
    # This share of the crops is made grey. So many are dimmed, and so many blurred, independently.
    data.worn_probability = 0.0
    # This share of the crops gets a rendered landscape round the facade, or in its place.
    data.scenery_probability = 0.0
    # A crop with a smaller share of labelled pixels is drawn again, up to five times in all.
    data.min_labelled = 0.0

    config.optimizer = optimizer = ConfigDict()
    # It is `adam`, whose weight decay is an L2 penalty, or `adamw`, whose decay is decoupled.
    optimizer.name = "adam"
    # The learning rate peaks at this value.
    optimizer.learning_rate = 1e-4
    # The encoder learns at this share of the rate.
    optimizer.encoder_rate_factor = 1.0
    # The rate falls to 0 along a `poly` (power 0.9) or a `cosine` curve.
    optimizer.schedule = "poly"
    # The rate first rises linearly over this share of the steps.
    optimizer.warmup = 0.0
    # Kernels, and no other weights, decay with this strength.
    optimizer.weight_decay = 1e-4
    # Adam's second moment decays at this rate.
    optimizer.beta2 = 0.999
    # A gradient of a larger norm is scaled down to this one; 0 sets no limit.
    optimizer.clip_norm = 0.0

    if model_class(architecture).has_completion:
        config.completion = completion = ConfigDict()
        # The completion network starts from this saved model's; `default` is the shipped one.
        completion.start = ""
        # A first stage trains it alone for this many steps on rendered patterns.
        completion.pattern_steps = 0
        # A second stage trains it alone for this many steps on the dataset's label maps.
        completion.label_steps = 0
        # A step of those two stages takes this many crops.
        completion.batch_size = 4
        # Their learning rate peaks at this value.
        completion.learning_rate = 1e-3
    TASKS[model_class(architecture).task].set_defaults(config)
    return config.lock()


def task_class(config: ConfigDict) -> type[Task]:
    own = model_class(config.model.architecture).task
    variants = {name: task for name, task in TASKS.items() if issubclass(task, TASKS[own])}
    if (config.task or own) not in variants:
        raise FacadeError(
            f"config.task is {config.task!r}, but this model needs {TASKS[own].__name__} or a "
            f"subclass of it: {', '.join(variants)}"
        )
    return variants[config.task or own]


_COUNTS = ("batch_size", "accumulate", "log_every", "checkpoint_every", "evaluate_every")
_LOWEST = dict.fromkeys((*_COUNTS, "encoder_width"), 1)
_LOWEST |= dict.fromkeys(("features", "context_features", "decoder_width"), 4)
"""By a field's own name, in any section. No other number but a seed of the split may be below 0."""


def check_config(config: ConfigDict) -> None:
    fields = flat_fields(config)
    for field, value in fields.items():
        lowest = _LOWEST.get(field.rpartition(".")[2], 0)
        if isinstance(value, int | float) and not value >= lowest and field != "data.split_seed":
            raise FacadeError(f"config.{field} is {value}, but must be at least {lowest}")
    if not (config.steps or config.epochs):
        raise FacadeError("config.steps is 0, but must be at least 1")
    for field in ("optimizer.warmup", "optimizer.beta2"):
        if not 0 <= fields[field] < 1:
            raise FacadeError(f"config.{field} is {fields[field]}, but must be from 0 to below 1")
    stages = (fields.get(f"completion.{f}") for f in ("start", "pattern_steps", "label_steps"))
    if any(stages) and not config.model.iterations:
        raise FacadeError("config.model.iterations is 0, so config.completion has nothing to train")
    model = model_class(config.model.architecture)
    if config.plug_in_completion and (model.has_completion or not model.finds_occluders):
        raise FacadeError("config.plug_in_completion is for the detail architecture")
    check_choice("config.optimizer.name", config.optimizer.name, ("adam", "adamw"))
    check_choice("config.optimizer.schedule", config.optimizer.schedule, ("poly", "cosine"))
