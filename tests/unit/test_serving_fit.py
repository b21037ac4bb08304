"""The constants, the curves and the ranges, on runs that are drawn from known constants."""

import random
from itertools import product

import numpy as np
import pytest

from benchmarks.serving import COVERAGE, figures, grouped, held_out, model_of
from warehouse.workloads.serving.calibration import Calibration
from warehouse.workloads.serving.constants import SERVERS, Constants, Loads
from warehouse.workloads.serving.curves import Curve
from warehouse.workloads.serving.evidence import Evidence
from warehouse.workloads.serving.runs import Run, Setup
from warehouse.workloads.totals import KernelTotals

TRUE = Constants({**Constants().values, "vllm_norm_us": 25, "quantised_factor": 0.8, "trtllm_request_ms": 70})


def run(setup, model="a", kernels=None, tpot_ms=1.0):
    fields = {"setup": setup, "kernels": kernels, "config": model, "model": model, "is_latest": True, "gpus": setup.tp}
    fields |= {"nominal_input_tokens": 1000, "nominal_output_tokens": 1000, "statistic": "median", "tpot_ms": tpot_ms}
    return Run(**dict.fromkeys(Run._fields) | fields | {"curve_key": f"{model} {setup.server}"})


def drawn(models, noise):
    chance, runs = random.Random(1), []
    for model, library, width, tp, batch in product(models, SERVERS, ("bf16", "fp8"), (1, 2, 4), (1, 4, 16, 64)):
        kernels = KernelTotals(chance.uniform(20, 200), chance.uniform(3, 30), 100)
        runs.append(run(Setup("gpu", library, width, tp, 1, 1, batch, 1000, 1000), model, kernels))
    loads = Loads.of(runs)
    times = zip(runs, TRUE.tpot_ms(loads), TRUE.ttft_ms(loads), strict=True)
    return [each._replace(tpot_ms=tpot * chance.lognormvariate(0, noise), ttft_ms=ttft) for each, tpot, ttft in times]


def test_the_constants_follow_the_runs_although_some_are_wild():
    runs = [each._replace(tpot_ms=each.tpot_ms * (1 if n % 20 else 9)) for n, each in enumerate(drawn("abc", 0.02))]
    assert Calibration(runs).constants.values == pytest.approx(TRUE.values, rel=0.1, abs=1.5)


def test_without_runs_the_constants_are_the_shipped_ones_and_one_model_moves_them_a_third():
    assert Calibration([]).constants == Constants() and Calibration([]).estimated_width > 0.3
    assert Calibration(drawn("a", 0)).constants.values["quantised_factor"] == pytest.approx(1 - 0.2 / 3, abs=0.01)


@pytest.mark.parametrize("noise", [0.05, 0.3])
def test_the_range_of_a_held_out_model_holds_nine_in_ten_however_noisy_the_runs(noise):
    runs = drawn("abcde", noise)
    tried = [trial for asked in grouped(runs, model_of) for trial in held_out(runs, asked, model_of)]
    assert COVERAGE[0] < figures(tried)[2] < COVERAGE[1]


def test_a_curve_passes_through_its_runs_and_stays_between_each_two():
    chance = random.Random(2)
    for _ in range(100):
        times = {batch: chance.uniform(5, 50) for batch in chance.sample(range(1, 200), chance.randint(2, 6))}
        curve = Curve(run(Setup("gpu", "vllm", "fp8", 1, 1, 1, b, 1, 1), tpot_ms=ms) for b, ms in times.items())
        for batch in range(min(times), max(times) + 1):
            beside = [each.tpot_ms for each in curve.around(batch)]
            assert min(beside) - 1e-9 <= curve.at(batch, "tpot_ms") <= max(beside) + 1e-9
        assert np.allclose([curve.at(batch, "tpot_ms") for batch in times], list(times.values()))


def test_between_a_full_server_and_one_with_a_queue_the_throughput_passes_neither():
    runs = [
        run(Setup("gpu", "vllm", "fp8", 1, 1, 1, batch, 1000, 1000), tpot_ms=10)._replace(ttft_ms=ttft_ms)
        for batch, ttft_ms in ((64, 10), (512, 70_010))
    ]
    evidence = Evidence(Calibration([]), runs)
    for batch in (64, 100, 200, 448, 512):
        assert evidence.along(Curve(runs), batch).output_tokens_per_s_per_gpu == pytest.approx(6400)
