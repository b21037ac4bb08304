"""InferenceX: open models, served on NVIDIA's and AMD's GPUs under one client, with their history."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any
from urllib.parse import urlencode

from warehouse.core import limits
from warehouse.errors import BadInputError, naming
from warehouse.ingest.fetch.http import Document, is_url
from warehouse.ingest.readers.text import Record, as_text, elements, members, parse_json
from warehouse.sources import made_up
from warehouse.sources.fields import content_hash, fields_of, require_fields
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms

LATEST, HISTORY = "/v1/benchmarks", "/v1/benchmarks/history"
CONFIGURATION = (
    *("hardware", "framework", "model", "precision", "spec_method", "disagg", "is_multinode", "isl", "osl", "conc"),
    *map("_".join, product(("prefill", "decode"), ("tp", "ep", "dp_attention", "num_workers"))),
    *("num_prefill_gpu", "num_decode_gpu"),
)
OTHER_FIELDS = ("metrics", "date", "run_url", "image", "workers", "id", "benchmark_type", "offload_mode")


def fetch(job: Fetch) -> None:
    if not is_url(job.address):
        raise BadInputError("The address must be the API's base URL, starting with http:// or https://.")
    models, available = _models(job), _lengths(_rows(job, "/v1/availability")[1])
    for model in job.progress.track("inferencex: models", models):
        reply, latest = _rows(job, LATEST, model=model)
        # Rows leave this reply whenever they are superseded, so only their number is guarded.
        _land(job, f"latest/{model}", "latest", reply, latest, None)
        lengths = available | _lengths(latest)
        if len(models) * len(lengths) > limits.PAGES:
            raise BadInputError(f"its models and lengths would take more than the limit of {limits.PAGES:,} requests.")
        for isl, osl in sorted(lengths):
            reply, history = _rows(job, HISTORY, model=model, isl=isl, osl=osl)
            keys = [as_text([members(row).get(name) for name in (*CONFIGURATION, "date")]) for row in history]
            _land(job, f"history/{model}/{isl}x{osl}", "history", reply, history, keys)


def _models(job: Fetch) -> list[str]:
    """Their display names, which only the API's contract lists."""
    reply = job.http.api(job.address, "/openapi.json")
    with naming(reply.address):
        call = members(members(members(parse_json(reply.body)).get("paths")).get(f"/api{LATEST}")).get("get")
        for parameter in map(members, elements(members(call).get("parameters"))):
            if parameter.get("name") == "model" and (names := elements(members(parameter.get("schema")).get("enum"))):
                return list(dict.fromkeys(map(str, names)))
        raise BadInputError(f'it lists no models for the parameter "model" of /api{LATEST}.')


def _rows(job: Fetch, path: str, **query: str | int) -> tuple[Document, list[Any]]:
    reply = job.http.api(job.address, path, urlencode(query))
    with naming(reply.address):
        if not isinstance(rows := parse_json(reply.body), list):
            raise BadInputError("it is no JSON array.")
    return reply, rows


def _lengths(rows: list[Any]) -> set[tuple[int, int]]:
    """Agentic runs have none."""
    pairs = ((row.get("isl"), row.get("osl")) for row in map(members, rows))
    return {(isl, osl) for isl, osl in pairs if isinstance(isl, int) and isinstance(osl, int)}


def _land(job: Fetch, name: str, kind: str, reply: Document, rows: list[Any], keys: list[str] | None) -> None:
    if rows or name in job.landing.previous:
        require_fields(reply.address, rows, [*CONFIGURATION, "metrics", "date"])
        job.landing.note_fields("run", fields_of(rows), [*CONFIGURATION, *OTHER_FIELDS])
        fingerprint = content_hash(sorted(map(as_text, rows)))
        job.landing.add_documents(name, kind, [reply], keys, rows=len(rows), fingerprint=fingerprint)


def split(kind: str, body: bytes) -> Iterator[Record]:
    return (Record(f"item {number}", as_text(row)) for number, row in enumerate(elements(parse_json(body)), 1))


def sample() -> Mapping[str, bytes]:
    """The demo's model on two GPUs, which got faster between two dates."""
    name, history = made_up.MODEL, []
    for (hardware, framework, step), (date, slowness), users in product(
        (("h100", "vllm", 0.0075), ("mi300x", "sglang", 0.007)), (("2026-01-15", 1.2), ("2026-03-15", 1)), (4, 16, 64)
    ):
        tpot, ttft = slowness * step * (1 + users / 80), slowness * (0.04 + users / 1000)
        metrics = {"median_tpot": tpot, "median_ttft": ttft, "output_tput_per_gpu": users / (tpot + ttft / 922)}
        layout = {field: False if field.endswith("attention") else 1 for field in CONFIGURATION}
        server = {"hardware": hardware, "framework": framework, "model": name, "precision": "bf16"}
        load = {"spec_method": "none", "disagg": False, "is_multinode": False, "isl": 1024, "osl": 1024, "conc": users}
        history.append(layout | server | load | {"metrics": metrics, "date": date})
    contract = {f"/api{LATEST}": {"get": {"parameters": [{"name": "model", "schema": {"enum": ["Made-Up-8B"]}}]}}}
    return {
        "/openapi.json": made_up.encoded({"paths": contract}),
        "/v1/availability": made_up.encoded([{"model": name, "isl": 1024, "osl": 1024}]),
        f"{LATEST}?model=Made-Up-8B": made_up.encoded([row for row in history if row["date"] == "2026-03-15"]),
        f"{HISTORY}?model=Made-Up-8B&isl=1024&osl=1024": made_up.encoded(history),
    }


SOURCE = Source(
    name="inferencex",
    address="https://inferencex.semianalysis.com/api",
    cron="10 5 * * 0",
    terms=Terms(
        title="InferenceX",
        url="https://inferencex.semianalysis.com",
        licence="Apache-2.0",
        licence_url="https://www.apache.org/licenses/LICENSE-2.0",
        attribution="InferenceX, Copyright SemiAnalysis LLC",
        rights="Its data is declared Apache-2.0, with attribution required. Its API is documented for the public, "
        "although its robots.txt disallows /api/ to crawlers.",
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    split=split,
    is_api=True,
    at_most_daily=True,
)
