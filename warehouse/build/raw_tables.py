"""Setting up what a source's staging starts from, as sql/README.md lists it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from warehouse.build.record_changes import INDEX, first_record_id
from warehouse.build.session import append_rows
from warehouse.core.database import Connection
from warehouse.core.sql_files import sql_path
from warehouse.ingest.raw.history import History, Version, public_upstreams, table_file
from warehouse.sources.source import Source


@dataclass(frozen=True)
class RawTables:
    connection: Connection
    source: Source
    history: History
    versions: Sequence[Version]
    sample: int | None

    def kinds_among(self, names: Collection[str]) -> list[str]:
        return [kind for kind in self.source.tables if f"raw_{kind}" in names]

    def show(self, kinds: Collection[str], only: Collection[int] | None = None) -> None:
        """Let raw_texts and these raw_<kind> hold some versions, or all. Only the files of those are opened."""
        shown = "select version_id from versions" if only is None else ", ".join(map(str, [0, *only]))
        self.connection.execute(
            "create or replace temp view raw_texts as select record_id, (record_id >> 32)::integer as version_id, "
            f"kind, text from {INDEX}.texts {'' if only is None else f'where record_id >> 32 in ({shown})'}"
        )
        for kind in kinds:
            parts = [
                "select record_id, (record_id >> 32)::integer as version_id, * exclude (record_id) "
                f"from {INDEX}.rows_{kind} where record_id >> 32 in ({shown})"
            ]
            parts += [
                self._read_in_place(version)
                for version in self.versions
                if version.input.kind == kind and version.input.table and version.previous is None
                if only is None or version.version_id in only
            ]
            self.connection.execute(f"create or replace temp view raw_{kind} as {' union all '.join(parts)}")

    def _read_in_place(self, version: Version) -> str:
        rows = self.source.tables[version.input.kind](self.connection, table_file(version, self.history.landed))
        return (
            f"select {first_record_id(version.version_id)} + position, {version.version_id}, * exclude (position) "
            f"from ({rows}) {f'where position <= {self.sample}' if self.sample else ''}"
        )


def open_raw(
    connection: Connection, source: Source, history: History, versions: Sequence[Version], sample: int | None = None
) -> RawTables:
    """The record index is attached already. It may hold other versions than these, which are then not seen."""
    connection.execute(sql_path("raw", "versions.sql").read_text(encoding="utf-8"))
    public = public_upstreams(history.landed)
    append_rows(connection, "versions", [_version_row(version, public) for version in versions])
    raw = RawTables(connection, source, history, versions, sample)
    raw.show(())
    connection.execute(sql_path("raw", "views.sql").read_text(encoding="utf-8"))
    return raw


def _version_row(version: Version, public: Collection[str]) -> tuple[object, ...]:
    load, entry = version.load, version.input
    ids = version.version_id, version.previous.version_id if version.previous else None, version.history_id
    content = entry.name, entry.kind, entry.rows, entry.is_complete
    times = load.loaded_at, version.last_seen_at, version.ended_at
    is_private = load.upstream_id not in public
    return *ids, load.load_id, load.upstream_id, *content, load.is_configured, is_private, *times, entry.note
