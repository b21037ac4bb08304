"""What a source's loads say, taken together: each content of each input, and for how long it held."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from warehouse.ingest.raw.loads import Input, Load
from warehouse.ingest.raw.retraction import without_retracted

EARLIEST = datetime(2020, 1, 1, tzinfo=UTC)
"""No upstream existed yet, so a load dated before this came from a clock that was reset."""
INSTANT = timedelta(microseconds=1)


@dataclass
class Version:
    version_id: int
    load: Load
    input: Input
    last_seen_at: datetime
    ended_at: datetime | None = None
    """When a load that read the input completely found other content, or none."""
    previous: "Version | None" = field(default=None, repr=False, compare=False)
    """The same input's version before it, unless the input was gone in between."""
    history_id: int = 0
    """The first version that `previous` leads back to."""

    @property
    def holder(self) -> Load:
        """The load that has its documents and its rows' keys."""
        return self.load.holders.get(self.input.name, self.load)


@dataclass(frozen=True)
class History:
    """What one source is built from."""

    landed: Sequence[Load]
    """Retracted loads too, since later ones may refer to their files."""
    standing: Sequence[Load]
    public_only: bool = False
    omitted_inputs: frozenset[str] = frozenset()

    def first(self, count: int) -> "History":
        return replace(self, standing=self.standing[:count])

    @property
    def used(self) -> list[Load]:
        public = public_upstreams(self.landed)
        return [load for load in self.standing if load.upstream_id in public or not self.public_only]


def standing_loads(loads: Sequence[Load], retracted: Collection[str]) -> list[Load]:
    """The loads that a build goes by: none that is retracted, and with times that only rise."""
    standing = list(without_retracted(loads, retracted))
    for n in range(1, len(standing)):
        if standing[n].loaded_at < EARLIEST and standing[n].loaded_at <= standing[n - 1].loaded_at:
            standing[n] = replace(standing[n], corrected_at=standing[n - 1].loaded_at + INSTANT)
    for n in reversed(range(len(standing) - 1)):
        if standing[n].loaded_at >= standing[n + 1].loaded_at:
            standing[n] = replace(standing[n], corrected_at=standing[n + 1].loaded_at - INSTANT)
    return standing


def versions_of(loads: Sequence[Load]) -> list[Version]:
    versions: list[Version] = []
    # Several versions of an input hold at once after a partial read, which adds rows and withdraws none.
    holding: dict[tuple[str, str], list[Version]] = {}
    for load in loads:
        loaded_at = load.loaded_at
        for name in load.unchanged:
            holding[load.upstream_id, name][-1].last_seen_at = loaded_at
        for entry in load.inputs:
            if entry.state == "not_read":
                continue
            earlier = holding.get((load.upstream_id, entry.name), [])
            if entry.is_complete:
                for version in holding.pop((load.upstream_id, entry.name), []):
                    version.ended_at = loaded_at
            if entry.state == "changed":
                number = len(versions) + 1
                version = Version(number, load, entry, loaded_at, history_id=number)
                if earlier and earlier[-1].input.kind == entry.kind:
                    version.previous, version.history_id = earlier[-1], earlier[-1].history_id
                versions.append(version)
                holding.setdefault((load.upstream_id, entry.name), []).append(version)
    return versions


def table_file(version: Version, loads: Sequence[Load]) -> Path:
    """The verified file of a version that is a table. It may be in any load, a retracted one too."""
    load_id, _, name = str(version.input.table).partition("/")
    return next(load for load in reversed(loads) if load.load_id == load_id).verified(name)


def public_upstreams(loads: Sequence[Load]) -> set[str]:
    """Rights belong to a load: any other upstream's rows are private."""
    return {load.upstream_id for load in loads if load.is_configured or load.is_mirror}


def upstream_for(loads: Sequence[Load], address: str, is_configured: bool, is_mirror: bool = False) -> str | None:
    """The upstream that this address last stood for with the same rights. A configured one keeps its id if it moves."""
    public = public_upstreams(loads)
    newest: dict[str, Load] = {}
    for load in reversed(loads):
        newest.setdefault(load.upstream_id, load)
    is_public = is_configured or is_mirror
    same_address = [each for each, load in newest.items() if load.address == address and (each in public) == is_public]
    configured = [load.upstream_id for load in reversed(loads) if load.is_configured and is_configured]
    return next(iter(same_address + configured), None)
