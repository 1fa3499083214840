"""Whether the 3-D models of all ECP's and CMP's label maps are valid, and true to their masks.

    npm install gltf-validator
    python -m benchmarks.quality.buildings SETS SCHEMA

SCHEMA is cityjson.min.schema.json, of version 2.0.
"""

import json
import tempfile
from pathlib import Path

import jsonschema_rs
import numpy as np

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.tables import by_column
from benchmarks.quality import model_checks
from benchmarks.quality.photos import sets_parser
from facade_jax.building.massing import massing_of
from facade_jax.building.parts import METRE
from facade_jax.data.datasets import Dataset
from facade_jax.data.datasets.facades import open_source
from facade_jax.facade.surfaces import drawing_of
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.photo import Photo
from facade_jax.inference.parse import Parse
from facade_jax.pipeline.scene import scene_of
from facade_jax.progress import progress_bar, say

HEIGHT = 18


def to_mask(labels: np.ndarray, classes: tuple[str, ...]) -> np.ndarray:
    """The homography from the model's metres to the mask's pixels."""
    picture = drawing_of(labels, classes)
    facade = scene_of(Parse.of_mask(Photo(picture), labels, classes)).layout.facades[0]
    to_view = massing_of(facade, HEIGHT, 10).to_view @ np.diag([METRE, METRE, 1])
    return np.linalg.inv(facade.from_photo) @ to_view


def measure(photos: Dataset, folder: Path, schema: jsonschema_rs.Validator) -> dict[str, str]:
    for stem in photos.stems:
        write_mask(folder / "masks" / f"{stem}.png", photos.labels(stem), photos.classes)
    given = {"height": HEIGHT, "classes": photos.classes}
    done = facade_jax.reconstruct(folder / "masks", folder / "models", **given).done
    valid, closed, overlaps = 0, 0, []
    with progress_bar("checking", len(done), "model") as bar:
        for mask, glb in done.items():
            city, parts = glb.with_suffix(".city.json"), model_checks.parts_of(glb)
            faults = [x.message for x in schema.iter_errors(json.loads(city.read_bytes()))]
            if faults := [*faults, *model_checks.cityjson_faults(city)]:
                say(f"{city.name}: {faults[0][:200]}")
            valid, closed = valid + (not faults), closed + model_checks.is_closed(parts)
            labels = photos.labels(mask.stem)
            true = labels == photos.classes.index("window")
            seen = model_checks.front_view(parts, to_mask(labels, photos.classes), labels.shape)
            overlaps.append(((seen & true).sum(), (seen | true).sum()))
            bar.update()
    for fault in (faults := model_checks.glb_faults(list(done.values())))[:5]:
        say(fault)
    cities = [glb.with_suffix(".city.json") for glb in done.values()]
    each = np.divide(*np.transpose(overlaps))
    return {
        "Label maps": str(len(photos)),
        "Models": str(len(done)),
        "CityJSON that passes the schema and our checks": str(valid),
        "CityJSON that loads in cjio": str(len(done) - len(model_checks.cjio_faults(cities))),
        "Closed shells in GLB": str(closed),
        "Errors and warnings of Khronos's validator": str(len(faults)),
        "Window IoU of the front view with the mask": f"{np.divide(*np.sum(overlaps, axis=0)):.3f}",
        "Facades at 0.9 or more": f"{np.mean(each >= 0.9):.0%}",
        "The lowest": f"{each.min():.3f}",
    }


def main() -> None:
    arguments = sets_parser(__doc__)
    arguments.add_argument("schema", type=Path, metavar="SCHEMA")
    args = arguments.parse_args()
    if not model_checks.has_validator():
        arguments.error("Khronos's validator is missing; run `npm install gltf-validator`")
    schema = jsonschema_rs.validator_for(json.loads(args.schema.read_bytes()))
    with tempfile.TemporaryDirectory() as scratch:
        columns = {
            name.upper(): measure(open_source(args.sets, name), Path(scratch, name), schema)
            for name in ("ecp", "cmp")
        }
    print(by_column(columns))


if __name__ == "__main__":
    command.run(main)
