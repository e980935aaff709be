"""The one error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause and the fix."""


@contextmanager
def inside(place: str) -> Iterator[None]:
    """Say where a mistake is, such as in "the table 'iris'"."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {place}: {error}".replace(": In ", ", in ", 1)) from None


def describe_error(error: BaseException) -> str:
    """Put any error on one short line, as for a table of failures."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:400]
