"""Parsing a rendered facade, for a user who has no photo at hand."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

from facade_jax.data.results import EXAMPLE_PHOTO, GENERATOR
from facade_jax.data.synthesis import render_facade
from facade_jax.files import replacing
from facade_jax.jobs.predict import predict
from facade_jax.jobs.runner.jobs import MASKS, Outcome

_SEED = 1039  # Beyond the synthetic dataset's seeds, so that no model has been trained on it.
_SIZE = (704, 768)


def predict_example(out: Path | str, model: Path | str | None = None, **options: Any) -> Outcome:
    """Writes `example.jpg`, a facade behind trees, and its results. `options` are `predict`'s."""
    kept = Path(out).expanduser() / EXAMPLE_PHOTO
    MASKS.check_replaceable(kept)
    # An output folder may hold no input, so the photo joins its results once they are written.
    with tempfile.TemporaryDirectory() as scratch:
        photo = Path(scratch, EXAMPLE_PHOTO)
        rendered = Image.fromarray(render_facade(_SEED, _SIZE).photo)
        rendered.save(photo, quality=95, comment=GENERATOR)
        outcome = predict(photo, out, model, **options)
        with replacing(kept) as draft:
            shutil.copyfile(photo, draft)
    return Outcome(
        {kept: outcome.done[photo]} if outcome.done else {},
        {kept: outcome.failed[photo]} if outcome.failed else {},
    )
