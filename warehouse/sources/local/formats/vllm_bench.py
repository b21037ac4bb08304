"""What `vllm bench serve` writes with --save-result, or prints. SGLang's benchmark has much the same keys."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from warehouse.errors import BadInputError
from warehouse.ingest.readers.text import json_values
from warehouse.sources.local.case import Case, File, axis_name, entry, number, text
from warehouse.sources.local.serving import ServingRun, serving_cases

PRINTED = {
    "completed": "Successful requests",
    "failed": "Failed requests",
    "max_concurrency": "Max(?:imum)? request concurrency",
    "request_rate": r"(?:Traffic request rate|Request rate configured \(RPS\))",
    "total_input_tokens": "Total input tokens",
    "total_output_tokens": "Total generated tokens",
    "output_throughput": r"Output token throughput \(tok/s\)",
    "median_ttft_ms": r"Median TTFT \(ms\)",
    "median_tpot_ms": r"Median TPOT \(ms\)",
    "backend": "Backend",
}
TITLE = "Serving Benchmark Result"
SERVERS = {"vllm": "vllm", "sglang": "sglang", "trt": "trtllm", "tensorrt": "trtllm"}


def read(file: File) -> list[Case]:
    runs = []
    for place, result in results(file):
        with entry(place):
            run = run_of(place, result, "vllm_bench")
            stated = result.get("date")
            at = datetime.strptime(stated, "%Y%m%d-%H%M%S").isoformat() if stated else None
            runs.append(replace(run, at=at))
    if not file.options.server.get("library") and any(run.library for run in runs):
        file.notices.append("The client's backend is taken to name the server's library. --library names another.")
    return serving_cases(file, runs)


def results(file: File) -> Iterator[tuple[str, dict[str, Any]]]:
    if TITLE in file.text and not file.text.lstrip().startswith(("{", "[{")):
        for count, table in enumerate(file.text.split(TITLE)[1:], 1):
            found = {key: re.search(rf"{label}:[ \t]+(not set|\S+)", table) for key, label in PRINTED.items()}
            yield f"result {count}", {key: cell[1] for key, cell in found.items() if cell and cell[1] != "not set"}
        return
    for record in json_values("", file.text.encode()):
        try:
            yield record.place, json.loads(record.text)
        except ValueError:
            raise BadInputError(f"{record.place}: it is not valid JSON.") from None


def run_of(place: str, result: dict[str, Any], load_generator: str) -> ServingRun:
    """People add the GPU and the layout as further keys."""

    def said(*keys: str) -> Any:
        return next((result[key] for key in keys if result.get(key) not in (None, "")), None)

    completed, rate = number(result["completed"]), number(said("request_rate") or math.inf)
    sent = max(completed + number(said("failed") or 0), number(said("num_prompts") or 0), 1)
    concurrency = count(said("max_concurrency"))
    return ServingRun(
        place,
        load_generator,
        "median",
        tpot_ms=number(result["median_tpot_ms"]),
        ttft_ms=number(result["median_ttft_ms"]),
        output_tokens_per_s=number(result["output_throughput"]),
        model=name(said("model_id", "model")),
        gpu=name(said("gpu")),
        library=SERVERS.get(axis_name(str(said("backend"))).partition("_")[0]),
        version=name(said("version")),
        tp=count(said("tp", "tp_size", "tensor_parallel_size")),
        ep=count(said("ep", "ep_size")),
        # With neither limit, all requests are sent at once.
        concurrency=concurrency or (int(sent) if "request_rate" in result and math.isinf(rate) else None),
        request_rate=None if math.isinf(rate) else rate,
        input_tokens=number(result["total_input_tokens"]) / completed if completed else None,
        output_tokens=number(result["total_output_tokens"]) / completed if completed else None,
        failed_share=1 - completed / sent,
    )


def count(value: Any) -> int | None:
    return None if value is None else int(number(value))


def name(value: Any) -> str | None:
    return None if value is None else text(value)
