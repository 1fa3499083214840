"""The one exception that stands for a fault in the user's input, not in the program."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class FacadeError(Exception):
    """Bad input. The message is one line that names the cause; commands print it and exit."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Puts the file's name before a fault that was found in its contents."""
    try:
        yield
    except FacadeError as error:
        raise FacadeError(f"{source}: {str(error).removeprefix(f'{source}: ')}") from error


def check_choice(what: str, value: object, choices: Iterable[object]) -> None:
    choices = list(choices)
    if value not in choices:
        raise FacadeError(f"{what} is {value!r}; choose from {', '.join(map(str, choices))}")


def unexpected(error: BaseException) -> str:
    """An error that is not ours, as part of one line."""
    return f"an unexpected {type(error).__name__} ({' '.join(str(error).split())})"


def name_some(names: Iterable[object], limit: int = 3) -> str:
    """The first few names, and how many more there are, for a one-line message."""
    texts = list(map(str, names))
    rest = f" and {len(texts) - limit} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + rest
