"""What the alerts have seen and told, and the messages that still wait."""

import hashlib
import json
import secrets
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from warehouse.core import disk
from warehouse.errors import explained
from warehouse.home import Home

MOST_WAITING = 100


@dataclass
class Message:
    kind: Literal["info", "success", "warning", "failure"]
    title: str
    lines: list[str]
    noticed_at: str = field(default_factory=lambda: f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC")
    delivered_to: list[str] = field(default_factory=list)
    """As `Memory.mark_of` names them."""
    failed_tries: int = 0


@dataclass
class Memory:
    failing: dict[str, list[str]] = field(default_factory=dict)
    """For each step that was last reported failing, the ways in which it has."""
    boards: dict[str, Any] = field(default_factory=dict)
    projects: dict[str, Any] = field(default_factory=dict)
    waiting: list[Message] = field(default_factory=list)
    salt: str = field(default_factory=lambda: secrets.token_hex(16))

    @classmethod
    def read(cls, home: Home) -> "Memory":
        """Without a readable file, it starts afresh."""
        try:
            stored = json.loads(_path(home).read_bytes())
            return cls(**{**stored, "waiting": [Message(**message) for message in stored["waiting"]]})
        except (OSError, ValueError, TypeError, KeyError):
            return cls()

    def save(self, home: Home, note: Callable[[str], None]) -> None:
        try:
            disk.replace_text(_path(home), json.dumps(asdict(self), indent=1))
        except OSError as error:  # A full disk is the failure that most needs telling.
            note(f"alerts: {explained(error)} Messages may be repeated until that is mended.")

    def queue(self, messages: Iterable[Message]) -> None:
        self.waiting = [*self.waiting, *messages][-MOST_WAITING:]

    def mark_of(self, url: str) -> str:
        """Tells a few URLs apart without storing them."""
        return hashlib.sha256(f"{self.salt}{url}".encode()).hexdigest()[:6]


def _path(home: Home) -> Path:
    return home.path / "log" / "alerts.json"
