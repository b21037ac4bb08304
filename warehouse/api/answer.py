"""What every question returns, and how it reaches the warehouse."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from warehouse.connection import connect
from warehouse.core.database import Connection
from warehouse.home import Home, Location

R = TypeVar("R", bound=Mapping[str, Any], covariant=True)


class Opener(NamedTuple):
    """A front end's own way into a home."""

    home: Home
    connect: Callable[[], AbstractContextManager[Connection]]


Place = Location | Opener | None
"""A warehouse's folder or a snapshot, by default `KWH_HOME` or else `./data`."""


@dataclass(frozen=True)
class Answer(Generic[R]):
    row_type: type[R]
    rows: Sequence[R]
    closing: Sequence[str] = ()
    opening: Sequence[str] = ()
    """The notes that a reader needs before the rows."""
    refusal: str | None = None
    """Why the rows, whatever they say, must not be taken for a pass."""

    @property
    def notes(self) -> list[str]:
        return [*self.opening, *self.closing]


def opened(home: Place) -> AbstractContextManager[Connection]:
    return home.connect() if isinstance(home, Opener) else connect(home)


def settings_home(home: Place) -> Home:
    return home.home if isinstance(home, Opener) else Home.at(home)
