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
        shard = cls(*given or ())
        if not 0 <= shard.number < shard.total:
            raise FacadeError(
                f"there is no shard {shard.number} of {shard.total}: they count from 0"
            )
        return shard

    def share_of[Item](self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.number :: self.total]

    @contextmanager
    def gathered(self, folder: Path | None, job: object, part: Any) -> Iterator[list[Any] | None]:
        """Every shard's `part` once all have come, or else None. One shard at a time is inside.

        Shards belong together if the `repr` of their `job` is the same. A part is kept as JSON.
        """
        if self.total == 1 or folder is None:
            yield [part]
            return
        records = (
            folder / RECORD.parent / hashlib.sha256(ascii((job, self.total)).encode()).hexdigest()
        )
        files = [records / f"{number}.json" for number in range(self.total)]
        write_json(files[self.number], part, indent=None)
        with FileLock(records / "lock"):
            if waiting := sum(not file.exists() for file in files):
                say(
                    f"{waiting} of {self.total} shards are not done; the last joins all the results"
                )
            yield None if waiting else list(map(read_json, files))


ALONE = Shard()
