"""What a source's loads say, taken together: each content of each input, and for how long it held."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from warehouse.raw.loads import Input, Load


@dataclass
class Version:
    version_id: int
    load: Load
    input: Input
    last_seen_at: datetime
    ended_at: datetime | None = None
    """When a load that read the input completely found other content, or none."""


def versions_of(loads: Sequence[Load]) -> list[Version]:
    versions: list[Version] = []
    # Several versions of an input hold at once after a partial read, which adds rows and withdraws none.
    holding: dict[tuple[str, str], list[Version]] = {}
    for load in loads:
        loaded_at = load.loaded_at
        for name in load.unchanged:
            holding[load.lane, name][-1].last_seen_at = loaded_at
        for entry in load.inputs:
            if entry.state == "not_read":
                continue
            if entry.is_complete:
                for earlier in holding.pop((load.lane, entry.name), []):
                    earlier.ended_at = loaded_at
            if entry.state == "changed":
                versions.append(Version(len(versions) + 1, load, entry, loaded_at))
                holding.setdefault((load.lane, entry.name), []).append(versions[-1])
    return versions


def lane_for(loads: Sequence[Load], address: str, is_configured: bool) -> str | None:
    """The lane that last read this address. A configured source keeps its lane when its address moves."""
    newest_first = list({load.lane: load for load in loads}.values())
    newest_first.sort(key=lambda load: load.load_id, reverse=True)
    same_address = [load.lane for load in newest_first if load.address == address]
    configured = [load.lane for load in reversed(loads) if load.is_configured and is_configured]
    return next(iter(same_address + configured), None)
