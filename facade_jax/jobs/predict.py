"""Parsing folders of photos."""

from pathlib import Path
from typing import Any

from facade_jax.inference.parse import PARSE_FILES
from facade_jax.jobs.loading import ModelOrPipeline, pipeline_of
from facade_jax.jobs.runner import Drafts, Job, Outcome, Photos, photos_in, running

PREDICT = Job("predict", "parsing", PARSE_FILES)


def predict(
    photos: Photos,
    out: Path | str,
    model: ModelOrPipeline = None,
    *,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Outcome:
    """Writes each photo's mask, overlay, occlusion mask and elements. `options` are `load`'s.

    `shard` is this process's number from 0, and how many share the photos. `profile` is a folder
    for a JAX trace of the job's start.
    """
    with running(PREDICT, photos_in(photos), out, shard, profile) as run:
        pipeline = pipeline_of(model, **options)
        run.list_classes(pipeline.classes)

        def make(path: Path, drafts: Drafts) -> None:
            pipeline(run.photo(path)).write_files(drafts("{}"))

        return run.each(make, pipeline)
