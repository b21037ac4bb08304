"""What SGLang's bench_serving writes or prints. Its `server_info` has all the server's arguments, even an API key."""

from dataclasses import replace
from typing import Any

from warehouse.ingest.readers.text import members
from warehouse.sources.local.case import Case, File, entry
from warehouse.sources.local.formats.vllm_bench import count, name, results, run_of
from warehouse.sources.local.serving import ServingRun, serving_cases

DTYPES = {"fp8": "fp8", "w8a8_fp8": "fp8", "modelopt_fp8": "fp8", "modelopt_fp4": "nvfp4", "mxfp4": "mxfp4"}


def read(file: File) -> list[Case]:
    runs = []
    for place, result in results(file):
        with entry(place):
            run, server = run_of(place, result, "sglang_bench"), members(result.get("server_info"))
            runs.append(_with_server(run, server) if "tp_size" in server else run)
    return serving_cases(file, runs)


def _with_server(run: ServingRun, server: dict[str, Any]) -> ServingRun:
    """Without data-parallel attention, dp_size counts whole copies of the server."""
    groups, stages = (count(server.get(key)) or 1 for key in ("dp_size", "pp_size"))
    shares_gpus = server.get("enable_dp_attention") is True
    return replace(
        run,
        model=name(server.get("model_path")) or run.model,
        library="sglang",
        version=name(server.get("version")),
        dtype=DTYPES.get(str(server.get("quantization"))),
        tp=count(server["tp_size"]),
        ep=count(server.get("ep_size")) or 1,
        dp=groups if shares_gpus else 1,
        workers=stages * (1 if shares_gpus else groups),
        speculation=(name(server.get("speculative_algorithm")) or "none").lower(),
    )
