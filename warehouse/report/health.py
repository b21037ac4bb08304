"""What a report may say of how the sources and the build last fared. A message can quote a private load or a path."""

import re
from dataclasses import replace
from datetime import datetime

from warehouse import journal
from warehouse.home import Home
from warehouse.ingest.raw.history import public_upstreams
from warehouse.ingest.raw.loads import landed_sources, readable_loads
from warehouse.snapshots.audience import LOCAL_PATH, Audience
from warehouse.status import Status, statuses


def health(home: Home, now: datetime, audience: Audience) -> dict[str, Status]:
    """By source, and for the build if it failed."""
    found = {status.source: status for status in statuses(home, now) if status.state != "never"}
    if audience is Audience.OWNER:
        return found
    silent, places = set(found) if audience is Audience.ANYONE else set[str](), {str(home.path)}
    for source in landed_sources(home):
        loads, damage = readable_loads(home, source)
        public = public_upstreams(loads)
        places |= {load.address for load in loads if "://" not in load.address}
        if damage or any(load.upstream_id not in public for load in loads):
            silent |= {source, journal.BUILD}
        if loads and not public:
            found.pop(source, None)

    def told(status: Status) -> tuple[str, ...]:
        if status.source in silent:
            return () if status.ok else ("See `kwh status`.",)
        return tuple(_without_paths(problem, places) for problem in status.problems)

    return {name: replace(status, problems=told(status)) for name, status in found.items()}


def _without_paths(text: str, places: set[str]) -> str:
    """The known ones go first, since they may have spaces."""
    for place in sorted(filter(None, places), key=len, reverse=True):
        text = text.replace(place, "/somewhere")
    return re.sub(LOCAL_PATH, r"\1a local path", text)
