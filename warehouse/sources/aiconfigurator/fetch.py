"""Landing each changed table, with a note of what staging cannot see in one row: its date, and a hash of its times."""

import hashlib
import json
import re
from datetime import date
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yaml

from warehouse.errors import BadInputError, first_line
from warehouse.ingest.fetch.http import Document
from warehouse.ingest.readers.text import members
from warehouse.sources.aiconfigurator.tables import TABLES, TIMES, kind_for
from warehouse.sources.checkout import Checkout, Repositories
from warehouse.sources.fields import reading
from warehouse.sources.job import Fetch

SUFFIX, META = "_perf.parquet", "collection_meta.yaml"
NAMES = rf"(?:\w+{re.escape(SUFFIX)}|{re.escape(META)})"
# The last root is that of NVIDIA's wheels, which carry the same tables.
ROOTS = r"(?:aic-core/src/aiconfigurator_core|python/[^/]+/src/[^/]+|\w+_core)"
REPOSITORIES = Repositories(
    branches=[("ai-dynamo/aiconfigurator", "main"), ("ai-dynamo/aisimulate", "main")],
    path=rf"{ROOTS}/systems/data/(.+/{NAMES})",
    moved=NAMES,
    unread={r"\w+_perf\.txt": "it is in the old text format, and only Parquet tables are read. Use a newer checkout."},
)
FEWEST_TIMES = 5
"""Tables with fewer distinct times may be equal by chance."""


def fetch(job: Fetch) -> None:
    checkout = Checkout(job, REPOSITORIES)

    @cache
    def described(folder: PurePosixPath) -> dict[str, Any]:
        file = checkout.files.get(str(folder / META))
        try:
            return dict(members(yaml.safe_load(checkout.read(file).body))) if file else {}
        except (yaml.YAMLError, ValueError):
            job.landing.problems.append(f"{folder / META} is not YAML, so its tables have no date.")
            return {}

    def land(name: str, document: Document) -> None:
        path, copy = PurePosixPath(name), job.landing.home.scratch / "table.parquet"
        kind = kind_for(path.name.removesuffix(SUFFIX))
        with reading(name):
            table = _checked(document.body, kind)
        note = _summary(table) | _collection(described(path.parent), path.stem)
        copy.unlink(missing_ok=True)  # Not overwritten, since the load holds a link to the last one.
        copy.write_bytes(document.body)
        fingerprint = hashlib.sha256(document.body).hexdigest()
        job.landing.add_table(name, kind, fingerprint, document.etag, copy, None, table.num_rows, json.dumps(note))

    tables = {name: file for name, file in checkout.files.items() if name.endswith(SUFFIX)}
    checkout.land_changed(tables, land)
    checkout.keep_deleted(tables)


def _checked(body: bytes, kind: str) -> Any:
    try:
        schema = pq.read_schema(pa.BufferReader(body))
        texts = [
            field.name for field in schema if pa.types.is_string(field.type) or pa.types.is_large_string(field.type)
        ]
        table = pq.ParquetFile(pa.BufferReader(body), read_dictionary=texts).read(use_threads=False)
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise BadInputError(f"it is not a whole Parquet file ({first_line(error)}).") from None
    names, declared = table.column_names, TABLES[kind]
    if missing := [name for name in declared.columns if name not in names]:
        raise BadInputError(f'its header is unknown: it has no column "{missing[0]}".')
    if len({name.lower() for name in names}) < len(names) or not set(TIMES) & set(names):
        raise BadInputError(f"its header is unknown: it repeats a name, or has none of {', '.join(TIMES)}.")
    declared.refuse_unknown(names)
    if timed := [name for name in names if name not in declared.declared and re.search("_[mun]s$", name)]:
        raise BadInputError(f'its header is unknown: nothing says what "{timed[0]}" is the time of.')
    return table


def _summary(table: Any) -> dict[str, Any]:
    said = [name for name in ("device", "framework", "version") if name in table.column_names and table.num_rows]
    summary: dict[str, Any] = {name: str(table[name][0].as_py()) for name in said}
    times = table[next(name for name in TIMES if name in table.column_names)]
    if pa.types.is_floating(times.type) and pc.count_distinct(times[:1000]).as_py() >= FEWEST_TIMES:
        ordered = times.drop_null().to_numpy().astype("<f8")
        ordered.sort()
        summary["times"] = hashlib.sha256(ordered.tobytes()).hexdigest()[:32]
    return summary


def _collection(meta: dict[str, Any], table: str) -> dict[str, Any]:
    """A table that was collected on several days has no date, since its rows do not say on which."""
    entry = members(members(meta.get("tables")).get(table))
    parts = entry["collections"] if isinstance(entry.get("collections"), list) else [entry]
    days = {str(day) if isinstance(day := members(part).get("collected_at"), str | date) else None for part in parts}
    return {"collected_at": days.pop() if len(days) == 1 else None, "is_legacy": meta.get("provenance") == "legacy"}
