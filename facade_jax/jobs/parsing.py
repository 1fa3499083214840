"""What `predict` and `survey` do for each photo."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facade_jax.data.masks import write_hidden
from facade_jax.data.photos import read_photo
from facade_jax.data.pictures import overlay, write_picture
from facade_jax.inference.parse import Parse
from facade_jax.jobs.results import write_revision
from facade_jax.jobs.runner.jobs import Jobs, Outcome
from facade_jax.jobs.runner.reruns import Work
from facade_jax.profiling import stage
from facade_jax.progress import say

if TYPE_CHECKING:
    from facade_jax.inference.parser import Parser


class Parsing(Work):
    task = "parsing"
    endings: tuple[str, ...] = (".json", ".overlay.jpg", ".occlusion.png")

    def __init__(self, jobs: Jobs, parser: "Parser") -> None:
        super().__init__(jobs, parser.fingerprint(), parser.photos_at_once)
        self.parser = parser

    def run(self) -> Outcome:
        say(f"Parsing on {self.parser}")
        self.jobs.list_classes(self.parser.classes)
        return super().run()

    def make(self, path: Path, name: str, stamp: str) -> None:
        with stage("decode"):
            photo = read_photo(path)
        parse = self.parser(photo)
        self.withdraw(name)
        self.write(path, name, photo, parse)
        with stage("write"):
            write_revision(self.jobs.file(name, ".png"), path, parse.revision, parse.classes, stamp)

    def write(self, path: Path, name: str, photo: np.ndarray, parse: Parse) -> None:
        with stage("write"):
            picture = overlay(photo, parse.labels, parse.classes)
            write_picture(self.jobs.file(name, ".overlay.jpg"), picture)
            write_hidden(self.jobs.file(name, ".occlusion.png"), parse.occlusion)
