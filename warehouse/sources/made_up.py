"""Shared pieces of the demo's sample. Whatever is made from them carries the words "made up" in its name."""

import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

AUTHORS = [f"made-up {name}" for name in ("alder", "birch", "cedar", "elm", "hazel", "larch")]


class Attempt(NamedTuple):
    number: int
    user: int
    time: datetime
    slowness: float
    """How many times slower than the best that the contest could reach."""

    @property
    def author(self) -> str:
        return AUTHORS[self.user]


def contest(name: str, start: datetime, count: int) -> Iterator[Attempt]:
    """Attempts that improve over time, with setbacks; the same ones for the same name."""
    chance = random.Random(name)
    for number in range(count):
        slowness = 1 + 4 * 0.03 ** (number / count) * chance.uniform(0.6, 1.6)
        time = start + timedelta(hours=9 * number + chance.randrange(8))
        yield Attempt(number, chance.randrange(len(AUTHORS)), time, slowness)


def encoded(value: Any) -> bytes:
    return json.dumps(value, default=datetime.isoformat).encode()
