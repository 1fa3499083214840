"""An output folder while one command, or the shards of one, have it to themselves."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from facade_jax.errors import FacadeError
from facade_jax.imaging.results import Entry
from facade_jax.jobs.runner.adoption import adopt_shared
from facade_jax.jobs.runner.record import EARLIER, ELSEWHERE, Drafts, Record
from facade_jax.jobs.runner.shards import ALONE, Shard
from facade_jax.progress import say


@contextmanager
def output_folder(out: Path | str, shard: Shard = ALONE, job: object = None) -> Iterator[Record]:
    """Waits for any other run in it. Shards whose `job` has the same `repr` go in together."""
    folder = Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise FacadeError(f"{folder}: is a file; {ELSEWHERE}")
    is_new, record = not folder.exists(), Record(folder)
    with _turn(record, shard.team(job)[:16], shard.number):
        try:
            yield record
        finally:
            if record.has_shelved:
                say(f"Earlier results that are no longer current are in {folder / EARLIER}")
            if is_new and shard == ALONE and list(folder.iterdir()) == [record.private]:
                shutil.rmtree(folder, ignore_errors=True)


def _turn(record: Record, team: str, number: int) -> AbstractContextManager[object]:
    """Each run holds a lock of its own, which ends with its block or with its process."""
    own = FileLock(record.private / "runs" / f"{team}.{number}")
    while True:
        with record.locked():
            running = [x for x in record.private.glob("runs/*") if _is_held(x)]
            rival = next((x for x in running if x.stem != team or x.suffix == f".{number}"), None)
            if rival is None:
                if not running:
                    for leftovers in ("drafts", "runs"):
                        shutil.rmtree(record.private / leftovers, ignore_errors=True)
                return own.acquire()
        say(f"Waiting for another run to finish in {record.folder}")
        with FileLock(rival):
            pass


def _is_held(path: Path) -> bool:
    with suppress(Timeout), FileLock(path, blocking=False):
        return False
    return True


def claim(record: Record, job: str, files: Sequence[str]) -> Entry:
    """The entry of a job's files that are of no one photo. Refuses if one is someone else's.

    It reads the record afresh.
    """
    with record.locked():
        record.read()
        entry = record.entries.get(job) or Entry(job, job)
        adopt_shared(record, entry, files)
        record.check_free(entry, files)
    return entry


@contextmanager
def publishing(record: Record, job: str, whole: bool = False) -> Iterator[Drafts]:
    """Whatever the block writes among the drafts takes the same place in the output folder.

    If they are the `whole` of the job's summaries, those that it no longer writes are removed.
    """
    with record.drafting("{}") as drafts:
        yield drafts
        written = drafts.written(())
        with record.locked():
            entry = claim(record, job, list(written))
            record.commit(entry, written, edit_stays=lambda *_: False, whole=whole)
            record.save(entry)
