"""The commands as Python functions."""

import polars as pl
import pytest

import warehouse
from warehouse.sources.local import DEMO_PROJECT


def test_axes_may_be_lists_ranges_or_a_frame(demo):
    found = warehouse.find("gemm", "n>=65536", gpu="h100", m=[1, 256], k=2048, home=demo.path)
    assert set(found["axes"].struct.field("m")) == {1, 256}
    assert warehouse.find("gemm", limit=50, home=demo.path).height > 10
    shapes = pl.DataFrame({"m": [64, 0], "n": 4096, "k": 4096})
    estimated = warehouse.estimate("gemm", shapes=shapes, gpu="h100", dtype="bf16", library="vllm", home=demo.path)
    assert estimated["basis"].to_list() == ["measured", None]
    with pytest.raises(warehouse.WarehouseError, match="needs n, k"):
        warehouse.estimate("gemm", m=1, home=demo.path)


def test_an_empty_frame_has_its_columns(demo):
    unchanged = warehouse.regressions(DEMO_PROJECT, min_change=1000, home=demo.path)
    assert unchanged.filter(pl.col("verdict") == "slower", pl.col("change") > 0).select("series").height == 0


def test_a_run_may_be_ranked_from_a_frame(demo):
    mine = pl.DataFrame({"operation": "gemm", "m": 1024, "n": 4096, "k": 4096, "value": 1, "unit": "s"})
    assert warehouse.rank(mine, gpu="h100", dtype="bf16", home=demo.path)["verdict"].to_list() == ["loses"]
