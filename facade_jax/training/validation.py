"""Looking at a model: on validation photos while it trains, and on test photos at the end."""

from pathlib import Path

from facade_jax.errors import name_some
from facade_jax.evaluation.protocol import evaluate_parser
from facade_jax.evaluation.scores import Scores
from facade_jax.inference.parser import Parser
from facade_jax.models.architectures import NOT_PARSERS
from facade_jax.models.layers import Mode
from facade_jax.progress import say
from facade_jax.training.completions import validate_completion
from facade_jax.training.experiment import Experiment
from facade_jax.training.logs import Log
from facade_jax.training.paintings import validate_painting
from facade_jax.training.reconstructions import reconstruction_picture
from facade_jax.weights.saved_model import SavedModel

HOLE_BATCHES = 16
_IN_HOLES = {
    "completion": (validate_completion, "completions", "hidden_window_iou", "window IoU"),
    "inpainter": (validate_painting, "paintings", "hidden_psnr", "PSNR"),
}


def validate(experiment: Experiment, saved: SavedModel, step: int, log: Log) -> None:
    architecture, mode = experiment.config.model.architecture, Mode(experiment.dtype)
    if architecture == "mae":
        picture = reconstruction_picture(saved, experiment.loader.batch(0), mode)
        log.write_picture(step, "reconstructions", picture)
    elif architecture in _IN_HOLES:
        look, folder, metric, title = _IN_HOLES[architecture]
        held_out = experiment.split.validation
        loader = experiment.loader_of(held_out) if held_out else experiment.loader
        picture, score = look(saved, list(map(loader.batch, range(HOLE_BATCHES))), mode)
        log.write_picture(step, folder, picture)
        log.write(step, {metric: score})
        kind = "validation" if held_out else "training"
        say(f"Step {step}: {title} {score:.2f} in the holes of {kind} crops")
    elif photos := experiment.split.validation:
        scores = evaluate_parser(_parser(experiment, saved), photos)
        log.write(step, {"validation_mean_iou": scores.mean_iou})
        say(f"Step {step}: mean IoU {scores.mean_iou:.2f} on {len(photos)} validation photos")


def score_on_test(experiment: Experiment, saved: SavedModel, workdir: Path) -> Scores | None:
    photos, out = experiment.split.test, workdir / "evaluation"
    if experiment.config.model.architecture in NOT_PARSERS or not photos:
        return None
    if leaked := sorted(saved.seen_among(photos.name, photos.stems)):
        say(f"Not a test score: the starting weights were trained on {name_some(leaked)}")
    scores = evaluate_parser(_parser(experiment, saved), photos, out)
    say(f"Scored {len(photos)} test photos in one pass, unrevised; pictures are in {out}")
    return scores


def _parser(experiment: Experiment, saved: SavedModel) -> Parser:
    return Parser(saved, precision=experiment.config.precision, refine="none")
