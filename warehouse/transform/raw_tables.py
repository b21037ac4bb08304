"""What a source's staging starts from: its versions, and the records of its documents."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow.parquet as pq

from warehouse import limits
from warehouse.database import Connection
from warehouse.raw.history import Version, versions_of
from warehouse.raw.loads import DOCUMENTS, Load
from warehouse.sources.source import Source, reading
from warehouse.transform.session import append_rows, create_table

VERSION_COLUMNS = {
    "version_id": "integer",
    "load_id": "varchar",
    "lane": "varchar",
    "input": "varchar",
    "kind": "varchar",
    "is_complete": "boolean",
    "is_configured": "boolean",
    "loaded_at": "timestamptz",
    "last_seen_at": "timestamptz",
    "ended_at": "timestamptz",
}


def open_raw(connection: Connection, source: Source, loads: Sequence[Load]) -> list[Version]:
    versions = versions_of(loads)
    values = [
        (v.version_id, v.load.load_id, v.load.lane, v.input.name, v.input.kind, v.input.is_complete,
         v.load.is_configured, v.load.loaded_at, v.last_seen_at, v.ended_at)
        for v in versions
    ]  # fmt: skip
    create_table(connection, "versions", VERSION_COLUMNS, values)
    _load_records(connection, source, loads, versions)
    if source.open_tables:
        source.open_tables(connection, [version for version in versions if version.input.table])
    return versions


def _load_records(connection: Connection, source: Source, loads: Sequence[Load], versions: Sequence[Version]) -> None:
    """`raw_places` says where each record stood, and `raw_texts` holds each distinct record once."""
    place_columns = {"version_id": "integer", "position": "bigint", "place": "varchar", "text_id": "integer"}
    create_table(connection, "raw_places", place_columns, [])
    create_table(connection, "raw_texts", {"text_id": "integer", "text": "varchar"}, [])
    text_ids: dict[bytes, int] = {}
    places: list[tuple[Any, ...]] = []
    texts: list[tuple[int, str]] = []
    pending = 0

    def flush() -> None:
        for table, values in (("raw_places", places), ("raw_texts", texts)):
            append_rows(connection, table, values)
            values.clear()

    for version, part, body in _documents(loads, versions):
        with reading(version.input.name):
            for number, record in enumerate(source.split(version.input.kind, body), 1):
                key = hashlib.sha256(record.text.encode()).digest()
                if key not in text_ids:
                    text_ids[key] = len(text_ids)
                    texts.append((text_ids[key], record.text))
                    pending += len(record.text)
                places.append((version.version_id, (part << 32) + number, record.place, text_ids[key]))
                if pending > 32 * limits.MIB or len(places) > 200_000:
                    flush()
                    pending = 0
    flush()
    connection.execute(
        """
        create temp view raw_records as
        select version_id, input, kind, position, concat_ws(', ', input, nullif(place, '')) as locator,
            try_cast(text as json) as record
        from raw_places join raw_texts using (text_id) join versions using (version_id)
        """
    )


def _documents(loads: Sequence[Load], versions: Sequence[Version]) -> Iterator[tuple[Version, int, bytes]]:
    """Each version's documents. A body is stored once, in the first load that met it."""
    by_input = {(version.load.load_id, version.input.name): version for version in versions}
    paths = {load.load_id: load.folder / DOCUMENTS for load in loads if DOCUMENTS in load.files}
    uses = defaultdict(list)
    for load_id, path in paths.items():
        for row in pq.ParquetFile(path).read(["input", "part", "sha256"]).to_pylist():
            uses[row["sha256"]].append((by_input[load_id, row["input"]], row["part"]))
    for path in paths.values():
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(16, columns=["sha256", "body"]):
                for row in batch.to_pylist():
                    if row["body"] is not None:
                        yield from ((version, part, row["body"]) for version, part in uses.pop(row["sha256"], []))
