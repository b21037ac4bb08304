"""Shared pieces of the demo's sample. Whatever is made from them carries the words "made up" in its name."""

import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

AUTHORS = [f"made-up {name}" for name in ("alder", "birch", "cedar", "elm", "hazel", "larch")]
MODEL = "made-up/Made-Up-8B"
CONFIG = {
    "architectures": ["MadeUpForCausalLM"], "model_type": "llama", "hidden_size": 4096, "intermediate_size": 14336,
    "num_hidden_layers": 32, "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 65536,
}  # fmt: skip


class Attempt(NamedTuple):
    number: int
    user: int
    time: datetime
    slowness: float
    """How many times slower than the best that the contest could reach."""
    draft: int
    """Attempts with the same draft submit the same code."""

    @property
    def author(self) -> str:
        return AUTHORS[self.user]


def contest(name: str, start: datetime, count: int) -> Iterator[Attempt]:
    """Attempts that improve over time, with setbacks; the same ones for the same name."""
    chance = random.Random(name)
    user, slowness, draft = 0, 1.0, 0
    for number in range(count):
        if number % 5 == 4:  # The last attempt again, with only noise between them.
            slowness *= chance.uniform(0.98, 1.02)
        else:
            user, draft = chance.randrange(len(AUTHORS)), number
            slowness = 1 + 4 * 0.03 ** (number / count) * chance.uniform(0.6, 1.6)
        yield Attempt(number, user, start + timedelta(hours=9 * number + chance.randrange(8)), slowness, draft)


def encoded(value: Any) -> bytes:
    return json.dumps(value, default=datetime.isoformat).encode()
