"""`kwh model` against measured deployments, beside NVIDIA's aiconfigurator.

python -m benchmarks.serving HOME measured.csv CONFIGS [--peer VENV/bin/python]
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

import warehouse
from benchmarks.measure import run_kwh
from benchmarks.tables import print_table
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.model import deployment_of
from warehouse.workloads.pricing import Constants, price_model

Run = dict[str, Any]
LOAD = ("tp", "ep", "batch", "input_tokens", "output_tokens")
TIMED = 8
PEER_NAMES = {
    "llama-3.1-70b": "meta-llama/Meta-Llama-3.1-70B",
    "qwen3-32b": "Qwen/Qwen3-32B",
    "qwen3-235b-a22b-fp8": "Qwen/Qwen3-235B-A22B-FP8",
    "deepseek-v3": "deepseek-ai/DeepSeek-V3",
    "gpt-oss-120b": "openai/gpt-oss-120b",
}
PEER = """
import json, sys
from aiconfigurator.cli.api import cli_estimate
print(cli_estimate(mode="agg", **json.loads(sys.argv[1])).tpot)
"""


def priced_runs(home: Path, measured: Path, configs: Path) -> list[Run]:
    with measured.open(newline="") as file, warehouse.connect(home) as connection:
        estimator, runs = Estimator(connection, for_serving=True), list[Run](csv.DictReader(file))
        for run in runs:
            run |= {name: max(int(run[name]), 1) for name in LOAD} | {"config": configs / f"{run['model']}.json"}
            load = {name: run[name] for name in LOAD}
            deployment = deployment_of(run["config"], estimator, dtype=run["dtype"] or None, **load)
            (run["ours"],) = price_model(estimator, deployment, [run["gpu"]], run["library"])
            run["layers"] = deployment.model.layers
    return runs


def errors(runs: list[Run], key: str = "held_out") -> Any:
    return np.array([run[key]["tpot_ms"] / float(run["tpot_ms"]) - 1 for run in runs])


def with_constants(runs: list[Run], constants: Constants) -> Any:
    """Each run's time per output token, had it been priced with these."""
    step, prefill = (np.array([run["ours"][key] for run in runs]) for key in ("decode_step_ms", "prefill_ms"))
    more = [(constants.layer_ns_of(r["library"]) - Constants().layer_ns_of(r["library"])) * r["layers"] for r in runs]
    prefills = np.array([(run["batch"] - 1) / run["output_tokens"] for run in runs])
    return step + np.array(more) / 1e6 + prefills * (prefill + np.array(more) / 1e6)


def fitted(runs: list[Run]) -> Constants:
    """Those with the least mean error in the logarithm, on the deployments that fit their GPUs."""
    runs = [run for run in runs if run["ours"]["fits"]]
    truth = np.array([float(run["tpot_ms"]) for run in runs])

    def error(values: Any) -> float:
        return float(np.abs(np.log(with_constants(runs, Constants(*values)) / truth)).mean())

    found = minimize(error, (10_000, 5_000), method="Nelder-Mead", bounds=[(0, None)] * 2)
    return Constants(*found.x.round(-2).tolist())


def cross_validate(runs: list[Run]) -> None:
    """Each run gains `held_out`: its time by the constants that were fitted on the other models alone."""
    for model in {run["model"] for run in runs}:
        own, constants = [r for r in runs if r["model"] == model], fitted([r for r in runs if r["model"] != model])
        for run, tpot_ms in zip(own, with_constants(own, constants), strict=True):
            run["held_out"] = {"tpot_ms": tpot_ms}


def line(name: str, runs: list[Run], key: str = "held_out") -> list[str]:
    signed = errors(runs, key)
    figures = np.median(np.abs(signed)), np.quantile(np.abs(signed), 0.9)
    return [name, f"{len(runs):,}", *(f"{figure:.1%}" for figure in figures), f"{np.median(signed):+.0%}"]


def peer_answer(python: Path, run: Run) -> Run | None:
    asked = {
        "model_path": PEER_NAMES[run["model"]], "system_name": f"{run['gpu']}_sxm", "backend_name": run["library"],
        "isl": run["input_tokens"], "osl": run["output_tokens"], "batch_size": run["batch"], "tp_size": run["tp"],
    }  # fmt: skip
    if any(kernel["family"] == "moe" for kernel in run["ours"]["kernels"]):
        asked |= {"moe_tp_size": run["tp"] // run["ep"], "moe_ep_size": run["ep"]}
    if run["dtype"] == "nvfp4" or (run["dtype"] and "moe_tp_size" not in asked):
        asked |= {"gemm_quant_mode": run["dtype"], "kvcache_quant_mode": "fp8"}
        asked |= {"moe_quant_mode": run["dtype"]} if "moe_tp_size" in asked else {}
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_ENDPOINT": "http://127.0.0.1:1", "DO_NOT_TRACK": "1"}
    before = sum(os.times()[2:4])
    done = subprocess.run([python, "-c", PEER, json.dumps(asked)], capture_output=True, text=True, env=environment)
    seconds = sum(os.times()[2:4]) - before
    return None if done.returncode else {"tpot_ms": float(done.stdout.split()[-1]), "cpu_seconds": seconds}


def own_seconds(home: Path, run: Run) -> float:
    flags = [f"--{name.replace('_', '-')}={run[name]}" for name in (*LOAD, "gpu", "library", "dtype") if run[name]]
    return run_kwh(home, "model", str(run["config"].resolve()), *flags).cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.serving", description=__doc__)
    parser.add_argument("home", type=Path, help="a warehouse with AIConfigurator's real tables")
    parser.add_argument("measured", type=Path, help="a CSV of deployments, with their tpot_ms")
    parser.add_argument("configs", type=Path, help="a folder with MODEL.json for each of its models")
    parser.add_argument("--peer", type=Path, help="the Python of an environment that has aiconfigurator")
    parser.add_argument("--sample", type=int, default=60, help="how many deployments the peer is asked")
    options = parser.parse_args()
    every = priced_runs(options.home, options.measured, options.configs)
    runs = [run for run in every if run["ours"]["tpot_ms"]]
    print(
        f"{len(runs):,} of {len(every):,} are priced, of which {sum(not r['ours']['fits'] for r in runs)} do not fit.\n"
    )
    print(f"Fitted on all: {fitted(runs)}\n")
    cross_validate(runs)
    groups = defaultdict(list)
    for run in runs:
        for name in (run["library"], run["gpu"], run["model"], "{model}, {gpu}, {library}".format(**run)):
            groups[name].append(run)
    header = ["Deployments", "Count", "Median error", "90th percentile", "Median bias"]
    lines = [line("All, by the shipped constants", runs, "ours"), line("All, each model held out", runs)]
    print_table(
        header, lines + [line(name, groups[name]) for name in sorted(groups, key=lambda name: ("," in name, name))]
    )
    is_met = np.median(np.abs(errors(runs))) < 0.12
    sample = random.Random(0).sample(runs, min(options.sample, len(runs)))
    ours = np.median([own_seconds(options.home, run) for run in sample[:TIMED]])
    print(f"A whole `kwh model` takes {ours:.1f} CPU s at the median.\n")
    if options.peer:
        both = [run | {"peer": answer} for run in sample if (answer := peer_answer(options.peer, run))]
        theirs = np.median([run["peer"]["cpu_seconds"] for run in both])
        print(f"aiconfigurator answers {len(both)} of {len(sample)}, in {theirs:.1f} CPU s at the median.\n")
        print_table(header, [line("`kwh model`", both), line("aiconfigurator", both, "peer")])
        is_met &= ours < theirs and np.median(np.abs(errors(both))) < np.median(np.abs(errors(both, "peer")))
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
