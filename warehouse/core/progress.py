"""How long work tells its caller what is going on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Silent. The command line draws bars instead, and the flows write to Prefect's log."""

    def note(self, message: str) -> None:
        """Something that a person should know at once."""

    @contextmanager
    def task(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        """Yields a function that takes the amount just done."""
        yield lambda amount: None

    def track(self, label: str, items: Sequence[T]) -> Iterator[T]:
        with self.task(label, len(items)) as advance:
            for item in items:
                yield item
                advance(1)


SILENT = Progress()
