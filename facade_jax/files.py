"""Reading files whole, and writing them so that a reader, or a kill, never meets half of one."""

import hashlib
import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from facade_jax.errors import FacadeError

DRAFT_SECONDS = 2
MAX_TEXT_MEGABYTES = 200
_WRONG_FORM = LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a hidden file to write, which takes the place of `path` once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        error.filename = error.filename if error.filename not in (None, str(draft)) else str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Those that a killed run left at any depth. A fresh one may be another process's."""
    for draft in folder.rglob(f".{'[0-9a-f]' * 32}.*"):
        with suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > DRAFT_SECONDS:
                draft.unlink()


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    text = json.dumps(value, indent=indent, ensure_ascii=False) + "\n"
    # A file name that is not UTF-8 comes out as JSON's own escapes.
    write_bytes(path, text.encode(errors="backslashreplace"))


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_small(path))
    except (ValueError, RecursionError) as error:
        raise FacadeError(f"{path}: not valid JSON ({error})") from error


@contextmanager
def expecting(form: str, source: Path | str) -> Iterator[None]:
    """While JSON is taken apart, a value that is missing or of the wrong type is its fault."""
    try:
        yield
    except _WRONG_FORM as error:
        reason = f"no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise FacadeError(f"{source}: not {form} ({reason})") from error


def read_small(path: Path, megabytes: int = MAX_TEXT_MEGABYTES) -> bytes:
    """A file that is read whole."""
    try:
        check_size(path, megabytes)
        return path.read_bytes()
    except OSError as error:
        raise FacadeError(f"{path}: {error.strerror}") from error


def check_size(path: Path, megabytes: int) -> None:
    if path.stat().st_size > megabytes * 10**6:
        raise FacadeError(f"{path}: larger than the limit of {megabytes} MB")


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
