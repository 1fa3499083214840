"""Removing the occluders from folders of photos."""

from pathlib import Path
from typing import Any

from PIL import Image

from facade_jax.errors import FacadeError
from facade_jax.facade.surfaces import surface_table
from facade_jax.imaging.image_files import write_image
from facade_jax.imaging.masks.files import write_hidden
from facade_jax.jobs.loading import ModelOrPipeline, pipeline_of
from facade_jax.jobs.runner import Drafts, Job, Outcome, Photos, as_paths, photos_in, running
from facade_jax.jobs.runner.matching import hidden_masks, hidden_masks_of
from facade_jax.profiling import stage

INPAINT = Job("inpaint", "inpainting", ("{}.png", "{}.painted.png"))


def inpaint(
    photos: Photos,
    out: Path | str,
    model: ModelOrPipeline = None,
    *,
    mask: Path | str | None = None,
    generator: Path | str | None = None,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Outcome:
    """Writes each photo without its occluders as STEM.png, and what was painted as a mask.

    Args:
        mask: White where to paint: a file for one photo, or a folder with one for each.
        generator: A saved inpainter, in place of the shipped one.
        shard: This process's number from 0, and how many share the photos.
        profile: A folder for a JAX trace of the job's start.
        options: The options of `load`.
    """
    mask = Path(mask).expanduser() if mask else None
    given = hidden_masks(mask, as_paths(photos)) if mask else {}
    inputs = photos_in(photos, given.values())
    masks = hidden_masks_of(inputs.within, given, mask) if mask else {}
    with running(INPAINT, inputs, out, shard, profile) as run:
        pipeline = pipeline_of(model, generator=generator, **options)
        surface_table(pipeline.classes)  # Refuses an unsuitable model once.
        if not mask:
            pipeline.parser.check_finds_occluders()

        def make(path: Path, drafts: Drafts) -> None:
            photo = run.photo(path)
            if mask and path not in masks:
                raise FacadeError(f"{path}: has no mask of its own")
            painted, hole = pipeline.inpaint_with_hole(photo, masks.get(path))
            with stage("write"):
                write_hidden(drafts("{}.painted.png"), hole)
                picture = Image.fromarray(painted)
                write_image(drafts("{}.png"), picture, compress_level=1, **photo.kept)

        settings = {"generator": pipeline.painter.saved.fingerprint()}
        return run.each(make, pipeline, settings, lambda path: {"mask": masks.get(path)})
