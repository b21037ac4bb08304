"""Cutting each version into records once, and keeping only those that are new. sql/records.sql has the tables."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from warehouse import limits
from warehouse.database import Connection, attach, column
from warehouse.models import SQL, read_models
from warehouse.raw.documents import DocumentReader
from warehouse.raw.history import Version, table_file
from warehouse.raw.loads import Load
from warehouse.readers.text import Record
from warehouse.sources.fields import reading
from warehouse.sources.source import Source
from warehouse.transform.fingerprints import index_fingerprint
from warehouse.transform.record_changes import Changes, Head, Seen, compare, first_record_id
from warehouse.transform.session import BuildContext, append_rows, create_table

INDEX = "records"
PENDING_ROWS = 100_000
PENDING_BYTES = 32 * limits.MIB


def index_key(source: str) -> str:
    return f"{source}-{index_fingerprint(source)}"


def updated_index(context: BuildContext, source: Source, loads: Sequence[Load], versions: Sequence[Version]) -> Path:
    """An index that starts with these versions. Only those that the cached one lacks are read from raw."""
    wanted = list(map(_identity, versions))
    cached, known = context.cache.find("records", index_key(source.name)), []
    with context.step(f"{source.name}/records"), context.connect() as connection:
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
        attach(connection, draft, INDEX)
        Indexer(connection, source, loads).add(versions[len(known) :])
        connection.execute(f"checkpoint {INDEX}; detach {INDEX}")
    return context.cache.keep("records", index_key(source.name), draft)


def _identity(version: Version) -> str:
    entry = version.input
    return f"{version.load.load_id} {version.chain_id} {entry.fingerprint} {entry.kind} {entry.name}"


class Indexer:
    """Adds versions to the database attached as INDEX. With `sample`, it takes only so many records of each."""

    def __init__(
        self, connection: Connection, source: Source, loads: Sequence[Load], sample: int | None = None
    ) -> None:
        self.connection, self.source, self.loads, self.sample = connection, source, loads, sample
        self.documents = DocumentReader(loads)
        self.changes, self.text_bytes = Changes(), 0
        self.texts: list[tuple[Any, ...]] = []
        self.finished_heads: list[tuple[Any, ...]] = []

    def add(self, versions: Sequence[Version]) -> None:
        self._create_tables()
        chains = list({version.chain_id for version in versions if version.previous})
        newest = {version.chain_id: version for version in versions}
        heads: dict[int, list[Head]] = {}
        self.connection.execute(
            f"create temp table old_heads as from {INDEX}.heads where chain_id in (select unnest(?))", [chains]
        )
        # Written anew, since a file does not give back the room of scattered deletions.
        self.connection.execute(
            f"create or replace table {INDEX}.heads as from {INDEX}.heads anti join old_heads using (chain_id)"
        )
        for chain_id, *head in self.connection.execute("from old_heads order by chain_id, position").fetchall():
            heads.setdefault(chain_id, []).append(Head(*head))
        for version in versions:
            before = heads.pop(version.chain_id, None)
            after = self._add_table(version, before) if version.input.table else self._add_documents(version, before)
            if version is newest[version.chain_id]:
                self.finished_heads += [(version.chain_id, *head) for head in after or []]
            elif after is not None:
                heads[version.chain_id] = after
            rows = len(self.texts) + len(self.changes.moves) + len(self.changes.endings) + len(self.finished_heads)
            if rows > PENDING_ROWS:
                self._flush()
        self._flush()
        append_rows(self.connection, f"{INDEX}.indexed_versions", [(v.version_id, _identity(v)) for v in versions])
        self.connection.execute("drop table old_heads")
        self._run_indexed_models(versions)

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
        for name, model in read_models(f"staging/{self.source.name}").items():
            if model.materialize == "indexed":
                self.connection.execute(f"create table if not exists {INDEX}.{name} as from (\n{model.sql}\n) limit 0")
                self.connection.execute(f"insert into {INDEX}.{name}\n{model.sql}")

    def _create_tables(self) -> None:
        tables = (SQL / "records.sql").read_text(encoding="utf-8")
        self.connection.execute(tables.replace("create table ", f"create table if not exists {INDEX}."))
        for kind, select in self.source.tables.items():
            self.connection.execute(
                f"create table if not exists {INDEX}.rows_{kind} as "
                f"select 0::bigint as record_id, * exclude (position) from ({select(self.connection, None)})"
            )

    def _add_documents(self, version: Version, before: list[Head] | None) -> list[Head]:
        held = {head.content_hash for head in before or []}
        rows: list[Seen] = []
        repeated: dict[int, str] = {}
        with reading(version.input.name):
            for position, (place, text, rank, _) in enumerate(islice(self._records(version), self.sample), 1):
                content_hash = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
                rows.append((content_hash, place, rank))
                if content_hash in held:
                    repeated[position] = text
                else:
                    self._keep_text(first_record_id(version.version_id) + position, version.input.kind, place, text)
        heads = compare(before or [], rows, version.version_id, self.changes)
        for head in heads:
            # One more copy of a row that the version before had too.
            if head.record_id > first_record_id(version.version_id) and head.position in repeated:
                self._keep_text(head.record_id, version.input.kind, head.place, repeated[head.position])
        return heads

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
        self.texts.append((record_id, kind, place, text))
        self.text_bytes += len(text)
        if self.text_bytes > PENDING_BYTES:
            self._flush()

    def _add_table(self, version: Version, before: list[Head] | None) -> list[Head] | None:
        """A first version is not even hashed until there is a second."""
        if version.previous is None:
            return None
        if before is None:
            before = compare([], self._table_rows(version.previous), version.previous.version_id, Changes())
        heads = compare(before, self._table_rows(version), version.version_id, self.changes)
        start = first_record_id(version.version_id)
        if added := [(head.position,) for head in heads if head.record_id > start]:
            self.connection.execute("create or replace temp table added (position bigint)")
            append_rows(self.connection, "added", added)
            self.connection.execute(
                f"insert into {INDEX}.rows_{version.input.kind} select {start} + position, * exclude (position) "
                f"from ({self._select(version)}) where position in (from added)"
            )
        return heads

    def _table_rows(self, version: Version) -> Iterator[Seen]:
        hashes = self.connection.execute(
            f"select (md5_number_lower(to_json(struct_pack(*columns(* exclude (position))))::varchar) >> 1)::bigint "
            f"from ({self._select(version)}) order by position"
        )
        return ((content_hash, None, None) for (content_hash,) in hashes.fetchall())

    def _select(self, version: Version) -> str:
        return self.source.tables[version.input.kind](self.connection, table_file(version, self.loads))

    def _flush(self) -> None:
        for table, rows in {"texts": self.texts, "heads": self.finished_heads, **vars(self.changes)}.items():
            append_rows(self.connection, f"{INDEX}.{table}", rows)
            rows.clear()
        self.text_bytes = 0
