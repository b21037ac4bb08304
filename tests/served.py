"""Made-up serving runs, as InferenceX, NVIDIA and people's own benchmarks write them."""

import json

from tests.sweeps import AIC_ROOT, sheet

SILICON = f"{AIC_ROOT.removesuffix('data')}silicon_sample.csv"
VARYING = ("metrics", "date", "run_url", "image")


def run(users, tpot_ms, ttft_ms=300, *, tp=8, ep=1, output=50, date="2026-03-01", **others):
    """One of InferenceX's. As there, a node's GPUs are counted as tp × ep."""
    layout = {"tp": tp, "ep": ep, "dp_attention": False, "num_workers": 0}
    metrics = {"median_tpot": tpot_ms / 1e3, "mean_tpot": tpot_ms / 990, "median_ttft": ttft_ms / 1e3}
    return {
        "hardware": "h200", "framework": "sglang", "model": "dsr1", "precision": "fp8", "spec_method": "none",
        "disagg": False, "is_multinode": False, "num_prefill_gpu": tp * ep, "num_decode_gpu": tp * ep,
        **{f"{phase}_{name}": value for phase in ("prefill", "decode") for name, value in layout.items()},
        "isl": 8192, "osl": 1024, "conc": users, "date": date, "run_url": f"https://example.com/runs/{date}",
        "image": "lmsysorg/sglang:v0.5.9-cu130",
        "metrics": metrics | {"median_itl": tpot_ms / 200, "output_tput_per_gpu": output, "tput_per_gpu": 9 * output},
    } | others  # fmt: skip


def disaggregated(users, tpot_ms, prefill_gpus, decode_gpus, **others):
    counts = {"num_prefill_gpu": prefill_gpus, "num_decode_gpu": decode_gpus, "decode_num_workers": 1}
    return run(users, tpot_ms, tp=decode_gpus, disagg=True, is_multinode=True, **counts | others)


def reply(runs, path, query):
    """Each model's key is its display name too."""
    if path == "/openapi.json":
        parameter = {"name": "model", "schema": {"enum": sorted({row["model"] for row in runs}) or ["dsr1"]}}
        return {"paths": {"/api/v1/benchmarks": {"get": {"parameters": [parameter]}}}}
    if path == "/v1/availability":
        return [{name: row[name] for name in ("model", "isl", "osl", "date")} for row in runs]
    own = sorted((row for row in runs if row["model"] == query["model"]), key=lambda row: row["date"])
    if path == "/v1/benchmarks":
        return list({json.dumps(row | dict.fromkeys(VARYING)): row for row in own}.values())
    return [
        {name: value for name, value in row.items() if name != "image"}
        | {"metrics": {name: value for name, value in row["metrics"].items() if not name.startswith("mean")}}
        for row in own
        if (str(row["isl"]), str(row["osl"])) == (query["isl"], query["osl"])
    ]


def silicon(*rows):
    """NVIDIA's file, by its path."""
    sizes = ("tp_size", "attention_dp_size", "moe_tp_size", "moe_ep_size", "num_workers")
    return {
        SILICON: sheet(
            *rows, backend="sglang", backend_version="0.5.9", model_path="deepseek-ai/DeepSeek-V3", system="h200_sxm",
            precision="fp8", mode="agg", isl=8192, osl=1024, batch_size=4, tp_size=8, attention_dp_size=1,
            moe_tp_size=8, moe_ep_size=1, silicon_ttft_ms=400, silicon_tpot_ms=10, silicon_data_source="lab",
            **{f"{phase}_{name}": 0 for phase in ("prefill", "decode") for name in sizes},
        )
    }  # fmt: skip


def bench(tpot_ms=16.0, **others):
    """What `vllm bench serve --save-result` writes."""
    return {
        "date": "20260101-120000", "backend": "vllm", "model_id": "made-up/Made-Up-8B", "num_prompts": 160,
        "request_rate": "inf", "max_concurrency": 16, "completed": 160, "total_input_tokens": 160 * 1024,
        "total_output_tokens": 160 * 1024, "output_throughput": 900.0, "mean_ttft_ms": 260.0, "median_ttft_ms": 240.0,
        "mean_tpot_ms": 17.0, "median_tpot_ms": tpot_ms, "median_itl_ms": 40.0, "generated_texts": ["a private reply"],
    } | others  # fmt: skip
