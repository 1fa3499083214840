"""Making 3-D models from folders of photos, masks or layouts."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from facade_jax.building.dimensions import USUAL_DEPTH, Dimensions, check_combination
from facade_jax.errors import FacadeError, name_some, naming
from facade_jax.export.mesh import OBJ_COMPANIONS
from facade_jax.facade.layout import read_layout
from facade_jax.facade.measures import Row, rows_of
from facade_jax.facade.surfaces import drawing_of, surface_table
from facade_jax.imaging.masks.files import check_same_size
from facade_jax.imaging.metadata import check_perspective
from facade_jax.imaging.photo import IsMaskError, Photo, open_photo
from facade_jax.imaging.results import is_layout
from facade_jax.inference.parse import Parse
from facade_jax.jobs.checking import checked_layout
from facade_jax.jobs.loading import ModelOrPipeline, pipeline_of
from facade_jax.jobs.model_sources import Classes, Sources
from facade_jax.jobs.runner import (
    Drafts,
    Inputs,
    Job,
    Outcome,
    Photos,
    Run,
    as_paths,
    per_photo,
    running,
)
from facade_jax.jobs.runner.per_photo import Length, Points
from facade_jax.jobs.summaries import is_survey
from facade_jax.pipeline.building import FORMATS, Building, building_of, chosen_facade
from facade_jax.pipeline.pipeline import Pipeline
from facade_jax.pipeline.scene import scene_of
from facade_jax.profiling import stage
from facade_jax.progress import say, warn


def reconstruct(
    inputs: Photos,
    out: Path | str,
    model: ModelOrPipeline = None,
    *,
    height: Length = None,
    floor_height: Length = None,
    depth: Length = None,
    ground: Points = None,
    crs: str | int | None = None,
    elevation: Length = None,
    classes: Classes = None,
    photos: Photos | None = None,
    corners: Points = None,
    facade: int = 1,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Outcome:
    """Writes each input's building as GLB, OBJ, CityJSON and CGA, with a preview.

    Lengths are in metres. Each of them, and each list of corners, may also be a CSV file.

    Args:
        inputs: Photos, masks, or `survey`'s layouts, to which its report's corrections apply.
        height: The distance from the ground to the eaves.
        floor_height: The distance from one floor to the next, for a facade without a `height`.
        depth: The distance from the front wall to the back.
        ground: The easting and northing of the wall's left foot, and of its right, in `crs`.
        elevation: The ground's elevation.
        classes: Makes the inputs masks: a list of names, a JSON file of one, or a dataset's name.
        photos: The photos of the masks or layouts, for textures.
        corners: x and y of the facade's four corners in the picture, in place of the search.
        facade: Which of a picture's facades to take, from 1 for the largest.
        shard: This process's number from 0, and how many share the inputs.
        profile: A folder for a JAX trace of the job's start.
        options: The options of `load`.
    """
    if facade < 1:
        raise FacadeError(f"facades count from 1, so there is no facade {facade}")
    surveys = {x: x / "photos" for x in as_paths(inputs) if is_survey(x)}
    sources = Sources([surveys.get(x, x) for x in as_paths(inputs)], classes, photos)
    rows = _checked_rows(sources.inputs, facade)
    sources.inputs = _without_rejected(sources.inputs, rows)
    known = {path: row["height_m"] for path, row in rows.items() if row["height_m"]}
    check_combination(
        (known or None) if height is None else height, floor_height, ground, crs, elevation
    )
    tag = f".facade{facade}" * (facade > 1)
    files = tuple("{}" + tag + ending for ending in (*FORMATS, *OBJ_COMPANIONS))
    job = Job(f"reconstruct{tag}", "modelling", files)
    by_photo = len(sources.photos) < len(sources.inputs.within)
    with running(job, sources.inputs, out, shard, profile, surveys.values()) as run:
        lengths = {"height": height, "floor_height": floor_height, "depth": depth}
        sizes = _sizes(
            run, lengths | {"elevation": elevation}, known, ground, crs, by_photo, facade
        )
        outlines = per_photo.points(corners, 4, "corners", run, by_photo)
        if outlines and any(map(is_layout, run.entries)):
            raise FacadeError("a layout is already rectified, so it takes no corners")
        pipeline = pipeline_of(model, **options) if sources.photos or sources.textures else None
        if pipeline:
            surface_table(pipeline.classes)  # Refuses an unsuitable model once.

        def given(path: Path) -> dict[str, Any]:
            if photos and not (path in sources.photos or path in sources.textures):
                raise FacadeError(f"{path}: none of the photos has its name")
            if path not in sizes:
                source = "the CSV file or the report" if known else "the CSV file"
                raise FacadeError(f"{path}: lacks its height, ground or elevation in {source}")
            own = checked_layout(path) if is_layout(path) else path
            return (
                sizes[path]
                | ({} if own == path else {"corrections": own})
                | {
                    "corners": outlines.get(path),
                    "photo": sources.textures.get(path),
                    "classes": path in sources.masks and sources.masks[path].own_classes,
                }
            )

        def make(path: Path, drafts: Drafts) -> None:
            building = _building(path, sources, pipeline, sizes[path], outlines.get(path), facade)
            building = dataclasses.replace(building, name=drafts.name)
            for ending in FORMATS:
                building.save(drafts("{}" + tag + ending))

        settings = {"generator": pipeline and pipeline.painter.saved.fingerprint()}
        return run.each(make, pipeline, settings, given)


def _checked_rows(inputs: Inputs, facade: int) -> dict[Path, Row]:
    """That facade's row in each layout that was corrected in the report."""
    layouts = {x: own for x in filter(is_layout, inputs.within) if (own := checked_layout(x)) != x}
    return {
        path: row
        for path, own in layouts.items()
        for row in rows_of(read_layout(own), "")[facade - 1 : facade]
    }


def _without_rejected(inputs: Inputs, rows: dict[Path, Row]) -> Inputs:
    rejected = {path for path, row in rows.items() if row["review"] == "rejected"}
    if len(rejected) == len(inputs.within):
        raise FacadeError(f"only facades that were rejected are in {name_some(sorted(rejected))}")
    if rejected:
        say(f"Left out, as rejected in the report: {name_some(sorted(rejected))}")
    return inputs._replace(within={x: own for x, own in inputs.within.items() if x not in rejected})


def _sizes(
    run: Run,
    lengths: dict[str, Length],
    known: dict[Path, float],
    ground: Points,
    crs: str | int | None,
    by_photo: bool,
    facade: int,
) -> dict[Path, dict[str, Any]]:
    """The keywords of `Dimensions.checked`, for each input that has enough of them.

    The heights that are `known` from the report go before any other.
    """
    tables: dict[str, Any] = {
        x: per_photo.lengths(lengths[x], x, run, by_photo, facade) for x in lengths
    }
    tables["ground"] = per_photo.points(ground, 2, "ground corners", run, by_photo)
    if tables["depth"] and (lacking := [x for x in run.entries if x not in tables["depth"]]):
        warn(f"No depth, and so {USUAL_DEPTH:g} metres or as seen, for {name_some(lacking)}")
    sizes: dict[Path, dict[str, Any]] = {}
    for path in run.entries:
        own = {name: table[path] for name, table in tables.items() if path in table}
        is_placed = all(name in own for name in ("ground", "elevation") if tables[name])
        if is_placed and path in known:
            sizes[path] = own | {"height": known[path], "crs": crs}
        elif is_placed and own.keys() & {"height", "floor_height", "ground"}:
            sizes[path] = own | {"crs": crs}
            with naming(path):
                Dimensions.checked(**sizes[path])
    return sizes


def _building(
    path: Path,
    sources: Sources,
    pipeline: Pipeline | None,
    sizes: dict[str, Any],
    corners: Sequence[float] | None,
    number: int,
) -> Building:
    """A mask or a layout gives the geometry. Its photo, if it has one, gives only the texture."""
    if pipeline and path in sources.photos:
        try:
            return pipeline.reconstruct(path, **sizes, corners=corners, facade=number)
        except IsMaskError as error:
            raise IsMaskError(f"{error}; to model it, name its classes with --classes") from error
    with stage("decode"):
        photo = open_photo(sources.textures[path]) if path in sources.textures else None
    drawn = None
    if is_layout(path):
        layout = read_layout(checked_layout(path))
        if photo and layout.projection != "perspective":
            say(f"{path}: is of a panorama, so its model has colours and no texture")
            photo = None
        if photo:
            check_same_size("", photo.pixels.shape, path, (layout.height, layout.width))
    else:
        labels, classes = sources.masks[path].read_file(path), sources.masks[path].own_classes
        if photo:
            check_same_size("", photo.pixels.shape, path, labels.shape)
            with naming(photo):
                check_perspective(photo.pixels, photo.metadata)
        # Without a photo, the mask's own edges are the lines that rectify it.
        picture = photo or Photo(drawing_of(labels, classes), path)
        drawn = Parse.of_mask(picture, labels, classes)
        layout = scene_of(drawn, corners).layout
    facade = chosen_facade(layout, number, path)
    seen = None
    if pipeline and photo:
        parse = pipeline(photo)
        seen = pipeline.painter(photo, parse), drawn or parse
    with naming(path):
        return building_of(path.stem, layout, facade, Dimensions.checked(**sizes), seen)
