"""Cutting each version into records once, and keeping only those that are new. See sql/raw/record_index.sql."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from warehouse.build.fingerprints import index_fingerprint
from warehouse.build.record_changes import INDEX, Changes, LatestRecord, Seen, compare, first_record_id
from warehouse.build.session import DRAFT, BuildContext, append_rows, create_table
from warehouse.build.source_sql import own_models
from warehouse.build.table_index import TableIndexer
from warehouse.core import limits
from warehouse.core.database import Connection, attach, column
from warehouse.core.sql_files import sql_path
from warehouse.errors import naming
from warehouse.ingest.raw.documents import DocumentReader
from warehouse.ingest.raw.history import Version
from warehouse.ingest.raw.loads import Load
from warehouse.ingest.readers.text import Record
from warehouse.sources.source import Source

PENDING_ROWS = 100_000
PENDING_BYTES = 32 * limits.MIB


def index_key(source: Source) -> str:
    return f"{source.name}-{index_fingerprint(source)}"


def updated_index(context: BuildContext, source: Source, loads: Sequence[Load], versions: Sequence[Version]) -> Path:
    """An index that starts with these versions. Only those that the cached one lacks are read from raw."""
    wanted = list(map(_identity, versions))
    cached, known = context.cache.find("records", index_key(source)), []
    runs_sql = bool(source.tables) or any(model.materialize == "indexed" for model in own_models(source).values())
    with context.step(f"{source.name}/records"), context.connect(source if runs_sql else None) as connection:
        if cached:
            attach(connection, cached, "cached", "read_only")
            known = column(connection, "select identity from cached.indexed_versions order by version_id")
            if known[: len(wanted)] == wanted:
                return cached
        draft = context.draft(f"{source.name}-records")
        if cached and wanted[: len(known)] == known:
            shutil.copyfile(cached, draft)
        else:
            known = []
        attach(connection, draft, INDEX, DRAFT)
        Indexer(connection, source, loads).add(versions[len(known) :])
        connection.execute(f"checkpoint {INDEX}; detach {INDEX}")
    return context.cache.keep("records", index_key(source), draft)


def _identity(version: Version) -> str:
    entry = version.input
    return f"{version.load.load_id} {version.history_id} {entry.fingerprint} {entry.kind} {entry.name}"


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


class Indexer:
    """Adds versions to the database attached as INDEX. With `sample`, it takes only so many records of each."""

    def __init__(
        self, connection: Connection, source: Source, loads: Sequence[Load], sample: int | None = None
    ) -> None:
        self.connection, self.source, self.loads, self.sample = connection, source, loads, sample
        self.documents = DocumentReader(loads)
        self.changes, self.text_bytes = Changes(), 0
        self.texts: list[tuple[Any, ...]] = []
        self.places: list[tuple[Any, ...]] = []
        self.finished: list[tuple[Any, ...]] = []

    def add(self, versions: Sequence[Version]) -> None:
        self._create_tables()
        tables = [version for version in versions if version.input.kind in self.source.tables]
        TableIndexer(self.connection, self.source, self.loads, self.documents, self.sample).add(tables)
        self._add_cut([version for version in versions if version.input.kind not in self.source.tables])
        append_rows(self.connection, f"{INDEX}.indexed_versions", [(v.version_id, _identity(v)) for v in versions])
        self._run_indexed_models(versions)

    def _add_cut(self, versions: Sequence[Version]) -> None:
        """The documents that the source's `split` cuts into records."""
        histories = list({version.history_id for version in versions if version.previous})
        newest = {version.history_id: version for version in versions}
        latest: dict[int, list[LatestRecord]] = {}
        self.connection.execute(
            f"create temp table old_latest as from {INDEX}.latest_records where history_id in (select unnest(?))",
            [histories],
        )
        # Written anew, since a file does not give back the room of scattered deletions.
        self.connection.execute(
            f"create or replace table {INDEX}.latest_records as "
            f"from {INDEX}.latest_records anti join old_latest using (history_id)"
        )
        for history_id, *kept in self.connection.execute("from old_latest order by history_id, position").fetchall():
            latest.setdefault(history_id, []).append(LatestRecord(*kept))
        for version in versions:
            after = self._add_document(version, latest.pop(version.history_id, []))
            if version is newest[version.history_id]:
                self.finished += [(version.history_id, *kept) for kept in after]
            else:
                latest[version.history_id] = after
            rows = len(self.texts) + len(self.changes.moves) + len(self.changes.endings) + len(self.finished)
            if rows > PENDING_ROWS:
                self._flush()
        self._flush()
        self.connection.execute("drop table old_latest")

    def _run_indexed_models(self, versions: Sequence[Version]) -> None:
        """Such a model makes a row from one record alone, so it is run on each record once."""
        inputs = [(version.version_id, version.input.name) for version in versions]
        create_table(self.connection, "new_versions", {"version_id": "integer", "input": "varchar"}, inputs)
        self.connection.execute(
            f"""
            create temp view new_records as
            select record_id, input, kind, try_cast(text as json) as record
            from {INDEX}.texts join new_versions on version_id = record_id >> 32
            where record_id > {first_record_id(versions[0].version_id if versions else 0)}
            """
        )
        for name, model in own_models(self.source).items():
            if model.materialize == "indexed":
                self.connection.execute(f"create table if not exists {INDEX}.{name} as from (\n{model.sql}\n) limit 0")
                self.connection.execute(f"insert into {INDEX}.{name}\n{model.sql}")

    def _create_tables(self) -> None:
        tables = sql_path("raw", "record_index.sql").read_text(encoding="utf-8")
        self.connection.execute(tables.replace("create table ", f"create table if not exists {INDEX}."))
        for kind, select in self.source.tables.items():
            self.connection.execute(
                f"create table if not exists {INDEX}.rows_{kind} as "
                f"select 0::bigint as record_id, * exclude (position) from ({select(self.connection, None)})"
            )

    def _add_document(self, version: Version, before: list[LatestRecord]) -> list[LatestRecord]:
        """Returns what the next version is to be compared with."""
        if version.previous is None:
            return self._add_first(version)
        if not before and version.previous.previous is None and version.previous.input.rows:
            seen = [
                (_hash(text), place, rank)
                for place, text, rank, _ in islice(self._records(version.previous), self.sample)
            ]
            before = compare([], seen, version.previous.version_id, Changes())
        held = {kept.content_hash for kept in before}
        rows: list[Seen] = []
        repeated: dict[int, str] = {}
        with naming(version.input.name):
            for position, (place, text, rank, _) in enumerate(islice(self._records(version), self.sample), 1):
                content_hash = _hash(text)
                rows.append((content_hash, place, rank))
                if content_hash in held:
                    repeated[position] = text
                else:
                    self._keep_text(first_record_id(version.version_id) + position, version.input.kind, place, text)
        latest = compare(before, rows, version.version_id, self.changes)
        for kept in latest:
            # One more copy of a row that the version before had too.
            if kept.record_id > first_record_id(version.version_id) and kept.position in repeated:
                self._keep_text(kept.record_id, version.input.kind, kept.place, repeated[kept.position])
        return latest

    def _add_first(self, version: Version) -> list[LatestRecord]:
        """Most documents never get a second version, so only those with ranks are hashed now."""
        with naming(version.input.name):
            records = list(islice(self._records(version), self.sample))
        for record_id, (place, text, _, _) in enumerate(records, first_record_id(version.version_id) + 1):
            self._keep_text(record_id, version.input.kind, place, text)
        if all(record.rank is None for record in records):
            return []
        seen = [(_hash(text), place, rank) for place, text, rank, _ in records]
        return compare([], seen, version.version_id, self.changes)

    def _records(self, version: Version) -> Iterator[Record]:
        paged: dict[object, Record] = {}
        for page, body in enumerate(self.documents.bodies(version), 1):
            for record in self.source.split(version.input.kind, body):
                if record.paging_key is None:
                    yield record
                else:
                    paged.pop(record.paging_key, None)
                    paged[record.paging_key or object()] = record._replace(place=f"page {page}, {record.place}")
        yield from paged.values()

    def _keep_text(self, record_id: int, kind: str, place: str | None, text: str) -> None:
        self.texts.append((record_id, kind, text))
        self.places.append((record_id, place))
        self.text_bytes += len(text)
        if self.text_bytes > PENDING_BYTES:
            self._flush()

    def _flush(self) -> None:
        for table, rows in {
            "texts": self.texts,
            "places": self.places,
            "latest_records": self.finished,
            **vars(self.changes),
        }.items():
            append_rows(self.connection, f"{INDEX}.{table}", rows)
            rows.clear()
        self.text_bytes = 0
