"""FlashInfer-Bench: definitions, solutions and traces, as JSON files at any depth."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from warehouse.errors import BadInputError, naming
from warehouse.ingest.fetch.files import UpstreamFile
from warehouse.ingest.readers.text import (
    Record,
    compact_text,
    cut_lines,
    elements,
    json_values,
    members,
    parse_record,
    plain_lines,
)
from warehouse.sources import made_up
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms

TRACE_FIELDS = ("definition", "solution", "workload", "evaluation")
LINES = "lines"
"""The kind of a file that the ingest found to be plain JSON Lines, so that a build need not parse it to cut it."""


def fetch(job: Fetch) -> None:
    unread: set[str] = set()

    def listed(files: list[UpstreamFile]) -> list[UpstreamFile]:
        unread.update(file.name for file in files)
        return files

    has_records = False
    for name, document in job.changed_files(_is_record_file, choose=listed):
        unread.discard(name)
        with naming(name):
            plain = plain_lines(document.body)
            rows = plain or [parse_record(record) for record in json_values("", document.body)]
            if rows and not any(rows) and (name in job.landing.previous or name.lower().endswith(".jsonl")):
                raise BadInputError("none of it is valid JSON.")
        has_records = has_records or any(map(_is_record, rows))
        job.landing.note_fields("trace", set().union(*(row for row in rows if "evaluation" in row)), TRACE_FIELDS)
        job.landing.add_documents(name, LINES if plain else "records", [document], [_identity(row) for row in rows])
        for row in (row for row in rows if "sources" in row):
            for file in map(members, elements(row.get("sources"))):
                if isinstance(file.get("content"), str):
                    job.landing.code.add(file["content"].encode())
    # A file that was not read again is unchanged since a load that passed this test.
    if not (job.landing.is_configured or has_records or unread):
        raise BadInputError("Nothing in it is a definition, solution, workload or trace. Is it the right file?")


def split(kind: str, body: bytes) -> Iterator[Record]:
    return cut_lines(body) if kind == LINES else json_values(kind, body)


def _is_record(row: Mapping[str, Any]) -> bool:
    """Whether staging would take it for a definition, solution, workload or trace, sound or not."""
    marks = ({"workload"}, {"sources", "definition"}, {"axes", "name"})
    return bool(row.get("evaluation") or row.get("solution")) or any(mark <= row.keys() for mark in marks)


def _is_record_file(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") and "blob" not in path.parts[:-1]


def _identity(row: Mapping[str, Any]) -> str:
    workload, evaluation = members(row.get("workload")), members(row.get("evaluation"))
    names = [row.get(field) for field in ("name", "definition", "solution")]
    return compact_text([*names, workload.get("uuid") or workload.get("axes"), evaluation.get("timestamp")])


def sample() -> Mapping[str, bytes]:
    name = "made_up_gemm_n4096_k4096"
    definition = {
        "name": name, "op_type": "gemm", "description": "Made up for the demo.",
        "axes": {"M": {"type": "var"}, "N": {"type": "const", "value": 4096}, "K": {"type": "const", "value": 4096}},
        "inputs": {"A": {"shape": ["M", "K"], "dtype": "float16"}, "B": {"shape": ["N", "K"], "dtype": "float16"}},
        "outputs": {"C": {"shape": ["M", "N"], "dtype": "float16"}},
    }  # fmt: skip
    files, traces = {"definitions/gemm.json": made_up.encoded(definition)}, []
    for attempt in made_up.contest(name, datetime(2026, 3, 1), 4):
        solution = f"made_up_gemm_{attempt.number}"
        source = {"path": "main.py", "content": f"# Made up for the demo: {solution}\nimport triton\n"}
        files[f"solutions/{solution}.json"] = made_up.encoded({
            "name": solution, "definition": name, "author": attempt.author, "sources": [source],
            "spec": {"language": "triton", "entry_point": "main.py::run"},
        })  # fmt: skip
        for m in (1024, 4096):
            timing = {"status": "PASSED", "performance": {"latency_ms": m * 2.5e-5 * attempt.slowness}}
            outcome = timing if attempt.number else {"status": "COMPILE_ERROR", "log": "Made up for the demo."}
            evaluation = {**outcome, "environment": {"hardware": "NVIDIA B200"}, "timestamp": attempt.time}
            trace = {"definition": name, "solution": solution, "workload": {"axes": {"M": m}}, "evaluation": evaluation}
            traces.append(made_up.encoded(trace))
    return {**files, "traces/gemm.jsonl": b"\n".join(traces)}


SOURCE = Source(
    name="flashinfer",
    address="hf://datasets/flashinfer-ai/flashinfer-trace",
    cron="40 3 * * *",
    terms=Terms(
        title="FlashInfer-Bench",
        url="https://huggingface.co/datasets/flashinfer-ai/flashinfer-trace",
        licence="Apache-2.0",
        licence_url="https://www.apache.org/licenses/LICENSE-2.0",
        attribution="FlashInfer-Bench (flashinfer-ai/flashinfer-trace)",
        rights="May be redistributed with the licence notice. Many solutions were written by language models.",
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    split=split,
    kernelindex_name="flashinfer-bench",
)
