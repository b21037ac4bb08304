"""KernelIndex's catalog export, which holds history that the upstreams have dropped."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urljoin

from warehouse.errors import BadInputError, naming
from warehouse.ingest.fetch.files import UpstreamFile, local_file
from warehouse.ingest.fetch.http import Document, is_url
from warehouse.ingest.fetch.listing import list_files
from warehouse.ingest.readers.text import Record, json_values, members, parse_record
from warehouse.sources import kernelbot, made_up, mlperf
from warehouse.sources.fields import content_hash
from warehouse.sources.job import Fetch
from warehouse.sources.source import Precedence, Source, Terms

CATALOG = "catalog"  # One input whatever the export is called, since its file name changes with every export.
POINTER = "latest.json"
POINTER_BYTES = 1 << 16
TABLES = """sources projects operations operation_aliases workloads implementations benchmark_runs measurements
    record_events artifacts model_revisions serving_stack_revisions serving_configurations serving_workloads
    serving_runs serving_measurements""".split()  # noqa: SIM905


def fetch(job: Fetch) -> None:
    files = list_files(job.http, job.address, _is_export)
    # Every export is a whole catalog, and their names start with the date.
    file = max(files, key=lambda file: (PurePosixPath(file.name).name == POINTER, file.name))
    document = file.read(job.http, job.landing.etag(CATALOG))
    if document and (pointer := _pointer_in(document)):
        document = _follow(job, file, pointer)
    if document is None:
        job.landing.keep(CATALOG)
    elif not job.landing.keep_if_same(CATALOG, hashlib.sha256(document.body).hexdigest()):
        _land(job, document)


def _is_export(path: PurePosixPath) -> bool:
    return path.name == POINTER or path.name.endswith((".jsonl.zst", ".jsonl"))


def _pointer_in(document: Document) -> dict[str, Any] | None:
    if len(document.body) > POINTER_BYTES:
        return None
    try:
        first = next(map(parse_record, json_values("", document.body)), {})
    except BadInputError:
        return None
    return first if first.keys() & {"url", "file", "sha256"} else None


def _follow(job: Fetch, origin: UpstreamFile, pointer: Mapping[str, Any]) -> Document | None:
    expected = pointer.get("sha256")
    if not isinstance(expected, str):
        raise BadInputError(f'{origin.name} has no "sha256", so the export that it names cannot be verified.')
    known = job.landing.previous.get(CATALOG)
    if known and known.fingerprint == expected.lower():
        return None
    name, url = PurePosixPath(str(pointer.get("file"))).name, str(pointer.get("url") or pointer.get("file"))
    if not origin.is_remote and (beside := Path(origin.address).parent / name).is_file():
        export = local_file(beside)
    elif is_url(address := urljoin(origin.address, url)):
        export = UpstreamFile(name, address)
    else:
        raise BadInputError(f"{origin.name} names neither an http(s) URL nor a file beside it.")
    document = export.read(job.http)
    if document is None or hashlib.sha256(document.body).hexdigest() != expected.lower():
        raise BadInputError(f"{export.name} does not match the SHA-256 checksum in {origin.name}.")
    return replace(document, etag=None)


def _land(job: Fetch, document: Document) -> None:
    keys, tables = [], set()
    with naming(document.address):
        for line in map(parse_record, split("", document.body)):
            table, row = str(line.get("table")), members(line.get("row"))
            keys.append(f"{table}/{row.get('id') or row.get('alias')}")
            if row and "table" in line:
                tables.add(table)
        if not tables:
            raise BadInputError("it has no {table, row} line, so it is not a catalog export.")
    job.landing.note_fields("table", tables, TABLES)
    job.landing.add_documents(CATALOG, "catalog", [document], keys)


def split(kind: str, body: bytes) -> Iterator[Record]:
    from warehouse.ingest.readers.compressed import json_lines

    return json_lines(kind, body)


def sample() -> Mapping[str, bytes]:
    """One run that no other source of the demo has."""

    def digest(value: Any) -> str:
        return f"sha256:{content_hash(value)}"

    def manifest(kind: str, **spec: Any) -> dict[str, Any]:
        return {"apiVersion": "kernelindex.dev/v1alpha1", "kind": kind, "spec": spec}

    correctness = {"comparator": "made_up"}
    operation = manifest("OperationSpec", family="made-up", axes={}, inputs=[], outputs=[])
    workload = manifest("WorkloadCase", axes={"n": 1}, correctness=correctness, operationSpecDigest=digest(operation))
    implementation = manifest("ImplementationRevision", operation={"specDigest": digest(operation)})
    protocol = manifest("BenchmarkProtocol", harness={"name": "made up"})
    environment = manifest("ExecutionEnvironment", hardware={"product": "NVIDIA B200"}, software={})
    setting = {"workload": digest(workload), "protocol": digest(protocol), "environment": digest(environment)}
    run = manifest(
        "BenchmarkRun", status="passed", observedAt="2026-01-01T00:00:00.000Z",
        timing={"latencyNs": {"mean": 4200}, "primaryStatistic": "mean"},
        sourceNative={"source": "flashinfer-bench", "benchmark": "made_up_archived"},
        implementationDigest=digest(implementation), **{f"{part}Digest": value for part, value in setting.items()},
    )  # fmt: skip
    cohort = {"v": 1, "operation": digest(operation), "correctness": digest({"correctness": correctness}), **setting}
    rows = {
        "operations": {"name": "made_up_archived", "semanticDigest": digest(operation), "manifest": operation},
        "workloads": {"workloadDigest": digest(workload), "manifest": workload},
        "implementations": {"title": "made_up", "implementationDigest": digest(implementation),
                            "manifest": implementation},
        "benchmark_runs": {
            "runDigest": digest(run), "comparisonKey": digest({**cohort, "metric": "latency:mean:ns"}),
            "manifest": {"run": run, "protocol": protocol, "environment": environment},
        },
    }  # fmt: skip
    lines = [made_up.encoded({"table": table, "row": {"id": "made-up", **row}}) for table, row in rows.items()]
    return {"catalog-made-up.jsonl": b"\n".join(lines)}


SOURCE = Source(
    name="kernelindex",
    address="https://raw.githubusercontent.com/SamMausberg/KernelIndex/main/registry/exports/latest.json",
    cron="10 4 * * 1",
    terms=Terms(
        title="KernelIndex catalog export",
        url="https://github.com/SamMausberg/KernelIndex",
        licence="Apache-2.0",
        licence_url="https://www.apache.org/licenses/LICENSE-2.0",
        attribution="KernelIndex (SamMausberg/KernelIndex)",
        rights="Each row keeps the terms of the source that measured it.",
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    split=split,
    uses=(kernelbot.SOURCE, mlperf.SOURCE),
    precedence=Precedence.INDEX,
)
