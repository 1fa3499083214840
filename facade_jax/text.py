"""Reading the text that users write: files, and numbers."""

import io
import math
import re
import unicodedata
from pathlib import Path

from facade_jax.errors import FacadeError
from facade_jax.files import MAX_TEXT_MEGABYTES, read_small

NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:m|px)?", re.IGNORECASE)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([ ',.])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")


def read_text(path: Path, megabytes: int = MAX_TEXT_MEGABYTES, errors: str = "strict") -> str:
    """A UTF-8 file, with or without a byte-order mark, with any line ending."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_small(path, megabytes)), "utf-8-sig", errors).read()
    except UnicodeDecodeError as error:
        raise FacadeError(f"{path}: not UTF-8 text; save it again as UTF-8") from error


def read_number(text: str, among_commas: bool = False) -> float:
    """With either decimal mark, and perhaps its unit. Among decimal commas, 1.300 is doubtful."""
    plain = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").strip()
    # Only a lone point or comma could be a decimal mark.
    if not NUMBER.fullmatch(plain) and (grouped := _GROUPED.fullmatch(plain)):
        plain = plain.replace(grouped[1], "")
    match = NUMBER.fullmatch(plain)
    if not match or not math.isfinite(number := float(match[1].replace(",", "."))):
        raise FacadeError(f"{text!r} is not a number, such as 12.5")
    marks = ",." if among_commas else ","
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}[{marks}]\d{{3}}", match[1]):
        raise FacadeError(
            f"{text!r} may mean thousands or decimals; drop the mark, or add a 0 to the decimals"
        )
    return number
