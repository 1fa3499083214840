"""Parsing folders of photos."""

from pathlib import Path
from typing import Any

from PIL import Image

from facade_jax.data.photos import read_photo
from facade_jax.data.pictures import overlay, write_picture
from facade_jax.files import replacing
from facade_jax.progress import say
from facade_jax.workflows.jobs import Jobs, Outcome, Photos
from facade_jax.workflows.results import write_revision


def predict(
    photos: Photos, out: Path | str, model: Path | str | None = None, **options: Any
) -> Outcome:
    """Writes each photo's mask, overlay, occlusion mask and elements. `options` are `load`'s."""
    jobs = Jobs(photos, out)

    from facade_jax.inference.parser import load  # Bad paths are refused before JAX starts.

    parser = load(model, **options)
    say(f"Parsing on {parser}")

    def parse_photo(path: Path, name: str) -> None:
        photo = read_photo(path)
        parse = parser(photo)
        write_picture(jobs.file(name, ".overlay.jpg"), overlay(photo, parse.labels, parse.classes))
        with replacing(jobs.file(name, ".occlusion.png")) as draft:
            Image.fromarray(parse.occlusion.view("uint8") * 255).save(draft, compress_level=1)
        write_revision(jobs.file(name, ".png"), path, parse.revision, parse.classes)

    return jobs.run(parse_photo, parser.classes, "parsing")
