"""When a job last ran, by the journal."""

from datetime import UTC, datetime

from warehouse import journal
from warehouse.home import Home
from warehouse.ingest.raw.loads import is_ahead
from warehouse.journal import Outcome


def last_check(home: Home, name: str) -> Outcome | None:
    """A one-off --from says nothing about the configured upstream, nor does a time from a wrong clock."""
    entries = (entry for entry in reversed(journal.outcomes(home, name)) if entry.is_configured)
    return next((entry for entry in entries if not is_ahead(entry.started_at, datetime.now(UTC))), None)
