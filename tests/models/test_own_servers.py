"""What serving benchmarks write, through `kwh add` and the gate."""

import json
import math
from dataclasses import asdict

import pyarrow.parquet as pq
import pytest

from tests.kwh import Kwh
from tests.served import bench, run
from warehouse.errors import WarehouseError
from warehouse.sources.local.case import Options
from warehouse.sources.local.files import cases_of
from warehouse.sources.local.serving import runs_in

SERVER_INFO = {
    "model_path": "/home/someone/hub/models--Qwen--Qwen3-32B/snapshots/01ab", "tp_size": 2, "ep_size": 1, "dp_size": 2,
    "enable_dp_attention": False, "version": "0.5.14", "speculative_algorithm": "EAGLE", "api_key": "made-up-secret",
}  # fmt: skip
SGLANG = bench(
    backend="sglang",
    request_rate=math.inf,
    random_input_len=1024,
    total_input_tokens=160 * 135,
    server_info=SERVER_INFO,
)
PRINTED = """Namespace(api_key='made-up-secret')
============ Serving Benchmark Result ============
Successful requests:                     160
Maximum request concurrency:             16
Total input tokens:                      163840
Total generated tokens:                  163840
Output token throughput (tok/s):         900.00
Median TTFT (ms):                        240.00
Median TPOT (ms):                        16.00
Median ITL (ms):                         40.00
"""
AIPERF = """Metric,avg,min,max,p50
Time to First Token (s),0.08,0.03,0.16,0.07
Inter Token Latency (ms),10.00,7.00,13.00,9.90

Metric,Value
Output Token Throughput (tokens/sec),"1,750.00"
"""
SAID = {"model": "Qwen/Qwen3-32B", "tp": 1, "batch": 16}


def read(content, format=None, **server):
    body = (content if isinstance(content, str) else json.dumps(content)).encode()
    cases, options = cases_of("file", body, Options(format=format, server=server))
    return options.format, list(map(asdict, runs_in(cases)))


@pytest.mark.parametrize(
    ("content", "server", "format", "expected"),
    [
        (bench(), {"tp": 4}, "vllm-bench", {"tpot_ms": 16, "ttft_ms": 240, "concurrency": 16, "input_tokens": 1024}),
        (bench(tp="2", gpu="H200"), {}, "vllm-bench", {"tp": 2, "gpu": "H200", "library": "vllm"}),
        (
            bench(max_concurrency=None, request_rate=2),
            {"tp": 1},
            "vllm-bench",
            {"concurrency": None, "request_rate": 2},
        ),
        (PRINTED, SAID, "vllm-bench", {"tpot_ms": 16, "output_tokens_per_s": 900, "output_tokens": 1024}),
        (SGLANG, {}, "sglang-bench", {"model": "Qwen/Qwen3-32B", "input_tokens": 135, "workers": 2, "dp": 1}),
        ("p50,avg,Metric\n9,10,Inter Token Latency (ms)\n", SAID, "aiperf", {"tpot_ms": 10}),
        (AIPERF, SAID, "aiperf", {"tpot_ms": 10, "ttft_ms": 80, "output_tokens_per_s": 1750, "statistic": "mean"}),
    ],
)
def test_each_tools_file_gives_its_run(content, server, format, expected):
    told, (found,) = read(content, **server)
    assert (told, {name: found[name] for name in expected}) == (format, expected)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (bench(), {}, "the number of GPUs. Give --tp"),
        (AIPERF, {}, "Give --model, --tp and --batch"),
        (bench(), {"tp": 0}, "--tp takes a number"),
        (bench(median_tpot_ms=-1), {"tp": 1}, "negative"),
        (SGLANG, {"format": "csv"}, "in the format sglang-bench"),
        ("operation,value,unit\ngemm,1,ms", {"tp": 1}, "do not apply"),
    ],
)
def test_what_is_lacking_or_wrong_is_named(content, options, cause):
    with pytest.raises(WarehouseError, match=cause):
        read(content, **options)


def test_runs_are_private_keep_no_secret_and_are_gated_on_three_measures(kwh, upstream, tmp_path):
    def add(commit, day, **changes):
        (file := tmp_path / "run.jsonl").write_text(json.dumps(SGLANG | changes))
        flags = "--project", "chat", "--gpu", "h200", "--commit", commit, "--at", f"2026-01-0{day}"
        assert kwh.run("add", file, *flags).code == 0

    add("aaaaaaa", 1)
    add("bbbbbbb", 2, median_tpot_ms=24.0, median_ttft_ms=480.0, output_throughput=600.0)
    query = "select gpus, speculation, output_tokens_per_s_per_gpu, is_private from serving_results order by 3 desc"
    assert kwh.tuples(query) == [(4, "eagle", 225, True), (4, "eagle", 150, True)]
    done = kwh.run("regressions", "--project", "chat", "-f", "json")
    assert done.code == 3
    assert {row["operation"]: row["verdict"] for row in done.json} == dict.fromkeys(
        ("tpot", "ttft", "output_throughput"), "slower"
    )

    raw = str([pq.read_table(file).to_pylist() for file in kwh.home.raw.rglob("*.parquet")])
    assert "Qwen3-32B" in raw and not any(word in raw for word in ("made-up-secret", "someone", "private reply"))
    upstream.served = [run(4, 11.0)]
    assert kwh.refresh("inferencex").run("export", tmp_path / "out").code == 0
    assert Kwh(tmp_path / "out").column("select source from serving_results") == ["inferencex"]
