"""What a command changes in its own process, and the library leaves alone in a caller's."""

import io
import logging
import sys
import warnings

from facade_jax import heap


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        if sys.stderr.isatty():
            tqdm.write(record.getMessage(), file=sys.stderr)
        else:
            print(record.getMessage(), file=sys.stderr)


_HANDLER = _AboveTheBar()


def take_over() -> None:
    heap.keep_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # As Python does for standard error.
    logger = logging.getLogger("facade_jax")
    logger.setLevel(logging.INFO)
    logger.addHandler(_HANDLER)
    logger.propagate = False  # Some libraries give the root a handler, which would say all twice.
    # Pillow warns below our own limit on a photo's size, and of EXIF fields that it does without.
    warnings.filterwarnings("ignore", r"Image size \(|(Possibly c|C)orrupt EXIF")
