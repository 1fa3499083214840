"""Building any Dataset as a TFDS dataset of ArrayRecord files."""

import re
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.occluders import occlusion_or_unknown
from facade_jax.data.tfds.library import OWN_SPLIT_KEY, STEMS_KEY, import_tfds
from facade_jax.errors import FacadeError
from facade_jax.files import read_json
from facade_jax.imaging.image_files import encoded, open_image
from facade_jax.threads import map_photos
from facade_jax.vocabulary import IGNORE

VERSION = "1.0.0"
_EXAMPLES_PER_SHARD = 1024


def build_tfds(dataset: Dataset, out: Path, name: str | None = None) -> Path:
    """Writes `out/NAME/1.0.0`, in place of an earlier build of ours, and returns that folder."""
    tfds = import_tfds()
    name = name or re.sub(r"\W", "_", dataset.name)
    if not re.fullmatch("[a-z][a-z0-9_]*", name):
        raise FacadeError(f"{name!r} is no TFDS name: use lower-case letters, digits and _")
    folder = Path(out) / name / VERSION
    if folder.exists() and not _is_our_build(folder):
        raise FacadeError(f"{folder}: holds another dataset; choose another name or folder")

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".building", dir=folder.parent) as scratch:
            draft = Path(scratch, VERSION)
            draft.mkdir()
            _write(tfds, dataset, name, draft)
            if folder.exists():
                shutil.rmtree(folder)
            draft.rename(folder)
    except OSError as error:
        raise FacadeError(f"{folder}: {error.strerror}") from error
    return folder


def _is_our_build(folder: Path) -> bool:
    metadata = folder / "metadata.json"
    return metadata.exists() and STEMS_KEY in read_json(metadata)


def _write(tfds: Any, dataset: Dataset, name: str, folder: Path) -> None:
    splits = {part: stems for part, stems in dataset.parts.items() if stems}
    splits = splits or {"train": dataset.stems}
    features = _features(tfds, dataset)
    info = tfds.core.DatasetInfo(
        builder=tfds.core.DatasetIdentity(name, tfds.core.Version(VERSION), str(folder), __name__),
        description=f"The {dataset.name} dataset, built by facade-jax. {IGNORE} means no label.",
        features=tfds.features.FeaturesDict(features),
        metadata=tfds.core.MetadataDict({STEMS_KEY: splits, OWN_SPLIT_KEY: bool(dataset.parts)}),
    )
    writer = tfds.core.SequentialWriter(info, _EXAMPLES_PER_SHARD, file_format="array_record")
    writer.initialize_splits(list(splits))
    for split, stems in splits.items():
        for _, record in map_photos(split, partial(_record, dataset, features), stems, 1):
            writer.add_examples({split: [record]})
    writer.close_all()


def _features(tfds: Any, dataset: Dataset) -> dict[str, Any]:
    features = {"stem": tfds.features.Text(), "image": tfds.features.Image()}
    if dataset.classes:
        features["mask"] = tfds.features.LabeledImage(labels=list(dataset.classes))
    if dataset.example(dataset.stems[0]).occlusion is not None:
        features["occlusion"] = tfds.features.Image(shape=(None, None, 1))
    return features


def _record(dataset: Dataset, features: dict[str, Any], stem: str) -> dict[str, Any]:
    example = dataset.example(stem)
    image = _plain_file(dataset.photo_files.get(stem)) or _png(example.photo)
    # Grey PNGs, because TFDS's own decoder turns a palette's indices into colours.
    masks = {"mask": example.labels, "occlusion": occlusion_or_unknown(example)}
    return {"stem": stem, "image": image} | {x: _png(masks[x]) for x in masks if x in features}


def _plain_file(path: Path | None) -> bytes | None:
    """A photo's own bytes, if any decoder would give the upright RGB photo from them."""
    if path is None:
        return None
    with open_image(path) as image:
        is_plain = (
            image.format == "JPEG"
            and image.mode == "RGB"
            and image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        )
    return path.read_bytes() if is_plain else None


def _png(pixels: np.ndarray) -> bytes:
    return encoded(Image.fromarray(pixels), ".png", compress_level=1)
