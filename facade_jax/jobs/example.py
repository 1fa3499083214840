"""Parsing a rendered facade, for a user who has no photo at hand."""

from pathlib import Path
from typing import Any

from PIL import Image

from facade_jax.data.synthesis import render_facade
from facade_jax.jobs.loading import ModelOrPipeline
from facade_jax.jobs.predict import predict
from facade_jax.jobs.runner import Outcome, output_folder, publishing

PHOTO = "example.jpg"
_SEED = 1039  # Beyond the synthetic dataset's seeds, so that no model has been trained on it.
_SIZE = (704, 768)


def predict_example(out: Path | str, model: ModelOrPipeline = None, **options: Any) -> Outcome:
    """Writes `example.jpg`, a facade behind trees, and its results. `options` are `predict`'s."""
    with output_folder(out) as record, publishing(record, "example") as drafts:
        Image.fromarray(render_facade(_SEED, _SIZE).photo).save(drafts(PHOTO), quality=95)
    return predict(record.folder / PHOTO, out, model, **options)
