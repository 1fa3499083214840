"""What `predict` and `survey` do for each photo, unless an earlier run has already done it."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facade_jax.data.masks import stamp_of, write_hidden
from facade_jax.data.photos import open_image, read_photo
from facade_jax.data.pictures import overlay, write_picture
from facade_jax.profiling import stage
from facade_jax.progress import say
from facade_jax.workflows.jobs import Jobs, Outcome
from facade_jax.workflows.results import write_revision

if TYPE_CHECKING:
    from facade_jax.inference.parser import Parse, Parser


class Parsing:
    """The mask is written last, with a stamp of all that it follows from. A subclass adds files."""

    task = "parsing"

    def __init__(self, jobs: Jobs, parser: "Parser") -> None:
        self.jobs, self.parser = jobs, parser
        self._fingerprint, self._kept = parser.fingerprint(), list[Path]()

    def run(self) -> Outcome:
        say(f"Parsing on {self.parser}")
        outcome = self.jobs.run(
            self._do, self.parser.classes, self.task, self.parser.photos_at_once
        )
        if self._kept:
            say(f"Already finished, and unchanged: {len(self._kept)} of {len(self.jobs.names)}")
        return outcome

    def settings(self, path: Path) -> object:
        """What the photo's results depend on, beyond its bytes and the parser."""
        return path.name

    def files(self, name: str) -> list[Path]:
        return [self.jobs.file(name, x) for x in (".json", ".overlay.jpg", ".occlusion.png")]

    def write(self, path: Path, name: str, photo: np.ndarray, parse: "Parse") -> None:
        with stage("write"):
            picture = overlay(photo, parse.labels, parse.classes)
            write_picture(self.jobs.file(name, ".overlay.jpg"), picture)
            write_hidden(self.jobs.file(name, ".occlusion.png"), parse.occlusion)

    def _do(self, path: Path, name: str) -> None:
        mask, stamp = self.jobs.file(name, ".png"), self._stamp(path)
        if stamp_of(mask) == stamp and all(file.exists() for file in self.files(name)):
            self._kept.append(path)
            return
        with stage("decode"):
            photo = read_photo(path)
        parse = self.parser(photo)
        mask.unlink(missing_ok=True)  # Its stamp would vouch for a mixture of old and new files.
        self.write(path, name, photo, parse)
        with stage("write"):
            write_revision(mask, path, parse.revision, parse.classes, stamp)

    def _stamp(self, path: Path) -> str:
        # Opening it first refuses what is not a photo, or too large, before all of it is read.
        with stage("decode"), open_image(path), path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(ascii((self._fingerprint, self.settings(path))).encode())
        return digest.hexdigest()
