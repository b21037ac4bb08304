"""Landing each changed table, with a note of what staging cannot see in one row: its date, and a hash of its times."""

import hashlib
import json
import re
from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.core import limits
from warehouse.errors import BadInputError, first_line, naming
from warehouse.ingest.fetch.files import UpstreamFile
from warehouse.ingest.fetch.http import Document
from warehouse.ingest.raw.loads import Input
from warehouse.ingest.readers.text import members, parse_json
from warehouse.sources.aiconfigurator.gpus import NOT_ASKED, chosen_systems, system_of
from warehouse.sources.aiconfigurator.listing import CONFIGS, MEASURED, META, SUFFIX, Origin, listed_files, origin_of
from warehouse.sources.aiconfigurator.tables import DEPLOYMENTS, TABLES, TIMES, kind_for
from warehouse.sources.checkout import Checkout
from warehouse.sources.job import Fetch
from warehouse.sources.table_landing import land_document

FEWEST_TIMES = 5
"""Tables with fewer distinct times may be equal by chance."""


def fetch(job: Fetch, licence: str) -> None:
    job.landing.part_of = _part_of
    with listed_files(job, licence) as files:
        checkout, tables = Checkout(job, files), _tables_to_read(job, files)
        changed = [
            name
            for name, file in tables.items()
            if file.is_remote and origin_of(file) == Origin.DATASET and checkout.is_changed(name, file)
        ]
        metas = {str(PurePosixPath(name).with_name(META)) for name in changed} & files.keys()
        checkout.download([files[name] for name in [*changed, *sorted(metas)]])
        _land(checkout, tables)
        _land_extras(checkout)


def _tables_to_read(job: Fetch, files: Mapping[str, UpstreamFile]) -> dict[str, UpstreamFile]:
    """Every other table, listed or landed, keeps its rows."""
    landing, listed = job.landing, {name: file for name, file in files.items() if name.endswith(SUFFIX)}
    if not listed:
        raise BadInputError(f"{landing.address} holds no table.")
    names = sorted(listed.keys() | {name for name in landing.previous if name.endswith(SUFFIX)})
    systems, tables = chosen_systems(job.gpus, set(map(system_of, names))), {}
    for name in names:
        is_old = name in listed and origin_of(listed[name]) == Origin.AICONFIGURATOR
        landed_from = _origin(landing.previous.get(name))
        if system_of(name) not in systems:
            landing.skip(name, NOT_ASKED)
        # When the successor prunes a table, the old repository's earlier measurement must not take its place.
        elif name not in listed or (is_old and landed_from == Origin.DATASET):
            landing.keep_absent(name)
        elif is_old and landed_from == Origin.AISIMULATE:
            landing.skip(name, "AISimulate's table of this name is newer.")
        else:
            tables[name] = listed[name]
    return tables


def _land_extras(checkout: Checkout) -> None:
    """The models' configs and the measured deployments. The Hub dataset has none, so what is not listed stays."""

    def is_extra(name: str) -> bool:
        return name.startswith(CONFIGS) or name.endswith(MEASURED)

    landing, listed = checkout.job.landing, {name: file for name, file in checkout.files.items() if is_extra(name)}
    for name in filter(is_extra, landing.previous.keys() - listed.keys()):
        landing.skip(name, "The address does not list it.")

    def land(name: str, document: Document) -> None:
        if name.endswith(MEASURED):
            land_document(landing, name, document, DEPLOYMENTS)
            return
        with naming(name):
            parse_json(document.body)
        landing.add_documents(name, "model_config", [document], [name])

    try:
        checkout.land_changed(listed, land)
    except BadInputError as error:  # The tables do not depend on them.
        landing.problems.append(f"Not read: {error}")


def _origin(entry: Input | None) -> str | None:
    return members(json.loads(entry.note)).get("origin") if entry and entry.state == "changed" and entry.note else None


def _part_of(entry: Input) -> str:
    """The old repository may have every GPU for ever, which would hide that the dataset has lost one."""
    if entry.name.startswith(CONFIGS):
        return "the models' configs"
    if entry.name.endswith(MEASURED):
        return "the measured deployments"
    place = " in the dataset" if _origin(entry) == Origin.DATASET else ""
    return f"the tables of {system_of(entry.name)}{place}"


def _land(checkout: Checkout, tables: Mapping[str, UpstreamFile]) -> None:
    import yaml

    job = checkout.job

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
        with naming(name):
            table = _checked(document.body, kind)
        note = _summary(table) | _collection(described(path.parent), path.stem)
        note["origin"] = origin_of(tables[name])
        copy.unlink(missing_ok=True)  # Not overwritten, since the load holds a link to the last one.
        copy.write_bytes(document.body)
        fingerprint = hashlib.sha256(document.body).hexdigest()
        job.landing.add_table(name, kind, fingerprint, document.etag, copy, None, table.num_rows, json.dumps(note))

    checkout.land_changed(tables, land)


def _checked(body: bytes, kind: str) -> Any:
    try:
        schema = pq.read_schema(pa.BufferReader(body))
        texts = [
            field.name for field in schema if pa.types.is_string(field.type) or pa.types.is_large_string(field.type)
        ]
        file = pq.ParquetFile(pa.BufferReader(body), read_dictionary=texts)
        if _unpacked_bytes(file.metadata) > limits.DECOMPRESSED_BYTES:
            raise BadInputError(f"unpacked, it is larger than the limit of {limits.in_mib(limits.DECOMPRESSED_BYTES)}.")
        table = file.read(use_threads=False)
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


def _unpacked_bytes(metadata: Any) -> int:
    """Repeated values take almost no room in the file, and eight bytes each in memory."""
    stored = sum(metadata.row_group(number).total_byte_size for number in range(metadata.num_row_groups))
    return int(max(stored, 8 * metadata.num_rows * metadata.num_columns))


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
