"""Parsing folders of photos."""

from pathlib import Path
from typing import Any

from facade_jax.jobs.parsing import Parsing
from facade_jax.jobs.runner.jobs import Jobs, Outcome, Photos
from facade_jax.profiling import recording


def predict(
    photos: Photos,
    out: Path | str,
    model: Path | str | None = None,
    *,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Outcome:
    """Writes each photo's mask, overlay, occlusion mask and elements. `options` are `load`'s.

    `shard` is this process's number from 0, and how many share the photos. `profile` is a folder
    for a JAX trace of the job's start.
    """
    jobs = Jobs(photos, out, shard=shard)

    from facade_jax.inference.parser import load  # Bad paths are refused before JAX starts.

    with recording(profile):
        return Parsing(jobs, load(model, **options)).run()
