"""Sharing a job between processes that see one folder, and joining their results."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock

from facade_jax.errors import FacadeError
from facade_jax.files import read_json, write_json
from facade_jax.imaging.results import RECORD
from facade_jax.progress import say


class Shard(NamedTuple):
    number: int = 0
    """From 0."""
    total: int = 1

    @classmethod
    def checked(cls, given: tuple[int, int] | None) -> Self:
        number, total = given or ALONE
        if not 0 <= number < total:
            raise FacadeError(f"there is no shard {number} of {total}: they count from 0")
        return cls(number, total)

    def team(self, job: object) -> str:
        """Shards belong together if the `repr` of their `job` is the same."""
        return hashlib.sha256(ascii((job, self.total)).encode()).hexdigest()

    def share_of[Item](self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.number :: self.total]

    @contextmanager
    def gathered(self, folder: Path, job: object, part: Any) -> Iterator[list[Any] | None]:
        """Every shard's `part` once all have come, or else None. One shard at a time is inside.

        A part is kept as JSON.
        """
        if self.total == 1:
            yield [part]
            return
        records = folder / RECORD.parent / self.team(job)
        files = [records / f"{number}.json" for number in range(self.total)]
        write_json(files[self.number], part, indent=None)
        with FileLock(records / "lock"):
            if waiting := sum(not file.exists() for file in files):
                count = f"{waiting} of {self.total}"
                say(f"{count} shards are not done; the last joins all the results")
            yield None if waiting else list(map(read_json, files))


ALONE = Shard()
