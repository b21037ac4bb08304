"""Where a GPU's span went."""

import random

import pytest

from tests.traces import event, written
from warehouse.workloads.traces.events import read_trace
from warehouse.workloads.traces.operations import sort_work
from warehouse.workloads.traces.timeline import advice, split_of


@pytest.fixture
def split(tmp_path):
    def of(*kernels):
        events = [event("kernel", name, ts, us, device=device[0] if device else 0) for name, ts, us, *device in kernels]
        return split_of(sort_work(read_trace(written(tmp_path / "trace.json", events))))

    return of


def times(found):
    return {row["category"]: (row["total_ns"] / 1e3, row["hidden_ns"] / 1e3) for row in found.rows}


def test_a_collective_counts_only_where_no_compute_hides_it(split):
    found = split(("nccl", 0, 100), ("gemm", 10, 30), ("gemm", 20, 30), ("fmha", 150, 50))
    assert times(found) == {"collective": (60, 40), "gemm": (40, 0), "attention": (50, 0), "idle": (50, 0)}


def test_one_gpus_work_does_not_fill_anothers_gap(split):
    assert times(split(("gemm", 0, 10, 0), ("gemm", 90, 10, 0), ("gemm", 0, 100, 1)))["idle"] == (80, 0)


def test_the_categories_add_up_to_the_span_and_idle_is_what_no_kernel_covers(split):
    dice = random.Random(2)
    for _ in range(30):
        names = dice.choices(["gemm", "nccl", "norm", "copy"], k=dice.randint(1, 12))
        kernels = [(name, dice.randrange(200), dice.randint(1, 40)) for name in names]
        busy = {us for _, start, length in kernels for us in range(start, start + length)}
        found, span = split(*kernels), max(busy) + 1 - min(busy)
        assert (found.span_ns, times(found)["idle"][0]) == pytest.approx((1e3 * span, span - len(busy)))
        assert sum(row["share"] for row in found.rows) == pytest.approx(1)


@pytest.mark.parametrize(
    ("kernels", "sentences"),
    [
        ([("gemm", 100 * at, 10) for at in range(50)], ["The host is too slow"]),
        ([("copy", 0, 1), ("gemm", 500_000, 9000)], ["The gap of 500 ms at the start is no", "The GPU is otherwise"]),
        ([("gemm", 0, 9000), ("gemm", 500_000, 9000)], ["The GPU waits for 96% of the time, in 1 long gap"]),
        ([("gemm", 0, 10), ("nccl", 10, 90)], ["Collectives that no compute hides take 90%"]),
        ([("gemm", 0, 100), ("nccl", 10, 90)], ["The GPU is kept busy"]),
    ],
)
def test_the_advice_follows_the_gaps(split, kernels, sentences):
    said = advice(split(*kernels))
    assert [each[: len(start)] for each, start in zip(said, sentences, strict=True)] == sentences
