"""Adding versions of tables to the record index. DuckDB compares their rows, and Python sees none of them."""

import contextlib
from collections.abc import Sequence
from typing import Any

from warehouse.build.record_changes import INDEX, first_record_id
from warehouse.core.database import Connection
from warehouse.errors import BadInputError, naming
from warehouse.ingest.raw.documents import DocumentReader
from warehouse.ingest.raw.history import Version, table_file
from warehouse.ingest.raw.loads import Load
from warehouse.sources.source import Source
from warehouse.sources.table import Table

PARSED = "parsed_document"
SAMPLE_BYTES = 1 << 18


class TableIndexer:
    def __init__(
        self,
        connection: Connection,
        source: Source,
        loads: Sequence[Load],
        documents: DocumentReader,
        sample: int | None,
    ) -> None:
        self.connection, self.source, self.loads, self.documents = connection, source, loads, documents
        self.sample = sample

    def add(self, versions: Sequence[Version]) -> None:
        compared = None
        for version in sorted(versions, key=lambda version: version.history_id):
            if version.previous:
                if version.previous is not compared:
                    self._recall(version.previous)
                self._compare(version)
                compared = version
            elif not version.input.table:  # A Parquet file's first version is not even read until there is a second.
                self._store(version, self._select(version))
            self.connection.unregister(PARSED)

    def _select(self, version: Version) -> str:
        """Its rows, with `position` and `place`."""
        table = self.source.tables[version.input.kind]
        if version.input.table:
            rows = f"select *, null::varchar as place from ({table(self.connection, table_file(version, self.loads))})"
        else:
            assert isinstance(table, Table), "only a Table can be landed as a document"
            with naming(version.input.name):
                rows = table.select_parsed(self.connection, PARSED, self._parsed(table, version))
        return f"from ({rows}) where position <= {self.sample}" if self.sample else rows

    def _parsed(self, table: Table, version: Version) -> Any:
        body = b"".join(self.documents.bodies(version))
        if self.sample and len(body) > SAMPLE_BYTES:
            with contextlib.suppress(BadInputError):  # The rest of the file may be needed to read its start.
                return table.parsed(body[: body.rfind(b"\n", 0, SAMPLE_BYTES) + 1])
        return table.parsed(body)

    def _store(self, version: Version, rows: str) -> None:
        record_id = f"{first_record_id(version.version_id)} + position"
        self.connection.execute(
            f"""
            insert into {INDEX}.rows_{version.input.kind} select {record_id}, * exclude (position, place) from ({rows});
            insert into {INDEX}.places select {record_id}, place from ({rows}) where place is not null
            """
        )

    def _recall(self, version: Version) -> None:
        """Leaves the version's records in `held`, each where it then stood."""
        history = [version]
        while history[-1].previous:
            history.append(history[-1].previous)
        ours, first = f"record_id >> 32 in ({', '.join(str(each.version_id) for each in history)})", history[-1]
        parts = [f"select record_id, {_hash('record_id')} from {INDEX}.rows_{first.input.kind} where {ours}"]
        if first.input.table:
            record_id = f"{first_record_id(first.version_id)} + position"
            parts.append(f"select {record_id}, {_hash('position, place')} from ({self._select(first)})")
        self.connection.execute(
            f"""
            create or replace temp table held as
            select
                record_id, content_hash, coalesce(moved.position, record_id & 4294967295) as position,
                coalesce(moved.place, places.place) as place
            from ({" union all ".join(parts)})
            anti join {INDEX}.endings using (record_id)
            left join (
                select record_id, arg_max(position, version_id) as position, arg_max(place, version_id) as place
                from {INDEX}.moves where {ours} group by record_id
            ) as moved using (record_id)
            left join (from {INDEX}.places where {ours}) as places using (record_id)
            """
        )

    def _compare(self, version: Version) -> None:
        """Equal rows are paired in order. Leaves the new version's records in `held`."""
        rows, number = self._select(version), version.version_id
        copy = "row_number() over (partition by content_hash order by position) as copy"
        self.connection.execute(
            f"""
            create or replace temp table paired as
            select
                record_id, content_hash, new.position, new.place, old.position as old_position, old.place as old_place
            from (select *, {copy} from (select position, place, {_hash("position, place")} from ({rows}))) as new
            full join (select *, {copy} from held) as old using (content_hash, copy);

            insert into {INDEX}.endings select record_id, {number} from paired where position is null;
            insert into {INDEX}.moves select record_id, {number}, position, place from paired
            where record_id is not null and position is not null and (position <> old_position or place <> old_place);

            create or replace temp table held as
            select coalesce(record_id, {first_record_id(number)} + position) as record_id, content_hash, position, place
            from paired where position is not null
            """
        )
        self._store(version, f"from ({rows}) where position in (select position from paired where record_id is null)")


def _hash(other_columns: str) -> str:
    return f"md5_number_lower(to_json(struct_pack(*columns(* exclude ({other_columns}))))::varchar) as content_hash"
