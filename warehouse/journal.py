"""How recent ingests and builds ended. No model reads this: it is for `kwh status` and the schedules."""

import contextlib
import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from warehouse.core import disk
from warehouse.home import Home

KEPT_ENTRIES = 200
BUILD, SNAPSHOT = "build", "snapshot"


@dataclass(frozen=True)
class Outcome:
    """How one ingest of a source, one build or one scheduled snapshot ended."""

    source: str
    state: Literal["landed", "unchanged", "skipped", "held", "failed", "built", "exported"]
    started_at: datetime
    message: str
    address: str | None = None
    load_id: str | None = None
    inputs_changed: int = 0
    rows_landed: int = 0
    problems: list[str] = field(default_factory=list)
    is_configured: bool = True
    failed_sources: dict[str, str] = field(default_factory=dict)
    """For a build, why each source that failed in it did."""
    retry: Literal["soon", "later"] | None = None
    """For a failure whose cause may pass by itself: an outage, or a rate limit that lasts longer."""

    @property
    def ok(self) -> bool:
        return self.state not in ("held", "failed")


def record(home: Home, outcome: Outcome) -> Outcome:
    with contextlib.suppress(OSError):  # On a full disk the outcome must still reach the caller.
        home.create()
        entries = [*outcomes(home, outcome.source), outcome][-KEPT_ENTRIES:]
        lines = (json.dumps(asdict(entry), default=datetime.isoformat) + "\n" for entry in entries)
        disk.replace_text(_path(home, outcome.source), "".join(lines))
    return outcome


def outcomes(home: Home, source: str) -> list[Outcome]:
    """Oldest first. The log is disposable, so a line that cannot be read is passed over."""
    path, found = _path(home, source), []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        try:
            entry = json.loads(line)
            found.append(Outcome(**{**entry, "started_at": datetime.fromisoformat(entry["started_at"])}))
        except (ValueError, TypeError, KeyError):
            continue
    return found


def _path(home: Home, source: str) -> Path:
    return home.path / "log" / f"{source}.jsonl"
