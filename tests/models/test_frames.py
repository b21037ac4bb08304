"""The commands as Python functions."""

import polars as pl
import pytest

import warehouse
from warehouse.sources.local import DEMO_PROJECT


def test_each_function_gives_the_rows_of_its_command(demo):
    home, shape = demo.path, {"gpu": "h100", "dtype": "bf16", "m": 100, "n": 4096, "k": 4096}
    flags = ("--gpu", "h100", "--dtype", "bf16", "m=100", "n=4096", "k=4096")
    config, trace = home / "config.json", home / "trace.json"
    pairs = [
        (warehouse.find("gemm", **shape, home=home), ("find", "gemm", *flags), "timing_key"),
        (warehouse.estimate("gemm", **shape, home=home), ("estimate", "gemm", *flags), "high_ns"),
        (warehouse.model(config, "h100", batch=8, home=home), ("model", config, "--gpu=h100", "--batch=8"), "tpot_ms"),
        (warehouse.profile(trace, home=home), ("profile", trace), "expected_ns"),
        (warehouse.leaderboard("matmul_v2", limit=2, home=home), ("leaderboard", "matmul_v2", "--limit=2"), "author"),
        (warehouse.leaderboard(home=home), ("leaderboard",), "board"),
        (
            warehouse.regressions(DEMO_PROJECT, all=True, home=home),
            ("regressions", "--project", DEMO_PROJECT, "--all"),
            "verdict",
        ),
    ]
    for frame, command, key in pairs:
        printed = demo.run(*command, "-f", "json").json
        assert set(frame.columns) >= set(printed[0]) and frame[key].to_list() == [row[key] for row in printed], command


def test_axes_may_be_lists_ranges_or_a_frame(demo):
    found = warehouse.find("gemm", "n>=65536", gpu="h100", m=[1, 256], k=2048, home=demo.path)
    assert set(found["axes"].struct.field("m")) == {1, 256}
    assert warehouse.find("gemm", limit=50, home=demo.path).height > 10
    shapes = pl.DataFrame({"m": [64, 0], "n": 4096, "k": 4096})
    estimated = warehouse.estimate("gemm", shapes=shapes, gpu="h100", dtype="bf16", library="vllm", home=demo.path)
    assert estimated["basis"].to_list() == ["measured", None]
    with pytest.raises(warehouse.WarehouseError, match="needs n, k"):
        warehouse.estimate("gemm", m=1, home=demo.path)
