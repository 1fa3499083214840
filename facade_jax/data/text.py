"""Reading the text that users write: files, and numbers."""

import io
import math
import re
from pathlib import Path

from facade_jax.errors import FacadeError
from facade_jax.files import MAX_TEXT_MEGABYTES, read_small

NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:m|px)?", re.IGNORECASE)


def read_text(path: Path, megabytes: int = MAX_TEXT_MEGABYTES, errors: str = "strict") -> str:
    """A UTF-8 file, with or without a byte-order mark, with any line ending."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_small(path, megabytes)), "utf-8-sig", errors).read()
    except UnicodeDecodeError as error:
        raise FacadeError(f"{path}: not UTF-8 text; save it again as UTF-8") from error


def read_number(text: str) -> float:
    """With a decimal point or a decimal comma, and perhaps its unit."""
    match = NUMBER.fullmatch(text.strip())
    if not match or not math.isfinite(number := float(match[1].replace(",", "."))):
        raise FacadeError(f"{text!r} is not a number, such as 12.5")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", match[1]):
        raise FacadeError(f"{text!r} may mean thousands; use a decimal point, or no mark")
    return number
