"""Looking at a model: on validation photos while it trains, and on test photos at the end."""

from pathlib import Path

from facade_jax.data.datasets.dataset import name_some
from facade_jax.evaluation.protocol import evaluate_parser
from facade_jax.evaluation.scores import Scores
from facade_jax.inference.parser import Parser
from facade_jax.models.layers import Mode
from facade_jax.progress import say
from facade_jax.training.completions import review_completion
from facade_jax.training.experiment import Experiment
from facade_jax.training.logs import Log
from facade_jax.training.reconstructions import reconstruction_picture
from facade_jax.weights.saved_model import SavedModel

COMPLETION_BATCHES = 16


def review(experiment: Experiment, saved: SavedModel, step: int, log: Log) -> None:
    if experiment.is_pretraining:
        picture = reconstruction_picture(saved, experiment.loader.batch(0), Mode(experiment.dtype))
        log.write_picture(step, "reconstructions", picture)
    elif experiment.is_completion:
        held_out = experiment.split.validation
        loader = experiment.loader_of(held_out) if held_out else experiment.loader
        batches = list(map(loader.batch, range(COMPLETION_BATCHES)))
        picture, iou = review_completion(saved, batches, Mode(experiment.dtype))
        log.write_picture(step, "completions", picture)
        log.write(step, {"hidden_window_iou": iou})
        kind = "validation" if held_out else "training"
        say(f"Step {step}: window IoU {iou:.2f} in the holes of {kind} crops")
    elif photos := experiment.split.validation:
        scores = evaluate_parser(_parser(experiment, saved), photos)
        log.write(step, {"validation_mean_iou": scores.mean_iou})
        say(f"Step {step}: mean IoU {scores.mean_iou:.2f} on {len(photos)} validation photos")


def final_review(experiment: Experiment, saved: SavedModel, workdir: Path) -> Scores | None:
    photos, out = experiment.split.test, workdir / "evaluation"
    if experiment.is_pretraining or experiment.is_completion or not photos:
        return None
    if leaked := sorted(saved.seen_among(photos.name, photos.stems)):
        say(f"Not a test score: the starting weights were trained on {name_some(leaked)}")
    scores = evaluate_parser(_parser(experiment, saved), photos, out)
    say(f"Scored {len(photos)} test photos in one pass, unrevised; pictures are in {out}")
    return scores


def _parser(experiment: Experiment, saved: SavedModel) -> Parser:
    return Parser(saved, precision=experiment.config.precision, refine="none")
