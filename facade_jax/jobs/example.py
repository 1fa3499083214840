"""A rendered facade to parse and a street to survey, for a user who has no photo at hand."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from shapely.geometry import mapping

from facade_jax.city.rendered import RenderedDistrict
from facade_jax.data.synthesis import render_facade
from facade_jax.data.synthesis.district import plan_town, render_front
from facade_jax.export.tables import write_csv
from facade_jax.files import write_json
from facade_jax.imaging.pictures import write_picture
from facade_jax.imaging.results import EXAMPLE_STREET
from facade_jax.jobs.loading import ModelOrPipeline
from facade_jax.jobs.predict import predict
from facade_jax.jobs.runner import Outcome, output_folder, publishing
from facade_jax.jobs.summaries import Survey
from facade_jax.jobs.survey import survey
from facade_jax.progress import tracked

PHOTO = "example.jpg"
_SEED = 1039  # Beyond the synthetic dataset's seeds, so that no model has been trained on it.
_SIZE, _WIDTH = (704, 768), 4096
DISTRICT = Path("example")
PANORAMAS, FOOTPRINTS, POSES = (DISTRICT / x for x in ("photos", "buildings.geojson", "poses.csv"))


def predict_example(out: Path | str, model: ModelOrPipeline = None, **options: Any) -> Outcome:
    """Writes `example.jpg`, a facade behind trees, and its results. `options` are `predict`'s."""
    with output_folder(out) as record, publishing(record, "example") as drafts:
        Image.fromarray(render_facade(_SEED, _SIZE).photo).save(drafts(PHOTO), quality=95)
    return predict(record.folder / PHOTO, out, model, **options)


def survey_example(out: Path | str, model: ModelOrPipeline = None, **options: Any) -> Survey:
    """Writes a street's panoramas, rough poses and footprints to `example/`, and surveys them.

    The footprints hold each house's true height. `options` are `survey`'s.
    """
    folder = write_street(out)
    options |= {"footprints": folder / FOOTPRINTS, "poses": folder / POSES}
    return survey(folder / PANORAMAS, out, model, **options)


def write_street(out: Path | str) -> Path:
    """Returns the folder that holds `example/`."""
    rng = np.random.default_rng(_SEED)
    fronts = [render_front(rng) for _ in range(16)]
    town = plan_town(rng, fronts, blocks=(2, 1), sides=(44, 50), spacing=12)
    district, rows = RenderedDistrict(town, _SEED, _WIDTH), []
    with output_folder(out) as record, publishing(record, EXAMPLE_STREET) as drafts:
        for number, pose in enumerate(tracked("rendering", district.poses)):
            name = f"{number + 1}.jpg"
            write_picture(drafts.folder / PANORAMAS / name, district.view(number).photo)
            rows.append(dict(zip(("photo", "lat", "lon", "heading"), (name, *pose), strict=False)))
        write_csv(drafts.folder / POSES, rows, list(rows[0]))
        write_json(drafts.folder / FOOTPRINTS, _geojson(district), indent=None)
    return record.folder


def _geojson(district: RenderedDistrict) -> dict[str, Any]:
    features = []
    for house, shape in zip(district.town.houses, district.outlines.shapes, strict=True):
        properties = {"id": house.id, "true_height_m": round(house.height, 2)}
        features.append({"type": "Feature", "properties": properties, "geometry": mapping(shape)})
    return {"type": "FeatureCollection", "features": features}
