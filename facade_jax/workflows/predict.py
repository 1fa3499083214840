"""Parsing folders of photos."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facade_jax.data.masks import write_hidden
from facade_jax.data.photos import read_photo
from facade_jax.data.pictures import overlay, write_picture
from facade_jax.profiling import recording, stage
from facade_jax.progress import say
from facade_jax.workflows.jobs import Jobs, Outcome, Photos
from facade_jax.workflows.results import write_revision

if TYPE_CHECKING:
    from facade_jax.inference.parser import Parser


def predict(
    photos: Photos,
    out: Path | str,
    model: Path | str | None = None,
    *,
    profile: Path | str | None = None,
    **options: Any,
) -> Outcome:
    """Writes each photo's mask, overlay, occlusion mask and elements. `options` are `load`'s.

    `profile` is a folder for a JAX trace of the job's start.
    """
    jobs = Jobs(photos, out)

    from facade_jax.inference.parser import load  # Bad paths are refused before JAX starts.

    with recording(profile):
        parser = load(model, **options)
        say(f"Parsing on {parser}")
        job = partial(_parse_photo, parser, jobs)
        return jobs.run(job, parser.classes, "parsing", parser.photos_at_once)


def _parse_photo(parser: "Parser", jobs: Jobs, path: Path, name: str) -> None:
    with stage("decode"):
        photo = read_photo(path)
    parse = parser(photo)
    with stage("write"):
        write_picture(jobs.file(name, ".overlay.jpg"), overlay(photo, parse.labels, parse.classes))
        write_hidden(jobs.file(name, ".occlusion.png"), parse.occlusion)
        write_revision(jobs.file(name, ".png"), path, parse.revision, parse.classes)
