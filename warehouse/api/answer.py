"""What every question returns, and how it reaches the warehouse."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from warehouse.connection import connect
from warehouse.core.database import Connection
from warehouse.home import Location

R = TypeVar("R", bound=Mapping[str, Any], covariant=True)
Opener = Callable[[], AbstractContextManager[Connection]]
Place = Location | Opener | None
"""A warehouse's folder or a snapshot, by default `KWH_HOME` or else `./data`. A front end passes its own way in."""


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
    return home() if callable(home) else connect(home)
