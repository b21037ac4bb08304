"""MLPerf Inference summaries: serving results, which never mix with kernel runs."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from warehouse.errors import BadInputError, naming
from warehouse.ingest.fetch.files import UpstreamFile
from warehouse.ingest.readers.text import Record, as_text, members, parse_json, parse_record
from warehouse.sources import made_up
from warehouse.sources.fields import fields_of, require_fields
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms

ROUNDS = ("v4.1", "v5.0", "v5.1", "v6.0")
# Each round's repository on GitHub, and the same as a mirror's folder.
ROUND_FILES = {
    name: [f"inference_results_{name}/{branch}summary_results.json" for branch in ("main/", "")] for name in ROUNDS
}
WEB_NAMES = [name for names in ROUND_FILES.values() for name in names]
RESULT_KEY = ("version", "ID", "Model", "Scenario")
REQUIRED = (*RESULT_KEY, "Category", "Suite", "Performance_Result", "Performance_Units")
OPTIONAL = (
    "Submitter", "Availability", "System", "Platform", "UsedModel", "Accuracy", "Nodes", "Processor", "Accelerator",
    "host_processors_per_node", "host_processor_core_count", "a#", "p#", "Total Accelerators", "Location", "Software",
    "operating_system", "Notes", "compliance", "errors", "inferred", "has_power", "weight_data_types", "Details",
    "Code", "Unique ID (e.g. for Audit)", "ColorKey", "Power_Result", "Power_Units",
)  # fmt: skip


def fetch(job: Fetch) -> None:
    missing: set[str] = set()
    for name, document in job.changed_files(_is_summary, WEB_NAMES, choose=_one_a_folder, on_missing=missing.add):
        with naming(name):
            rows = [parse_record(record) for record in split("", document.body)]
        require_fields(name, rows, REQUIRED)
        job.landing.note_fields("result", fields_of(rows), REQUIRED + OPTIONAL)
        keys = [as_text([row.get(field) for field in RESULT_KEY]) for row in rows]
        job.landing.add_documents(name, "summary", [document], keys)
    for name, files in ROUND_FILES.items():
        if missing.issuperset(files):
            job.landing.problems.append(f"Round {name} is missing: the address has no {' and no '.join(files)}.")


def _is_summary(path: PurePosixPath) -> bool:
    # A clone of a results repository holds thousands of other JSON files below its top.
    return path.suffix == ".json" and (len(path.parts) == 1 or path.name in ("summary_results.json", "summary.json"))


def _one_a_folder(files: list[UpstreamFile]) -> list[UpstreamFile]:
    """A summary.json repeats the summary_results.json beside it, in another shape."""
    paths = (PurePosixPath(file.name) for file in files)
    repeats = {str(path.with_name("summary.json")) for path in paths if path.name == "summary_results.json"}
    return [file for file in files if file.name not in repeats]


def split(kind: str, body: bytes) -> Iterator[Record]:
    summary = parse_json(body)
    if "MlperfModel" in fields_of(summary if isinstance(summary, list) else members(summary).values()):
        raise BadInputError("it is in the summary.json format of MLPerf v6.1, which is not supported.")
    if not isinstance(summary, list):
        raise BadInputError("it is not a summary_results.json, which holds an array of results.")
    return (Record(f"item {number}", as_text(row)) for number, row in enumerate(summary, 1))


def sample() -> Mapping[str, bytes]:
    rows = [
        {"version": "v6.0", "ID": f"made-up-{n}", "Model": "llama3.1-8b", "Scenario": "Offline", "Category": "closed",
         "Suite": "datacenter", "Submitter": author, "System": f"Made-up server {n}", "Software": "Made-up stack",
         "Availability": "available", "Accelerator": "Made-up accelerator", "a#": 8, "Nodes": 1,
         "Performance_Result": 1000.0 * n, "Performance_Units": "Tokens/s"}
        for n, author in enumerate(made_up.AUTHORS[:3], 1)
    ]  # fmt: skip
    return {"summary_results.json": made_up.encoded(rows)}


SOURCE = Source(
    name="mlperf",
    address="https://raw.githubusercontent.com/mlcommons/",
    cron="0 4 * * 1",
    terms=Terms(
        title="MLPerf™ Inference",
        url="https://mlcommons.org/benchmarks/inference-datacenter/",
        licence="Apache-2.0",
        licence_url="https://www.apache.org/licenses/LICENSE-2.0",
        attribution="MLPerf™ Inference results by MLCommons. MLPerf™ is a trademark of MLCommons.",
        rights="Show results unmodified, with their round, submitter and entry id. The licence of v4.1 and v5.0 is "
        "unconfirmed, and assumed to be that of the later rounds.",
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    split=split,
    kernelindex_name="mlperf-inference",
)
