"""`kwh model` and `kwh plan`: how many configs are priced, the errors on held-out runs, and the cost.

python -m benchmarks.serving HOME [--peer VENV/bin/python]
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import warehouse
from benchmarks.measure import run_kwh
from benchmarks.tables import print_table
from warehouse.core.database import column
from warehouse.errors import WarehouseError
from warehouse.kernels.gpus import short_gpu
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.blocks.feed_forward import Experts
from warehouse.workloads.costs import Costs, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.named_model import named_model
from warehouse.workloads.serving.calibration import Calibration
from warehouse.workloads.serving.curves import curves_of
from warehouse.workloads.serving.evidence import INTERPOLATED, Evidence, Prediction
from warehouse.workloads.serving.runs import Run, read_runs

INSIDE, CURVE, MODEL = "Inside a measured curve", "Its curve held out", "Its model held out"
TARGETS = {INSIDE: (0.04, np.inf), CURVE: (0.06, 0.20), MODEL: (0.11, 0.35)}
"""The median errors in TPOT and in TTFT."""
COVERAGE = 0.85, 0.95
MOST_FINDS, MOST_MODELS = 3, 5
FEWEST_IN_GROUP = 10
FIND = "find gemm --gpu b200 --dtype bf16 m=64 n=8192 k=8192"
TIMED = ("Qwen3-32B", "DeepSeek-R1", "Qwen3.5-397B-A17B", "GLM-5", "Kimi-K3")
LOAD = "--input-tokens 8192 --output-tokens 1024"
HEADER = ["The predicted run", "Runs", "TPOT: median error", "90th percentile", "In the range", "TTFT: median error"]
PEER = """
import json, sys
from aiconfigurator.cli.api import cli_estimate
found = cli_estimate(mode="agg", **json.loads(sys.argv[1]))
print(found.tpot, found.ttft)
"""


class Trial(NamedTuple):
    run: Run
    found: Prediction


def refusals(costs: Costs, names: list[str]) -> Iterator[str]:
    """Of the configs that no group of 8, 4, 2 or 1 B200s prices."""
    for name in names:
        for tp in (8, 4, 2, 1):
            try:
                deployment = Deployment(named_model(costs.estimator.connection, name), tp)
            except WarehouseError as error:
                reason = str(error).partition(" These are:")[0]
                continue
            (own,) = costs.of([Server(deployment, costs.gpu("b200"), "vllm")])
            if not (missing := [cost.kernel.name for cost in own if not cost.latency_ns]):
                break
            reason = f"{name}: no estimate for {', '.join(missing)}."
        else:
            yield reason


def model_of(run: Run) -> Hashable:
    return run.parameters or run.model


def curve_of(run: Run) -> Hashable:
    """Coarser than curve_key, so that a run's copies and repeats are held out with it."""
    return model_of(run), run.setup.server, run.nominal_input_tokens, run.nominal_output_tokens


def point_of(run: Run) -> Hashable:
    return curve_of(run), run.setup.batch


def grouped(runs: Iterable[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def held_out(runs: Sequence[Run], asked: Sequence[Run], key: Callable[[Run], Hashable]) -> Iterator[Trial]:
    """Everything is fitted again, without any run that shares its key with an asked one."""
    keys = set(map(key, asked))
    kept = [run for run in runs if key(run) not in keys]
    calibration = Calibration(kept)
    for own in grouped(asked, model_of):
        evidence = Evidence(calibration, [run for run in kept if model_of(run) == model_of(own[0])])
        for run in own:
            found = evidence.measured(run.setup)
            if not found and run.kernels:
                found = evidence.from_kernels(run.setup, run.kernels, evidence.correction(run.setup))
            if found:
                yield Trial(run, found)


def trials(runs: Sequence[Run]) -> dict[str, list[Trial]]:
    priced, inner = [run for run in runs if run.kernels], defaultdict(list)
    for curve in curves_of(run for run in runs if run.is_plain):
        for place, run in enumerate(curve.runs[1:-1]):
            inner[place].append(run)
    inside = [trial for asked in inner.values() for trial in held_out(runs, asked, point_of)]
    return {
        INSIDE: [trial for trial in inside if trial.found.basis == INTERPOLATED],
        CURVE: [trial for asked in grouped(priced, curve_of) for trial in held_out(runs, asked, curve_of)],
        MODEL: [trial for asked in grouped(priced, model_of) for trial in held_out(runs, asked, model_of)],
    }


def figures(tried: Sequence[Trial]) -> tuple[float, float, float, float]:
    tpot = [abs(found.tpot_ms / run.tpot_ms - 1) for run, found in tried]
    ttft = [abs(found.ttft_ms / run.ttft_ms - 1) for run, found in tried if run.ttft_ms and found.ttft_ms]
    held = [found.tpot_low_ms <= run.tpot_ms <= found.tpot_high_ms for run, found in tried]
    return float(np.median(tpot)), float(np.quantile(tpot, 0.9)), float(np.mean(held)), float(np.median(ttft))


def line(name: str, tried: Sequence[Trial]) -> list[str]:
    return [name, f"{len(tried):,}", *(f"{figure:.1%}" for figure in figures(tried))]


def report_errors(by_case: dict[str, list[Trial]]) -> bool:
    lines, is_met = [], True
    for case, tried in by_case.items():
        tpot, _, held, ttft = figures(tried)
        is_met &= tpot <= TARGETS[case][0] and ttft <= TARGETS[case][1] and COVERAGE[0] <= held <= COVERAGE[1]
        lines.append(line(case, tried))
    for by in ("{config}", "{library}", "{gpu}", "Worst: {config}, {gpu}, {library}"):
        groups = defaultdict(list)
        for trial in by_case[MODEL]:
            groups[by.format(config=trial.run.config, **trial.run.setup._asdict())].append(trial)
        names = sorted(
            (name for name in groups if groups[name][FEWEST_IN_GROUP:]), key=lambda n: -figures(groups[n])[0]
        )
        lines += [line(f"· {name}", groups[name]) for name in names[: 5 if by.startswith("Worst") else None]]
    print_table(HEADER, lines)
    return is_met


def report_cost(home: Path) -> bool:
    """The least of five tries, taking turns."""
    models = [f"model {name} --gpu b200 --tp 8 --batch 64 {LOAD}" for name in TIMED]
    plans = [f"plan {name} {LOAD} --tokens-per-s 40 --ttft 2s" for name in TIMED]
    tries = [[run_kwh(home, *each.split()).cpu_seconds for each in (FIND, *models, *plans)] for _ in range(5)]
    find, *seconds = np.min(tries, axis=0)
    pairs = list(zip(TIMED, seconds, seconds[len(TIMED) :], strict=False))
    print_table(
        ["Model", "`kwh model`, CPU s", "Times a `find`", "`kwh plan`, CPU s", "Times a `model`"],
        [[name, f"{one:.2f}", f"{one / find:.1f}", f"{plan:.2f}", f"{plan / one:.1f}"] for name, one, plan in pairs],
    )
    return all(one <= MOST_FINDS * find and plan <= MOST_MODELS * one for _, one, plan in pairs)


def by_peer(python: Path, trial: Trial, has_experts: bool) -> Trial | None:
    run, setup = trial.run, trial.run.setup
    asked: dict[str, object] = {"model_path": run.config, "system_name": f"{short_gpu(setup.gpu).lower()}_sxm"}
    asked |= {"backend_name": setup.library, "isl": setup.input_tokens, "osl": setup.output_tokens}
    asked |= {"batch_size": setup.batch, "tp_size": setup.tp}
    if has_experts:
        asked |= {"moe_tp_size": setup.tp // setup.ep, "moe_ep_size": setup.ep}
    if run.dtype == "nvfp4" or (run.dtype == "fp8" and not has_experts):
        asked |= {"gemm_quant_mode": run.dtype, "kvcache_quant_mode": "fp8"}
        asked |= {"moe_quant_mode": run.dtype} if has_experts else {}
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_ENDPOINT": "http://127.0.0.1:1", "DO_NOT_TRACK": "1"}
    done = subprocess.run([python, "-c", PEER, json.dumps(asked)], capture_output=True, text=True, env=environment)
    if done.returncode:
        return None
    tpot_ms, ttft_ms = map(float, done.stdout.split()[-2:])
    return Trial(run, trial.found._replace(tpot_ms=tpot_ms, tpot_low_ms=tpot_ms, tpot_high_ms=tpot_ms, ttft_ms=ttft_ms))


def report_peer(python: Path, tried: Sequence[Trial], size: int, with_experts: set[str]) -> None:
    sample = random.Random(0).sample([trial for trial in tried if trial.run.setup.dp == 1], size)
    both = [(ours, theirs) for ours in sample if (theirs := by_peer(python, ours, ours.run.config in with_experts))]
    print(f"aiconfigurator answers {len(both)} of {len(sample)}.\n")
    print_table(HEADER, list(map(line, (f"`kwh model`: {MODEL.lower()}", "aiconfigurator"), zip(*both, strict=True))))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.serving", description=__doc__)
    parser.add_argument("home", type=Path, help="a warehouse with the real aiconfigurator, xla and inferencex")
    parser.add_argument("--peer", type=Path, help="the Python of an environment that has aiconfigurator")
    parser.add_argument("--sample", type=int, default=60, help="how many runs the peer is asked")
    options = parser.parse_args()
    with warehouse.connect(options.home) as connection:
        costs, names = Costs(Estimator(connection)), column(connection, "select model from dim_models order by all")
        refused, runs = list(refusals(costs, names)), read_runs(connection)
        configs = {run.config for run in runs if run.kernels and run.config}
        with_experts = {name for name in configs if named_model(connection, name).has(Experts)}
    print(f"{len(names) - len(refused)} of {len(names)} configs are priced on B200.", *refused, "", sep="\n")
    whole, by_case = Calibration(runs), trials(runs)
    widths = {name: getattr(whole, f"{name}_width") for name in ("estimated", "corrected", "interpolated")}
    print(
        "Fitted on all:",
        ", ".join(f"{name} {value:.3g}" for name, value in {**whole.constants.values, **widths}.items()),
    )
    is_met = report_errors(by_case) & report_cost(options.home)
    if options.peer:
        report_peer(options.peer, by_case[MODEL], options.sample, with_experts)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
