"""A scene after an edit of its photo's labels."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from facade_jax.facade.analysis import Found
from facade_jax.facade.edits import Edit, met_by
from facade_jax.facade.placement import Placement
from facade_jax.facade.relabelling import RELABELLED, relabelled
from facade_jax.facade.surfaces import is_gross, surface_table
from facade_jax.inference.parse import Parse
from facade_jax.lafr.instances import on_grid, stride_for
from facade_jax.pipeline.scene import Scene, scene_from, scene_of, sphere_scene_of
from facade_jax.vocabulary import WINDOWS, role_of

SAMPLES = 2000
NEW_WALL = 0.1
"""The share of a view that must be wall drawn beyond the old views, for it to be taken."""


def edited(scene: Scene, edit: Edit, corners: Sequence[float] | None) -> Scene:
    """Its facades keep their numbers. They are searched again only for what lies beyond them."""
    if edit.is_empty:
        return scene
    parse, sphere = _edited_parse(scene.parse, edit), scene.sphere
    table, places = surface_table(parse.classes), [Placement(x.facade, sphere) for x in scene.found]
    each = zip(scene.found, places, strict=True)
    found = [own for x in each if (own := relabelled(*x, edit, table, corners is not None))]
    if corners is None:
        found = _with_new_walls(found, places, parse, edit, scene)
    return scene_from(parse, scene.rectifications, found, sphere)


def _edited_parse(parse: Parse, edit: Edit) -> Parse:
    replacing = [*edit.removed, *((x.class_name, x.polygon) for x in edit.added)]
    gone = met_by(replacing, [(x.class_name, x.polygon) for x in parse.elements])
    elements = (*(x for at, x in enumerate(parse.elements) if at not in gone), *edit.added)
    revision = dataclasses.replace(parse.revision, labels=edit.labels, elements=elements)
    hidden = parse.occlusion | edit.hidden
    return dataclasses.replace(parse, labels=edit.labels, occlusion=hidden, revision=revision)


def _with_new_walls(
    found: list[Found], places: list[Placement], parse: Parse, edit: Edit, scene: Scene
) -> list[Found]:
    """A facade that holds what was drawn beyond every view joins them, or replaces its old part."""
    stride = stride_for(edit.labels.shape, SAMPLES)
    is_wall = is_gross(surface_table(parse.classes)[on_grid(edit.labels, stride)])
    samples = (np.argwhere(is_wall)[:, None, ::-1] + 0.5) * stride
    drawn = samples[on_grid(edit.repainted, stride)[is_wall]]
    added = [x.polygon for x in edit.added if role_of(x.class_name) in WINDOWS]
    wall, windows = (
        [x for x in own if not any(place.shows(x) for place in places)] for own in (drawn, added)
    )
    if not (wall or windows):
        return found
    fresh = sphere_scene_of(parse, scene.sphere) if scene.sphere else scene_of(parse)
    planes = 1 + max((x.facade.plane for x in found), default=-1)
    for new in fresh.found:
        shows = Placement(new.facade, scene.sphere).shows
        is_grown = sum(map(shows, wall)) > NEW_WALL * sum(map(shows, samples))
        if is_grown or any(map(shows, windows)):
            plane = planes + new.facade.plane
            facade = dataclasses.replace(new.facade, plane=plane, check=RELABELLED)
            walls = [("wall", np.array(x.facade.photo_polygon)) for x in found]
            old = met_by([("wall", np.array(facade.photo_polygon))], walls)
            first, found = (
                min(old, default=len(found)),
                [x for at, x in enumerate(found) if at not in old],
            )
            found.insert(first, new._replace(facade=facade))
    return found
