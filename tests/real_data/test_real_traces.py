"""Real traces, against figures that were worked out apart from this code."""

import csv

import pytest

import warehouse
from tests.kwh import SHARED

DATA = SHARED / "data"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the reference data in ../shared is absent")


@pytest.mark.parametrize(
    ("name", "us"), [("h100_qwen0.5b", 45_432.698), ("b200_vllm_tp8", 10_862.916)], ids=["qwen", "vllm"]
)
def test_every_kernel_of_a_trace_is_in_some_row(demo, name, us):
    found = warehouse.profile(DATA / "traces" / f"{name}.json.gz", home=demo.path)
    assert found["total_ns"].sum() == pytest.approx(us * 1e3, abs=1)


def test_the_gemms_of_a_trace_are_those_that_tracelens_finds(demo):
    found = warehouse.profile(DATA / "traces" / "h100_qwen0.5b.json.gz", home=demo.path).filter(family="gemm")
    ours = {(r["operation"], *(r["axes"][a] for a in "mnk")): r["total_ns"] + r["copy_ns"] for r in found.to_dicts()}
    with (DATA / "traces" / "h100_qwen0.5b.tracelens-GEMM.csv").open() as file:
        theirs = {
            (row["name"], *(int(row[f"param: {axis}"]) for axis in "MNK")): 1e3 * float(row["Kernel Time (µs)_sum"])
            for row in csv.DictReader(file)
        }
    assert ours == pytest.approx(theirs, rel=1e-5)
