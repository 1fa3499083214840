"""Reading the text files that come with datasets."""

from pathlib import Path

from facade_jax.errors import FacadeError


def read_text(path: Path) -> str:
    """A UTF-8 file, with or without a byte-order mark, with any line ending."""
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise FacadeError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise FacadeError(f"{path}: not UTF-8 text; save it again as UTF-8") from error
