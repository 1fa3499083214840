"""Reading the text files that come with datasets."""

import io
from pathlib import Path

from facade_jax.errors import FacadeError
from facade_jax.files import MAX_TEXT_MEGABYTES, read_small


def read_text(path: Path, megabytes: int = MAX_TEXT_MEGABYTES) -> str:
    """A UTF-8 file, with or without a byte-order mark, with any line ending."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_small(path, megabytes)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise FacadeError(f"{path}: not UTF-8 text; save it again as UTF-8") from error
