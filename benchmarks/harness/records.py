"""Writing results between the markers of a Markdown page."""

import re
from collections.abc import Mapping
from pathlib import Path

from facade_jax.files import write_bytes

ROOT = Path(__file__).resolve().parents[2]
RECORDS = ROOT / "benchmarks" / "records"
_BLOCK = re.compile(r"(<!-- benchmark: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def fill(page: Path, texts: Mapping[str, str]) -> set[str]:
    """Puts each text after `<!-- benchmark: NAME -->`. Returns the names that the page marks."""

    def filled(match: re.Match[str]) -> str:
        start, name, end = match.groups()
        return f"{start}\n{texts[name]}\n\n{end}" if name in texts else match[0]

    old = page.read_text("utf-8")
    write_bytes(page, _BLOCK.sub(filled, old).encode())
    return {match[2] for match in _BLOCK.finditer(old)}
