"""Setting up what a source's staging starts from, as sql/raw.sql describes it."""

from collections.abc import Sequence

from warehouse.database import Connection
from warehouse.models import SQL
from warehouse.raw.history import History, Version, public_lanes, table_file
from warehouse.sources.source import Source
from warehouse.transform.record_changes import first_record_id
from warehouse.transform.record_index import INDEX
from warehouse.transform.session import append_rows


def open_raw(
    connection: Connection, source: Source, history: History, versions: Sequence[Version], sample: int | None = None
) -> None:
    """The record index is attached already. It may hold other versions than these, which are then not seen."""
    connection.execute((SQL / "raw.sql").read_text(encoding="utf-8"))
    public = public_lanes(history.landed)
    values = [
        (v.version_id, v.previous and v.previous.version_id, v.chain_id, v.load.load_id, v.load.lane, v.input.name,
         v.input.kind, v.input.rows, v.input.is_complete, v.load.is_configured, v.load.lane not in public,
         v.load.loaded_at, v.last_seen_at, v.ended_at)
        for v in versions
    ]  # fmt: skip
    append_rows(connection, "versions", values)
    for kind, select in source.tables.items():
        parts = [
            "select record_id, (record_id >> 32)::integer as version_id, * exclude (record_id) "
            f"from {INDEX}.rows_{kind} where record_id >> 32 in (select version_id from versions)"
        ]
        for version in versions:
            if version.input.kind == kind and version.previous is None:
                rows = select(connection, table_file(version, history.landed))
                parts.append(
                    f"select {first_record_id(version.version_id)} + position, {version.version_id}, "
                    f"* exclude (position) from ({rows}) {f'where position <= {sample}' if sample else ''}"
                )
        connection.execute(f"create temp view raw_{kind} as {' union all '.join(parts)}")
