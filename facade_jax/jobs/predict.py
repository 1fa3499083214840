"""Parsing folders of photos."""

from pathlib import Path
from typing import Any

from facade_jax.data.photos import read_photo
from facade_jax.jobs.results import PARSE_FILES, write_parse
from facade_jax.jobs.runner import Drafts, Job, Outcome, Photos, check_photo, photos_in, running
from facade_jax.profiling import recording, stage
from facade_jax.progress import say

PREDICT = Job("predict", "parsing", PARSE_FILES)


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
    with running(PREDICT, photos_in(photos), out, shard) as run, recording(profile):
        from facade_jax.inference.parser import load  # Bad paths are refused before JAX starts.

        parser = load(model, **options)
        say(f"Parsing on {parser}")
        run.list_classes(parser.classes)

        def make(path: Path, drafts: Drafts) -> None:
            with stage("decode"):
                if run.is_from_folder(path):
                    check_photo(path)
                photo = read_photo(path)
            write_parse(drafts("{}.png"), path, photo, parser(photo))

        return run.each(make, {"model": parser.fingerprint()}, at_once=parser.photos_at_once)
