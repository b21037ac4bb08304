"""A source fails alone: finding, from raw, the most of its history that still builds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from warehouse.build.session import StorageError
from warehouse.core.stopping import reraise_stop

T = TypeVar("T")


@dataclass(frozen=True)
class Working(Generic[T]):
    count: int
    """How many of the source's first loads work."""
    result: T | None
    error: Exception | None
    """What the load after them meets."""


def longest_working(total: int, attempt: Callable[[int], T], likely: int = 0) -> Working[T]:
    """Try all loads, then the `likely` count and the next, and only then search by halves."""
    good, bad, result, error = 0, total + 1, None, None
    guesses = [total, likely, likely + 1, total - 1]
    while bad - good > 1:
        count = next((guess for guess in guesses if good < guess < bad), (good + bad) // 2)
        try:
            result, good = attempt(count), count
        except Exception as raised:
            raise_unless_from_data(raised)
            bad, error = count, raised.with_traceback(None)  # The frames may hold a great deal of memory.
    return Working(good, result, error)


def raise_unless_from_data(error: Exception) -> None:
    """A signal or a full disk says nothing about a source."""
    reraise_stop(error)
    if isinstance(error, StorageError) or (isinstance(error, OSError) and error.errno):
        raise error
