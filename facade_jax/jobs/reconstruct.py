"""Making 3-D models from folders of photos, masks or layouts."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from facade_jax.data.datasets.dataset import name_some
from facade_jax.data.photos import write_image
from facade_jax.errors import FacadeError, naming
from facade_jax.export import cga, cityjson, mesh, preview
from facade_jax.export.shell import model_of
from facade_jax.export.textures import Texture
from facade_jax.facade.building import Building, building_of, storeys
from facade_jax.facade.layout import Facade
from facade_jax.facade.site import Site, site_of
from facade_jax.jobs.fronts import Classes, Fronts, view_of
from facade_jax.jobs.runner import (
    Drafts,
    Job,
    Outcome,
    Photos,
    as_paths,
    figures,
    running,
)
from facade_jax.jobs.runner.figures import Length, Points
from facade_jax.jobs.summaries import is_survey
from facade_jax.profiling import recording, stage
from facade_jax.progress import say

USUAL_DEPTH = 10.0
MOST_STRETCH = 1.5
"""Between the proportions in the picture and those that the user's measures give."""
_ENDINGS = (".glb", ".obj", ".mtl", ".city.json", ".cga", ".texture.jpg", ".preview.png")


class _Measures(NamedTuple):
    height: float | None
    floor_height: float | None
    depth: float
    site: Site


def reconstruct(
    inputs: Photos,
    out: Path | str,
    model: Path | str | None = None,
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
        inputs: Photos, masks, or `survey`'s layouts.
        height: From the ground to the eaves.
        floor_height: From one floor to the next, for a facade without a `height`.
        depth: From the front wall to the back.
        ground: The easting and northing of the wall's left foot, and of its right, in `crs`.
        elevation: Of the ground.
        classes: Makes the inputs masks: a list of names, a JSON file of one, or a dataset's name.
        photos: Those of the masks or layouts, for textures.
        corners: x and y of the facade's four corners in the picture, in place of the search.
        facade: Which of a picture's facades to take, from 1 for the largest.
        shard: Its number from 0, and how many share the inputs.
        profile: A folder for a JAX trace of the job's start.
        options: Those of `load`.
    """
    if height is None and floor_height is None and ground is None:
        raise FacadeError("a model needs a scale: give --height, --floor-height or --ground")
    if (ground is None) != (crs is None) or (elevation is not None and ground is None):
        raise FacadeError("--ground and --crs go together, and --elevation needs both")
    if facade < 1:
        raise FacadeError(f"facades count from 1, so there is no facade {facade}")
    fronts, given = Fronts(classes), as_paths(inputs)
    surveys = [x / "photos" for x in given if is_survey(x)]
    found = fronts.find([x / "photos" if x / "photos" in surveys else x for x in given])
    stem = "{}" + f".facade{facade}" * (facade > 1)
    job = Job("reconstruct" + stem[2:], "modelling", tuple(stem + x for x in _ENDINGS))
    with running(job, found, out, shard, followed=surveys) as run, recording(profile):
        by_name = not fronts.are_photos
        lengths = {
            "height": height,
            "floor_height": floor_height,
            "depth": depth,
            "elevation": elevation,
        }
        heights, floors, depths, elevations = (
            figures.lengths(x, name, run, by_name) for name, x in lengths.items()
        )
        feet, sites = figures.points(ground, 2, "ground corners", run, by_name), {}
        for path in (x for x in feet if x in elevations or not elevations):
            with naming(path):
                sites[path] = site_of(feet[path], str(crs), elevations.get(path, 0))
        if depths and (lacking := [own for x, own in found.within.items() if x not in depths]):
            say(f"No depth, and so {USUAL_DEPTH:g} metres, for {name_some(lacking)}")
        fronts.prepare(
            found, photos, figures.points(corners, 4, "corners", run, by_name), model, options
        )

        def measures(path: Path) -> _Measures:
            site = sites.get(path, Site())
            if feet and path not in sites:
                raise FacadeError(
                    f"{path}: lacks its ground corners or its elevation in the CSV file"
                )
            if not (path in heights or path in floors or site.width):
                raise FacadeError(f"{path}: has no height in the CSV file")
            return _Measures(
                heights.get(path), floors.get(path), depths.get(path, USUAL_DEPTH), site
            )

        def make(path: Path, drafts: Drafts) -> None:
            facades, photo = fronts.facades(path)
            chosen = _chosen(path, facades, facade)
            with stage("regularise"):
                with naming(path):
                    building = _building(chosen, measures(path))
                texture = None if photo is None else Texture.of(view_of(chosen, photo), building)
            _write(
                list(map(drafts, job.files)), drafts.name, building, texture, measures(path).site
            )

        def own(path: Path) -> dict[str, Any]:
            return fronts.given(path) | {"measures": repr(measures(path))}

        return run.each(make, {"models": fronts.fingerprint}, own)


def _chosen(path: Path, facades: list[Facade], number: int) -> Facade:
    if len(facades) < number:
        found = f"only {len(facades)}" if facades else "no"
        raise FacadeError(f"{path}: shows {found} facade{'s' * (len(facades) > 1)} with windows")
    if len(facades) > number == 1:
        say(f"{path}: modelling the largest of {len(facades)} facades; --facade takes another")
    if doubts := [flag for flag in facades[number - 1].flags if flag != "cut_off"]:
        say(f"{path}: look at its preview, since a survey would flag it {', '.join(doubts)}")
    return facades[number - 1]


def _write(
    files: list[Path], name: str, building: Building, texture: Texture | None, site: Site
) -> None:
    glb, obj, _, city, rules, _, picture = files
    with stage("export"):
        model = model_of(building)
        meshes, encoded = mesh.meshes_of(model, texture), texture and mesh.encoded(texture)
        mesh.write_glb(glb, meshes, encoded)
        mesh.write_obj(obj, meshes, encoded)
        cityjson.write_cityjson(city, name, building, model, site)
        cga.write_cga(rules, building)
    with stage("preview"):
        write_image(picture, Image.fromarray(preview.preview(model, texture)), compress_level=1)


def _building(facade: Facade, measures: _Measures) -> Building:
    height, floor_height, depth, site = measures
    aspect = facade.wall.width / facade.wall.height
    height = (
        height or (floor_height and floor_height * storeys(facade)) or (site.width or 0) / aspect
    )
    if site.width and abs(math.log(site.width / (height * aspect))) > math.log(MOST_STRETCH):
        raise FacadeError(
            f"its ground corners are {site.width:.1f} m apart, but at a height of {height:.1f} m "
            f"the wall in the picture is {height * aspect:.1f} m wide; "
            "check both, or give --corners"
        )
    return building_of(facade, height, depth, site.width)
