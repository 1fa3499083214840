"""Writes a few rendered facades as a user's dataset: python -m tests.labelled_photos FOLDER"""

import sys
from pathlib import Path

from PIL import Image

from facade_jax.data.datasets import open_dataset
from facade_jax.files import write_json

if __name__ == "__main__":
    folder, rendered = Path(sys.argv[1]), open_dataset("synthetic", None)
    write_json(folder / "classes.json", rendered.classes)
    for part, stem in zip(["train"] * 4 + ["test"], rendered.stems, strict=False):
        example = rendered.example(stem)
        (folder / part).mkdir(exist_ok=True)
        Image.fromarray(example.photo).save(folder / part / f"{stem}.jpg")
        Image.fromarray(example.labels).save(folder / part / f"{stem}_mask.png")
