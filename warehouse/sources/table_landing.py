"""Landing files as tables. A CSV keeps its bytes, and a Parquet file stays one."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.core.progress import SILENT, Progress
from warehouse.errors import BadInputError, naming
from warehouse.ingest.fetch.files import UpstreamFile, local_file
from warehouse.ingest.fetch.http import Document, Http
from warehouse.ingest.fetch.parquet import content_id, open_parquet
from warehouse.ingest.raw.landing import Landing
from warehouse.ingest.readers import PLACE, PROBLEM
from warehouse.sources.table import Table

VALIDATED_ROWS = 65_536
Tables = Mapping[str, Table]


def land_document(landing: Landing, name: str, document: Document, tables: Tables) -> None:
    """As the first kind whose columns the file has."""
    if PurePosixPath(name).suffix.lower() == ".parquet":
        path = landing.home.scratch / "fetched.parquet"
        path.write_bytes(document.body)
        fingerprint = hashlib.sha256(document.body).hexdigest()
        if not landing.keep_if_same(name, fingerprint):
            _land_parquet(landing, local_file(path, name), Http(0, 0, 0), SILENT, tables, fingerprint, document.etag)
        path.unlink()
        return
    errors = {}
    for kind, table in tables.items():
        try:
            with naming(name):
                rows = table.parsed(document.body)
        except BadInputError as error:
            errors[kind] = str(error)
            continue
        _note_fields(landing, kind, table, rows.column_names)
        landing.add_documents(name, kind, [document], _keys(table, rows), rows=rows.num_rows)
        return
    nearest = min(errors, key=lambda kind: ("has no column" in errors[kind], errors[kind].count(",")))
    if len(tables) > 1 and "has no column" in errors[nearest]:
        kinds = ", ".join(tables)
        raise BadInputError(f"{errors[nearest]} Its header fits no known kind ({kinds}), and {nearest} is the nearest.")
    raise BadInputError(errors[nearest])


def land_parquet(landing: Landing, file: UpstreamFile, http: Http, progress: Progress, tables: Tables) -> None:
    """A file whose size is known. Only the columns that are not skipped are fetched."""
    known = landing.previous.get(file.name)
    fingerprint = known.fingerprint if known and known.etag == file.etag else content_id(file)
    if not landing.keep_if_same(file.name, fingerprint):
        _land_parquet(landing, file, http, progress, tables, fingerprint, file.etag)


def _land_parquet(
    landing: Landing,
    file: UpstreamFile,
    http: Http,
    progress: Progress,
    tables: Tables,
    fingerprint: str,
    etag: str | None,
) -> None:
    copy = landing.home.scratch / "table.parquet"
    copy.unlink(missing_ok=True)  # Not overwritten, since a load holds a link to the last one.
    with open_parquet(file, http, landing.home.scratch, progress) as reader:
        kind = kind_of(file.name, reader.schema.names, tables)
        table = tables[kind]
        kept = [name for name in reader.schema.names if name not in table.skipped]
        if file.is_remote or kept != reader.schema.names:
            reader.copy_columns(kept, copy)
        else:
            for batch in reader.batches(kept, VALIDATED_ROWS):
                batch.validate(full=True)
            copy.write_bytes(Path(file.address).read_bytes())
        rows = reader.metadata.num_rows
    _note_fields(landing, kind, table, kept)
    keys = _keys(table, pq.ParquetFile(copy).read([name for name in table.key if name in kept]))
    landing.add_table(file.name, kind, fingerprint, etag, copy, keys, rows=rows)


def kind_of(name: str, columns: Collection[str], tables: Tables) -> str:
    lacking = {kind: [each for each in table.columns if each not in columns] for kind, table in tables.items()}
    kind = min(lacking, key=lambda kind: len(lacking[kind]))
    if lacking[kind]:
        raise BadInputError(f'{name} has no column "{lacking[kind][0]}".')
    return kind


def _note_fields(landing: Landing, kind: str, table: Table, found: Collection[str]) -> None:
    if not table.keeps_rest:
        landing.note_fields(kind, found, [*table.declared, PLACE, PROBLEM])


def _keys(table: Table, rows: Any) -> Any:
    """Each row's key as a JSON array of texts, or None if the table has no key."""
    parts = []
    for name in table.key:
        texts = rows[name].cast(pa.string()) if name in rows.column_names else pa.nulls(rows.num_rows, pa.string())
        escaped = pc.replace_substring(pc.replace_substring(texts, "\\", "\\\\"), '"', '\\"')
        parts.append(pc.binary_join_element_wise('"', escaped, '"', "").fill_null("null"))
    return pc.binary_join_element_wise("[", pc.binary_join_element_wise(*parts, ", "), "]", "") if parts else None
