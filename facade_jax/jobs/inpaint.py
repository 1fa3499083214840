"""Removing the occluders from folders of photos."""

from pathlib import Path
from typing import Any

from PIL import Image

from facade_jax.data.drawn_masks import read_drawn_mask
from facade_jax.data.masks import write_hidden
from facade_jax.data.metadata import kept_metadata, read_metadata
from facade_jax.data.photos import read_photo, write_image
from facade_jax.errors import FacadeError
from facade_jax.facade import kinds
from facade_jax.jobs.runner import (
    Drafts,
    Job,
    Outcome,
    Photos,
    as_paths,
    check_photo,
    photos_in,
    running,
)
from facade_jax.jobs.runner.matching import hidden_masks, hidden_masks_of
from facade_jax.profiling import recording, stage
from facade_jax.progress import say

INPAINT = Job("inpaint", "inpainting", ("{}.png", "{}.painted.png"))


def inpaint(
    photos: Photos,
    out: Path | str,
    model: Path | str | None = None,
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
        shard: Its number from 0, and how many share the photos.
        profile: A folder for a JAX trace of the job's start.
        options: Those of `load`.
    """
    given = hidden_masks(as_paths(mask)[0], as_paths(photos)) if mask else {}
    inputs = photos_in(photos, given.values())
    masks = hidden_masks_of(inputs.within, given, as_paths(mask)[0]) if mask else {}
    with running(INPAINT, inputs, out, shard) as run, recording(profile):
        from facade_jax.facade.inpainting import Painter  # Bad paths are refused before JAX starts.
        from facade_jax.inference.parser import load

        parser = load(model, **options)
        kinds.surface_table(parser.classes)  # Refuses an unsuitable model once, not for each photo.
        if not (mask or parser.finds_occluders):
            raise FacadeError(f"{model}: has no occlusion mask and no class of trees; give --mask")
        say(f"Inpainting on {parser}")
        painter = Painter(generator, options.get("precision", "auto"))

        def make(path: Path, drafts: Drafts) -> None:
            with stage("decode"):
                if run.is_from_folder(path):
                    check_photo(path)
                if mask and path not in masks:
                    raise FacadeError(f"{path}: has no mask of its own")
                photo = read_photo(path)
                drawn = read_drawn_mask(masks[path], photo.shape) if mask else None
            painted, hole = painter(photo, parser(photo), drawn, read_metadata(path).focal_length)
            with stage("write"):
                write_hidden(drafts("{}.painted.png"), hole)
                kept = kept_metadata(path)
                write_image(drafts("{}.png"), Image.fromarray(painted), compress_level=1, **kept)

        settings = {"model": parser.fingerprint(), "generator": painter.saved.fingerprint()}
        return run.each(make, settings, lambda x: {"mask": masks.get(x)}, parser.photos_at_once)
