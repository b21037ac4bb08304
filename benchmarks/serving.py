"""`kwh model` against measured deployments: how many configs it prices, its errors, and its cost.

python -m benchmarks.serving HOME silicon_sample.csv [--peer VENV/bin/python]
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import astuple
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

import warehouse
from benchmarks.deployments import measured_runs
from benchmarks.measure import run_kwh
from benchmarks.tables import print_table
from warehouse.core.database import column
from warehouse.errors import UsageError, WarehouseError
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.blocks.feed_forward import Experts
from warehouse.workloads.blocks.recurrent import Recurrent
from warehouse.workloads.blocks.sparse import SparseLatentAttention
from warehouse.workloads.costs import Costs, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.named_model import named_model
from warehouse.workloads.pricing import price_model
from warehouse.workloads.totals import Constants, totals

Run = dict[str, Any]
LOAD = ("tp", "ep", "dp", "batch", "input_tokens", "output_tokens")
TARGETS = {"Ordinary attention or MLA": 0.12, "Hybrid and sparse": 0.15}
MOST_FINDS = 3
FEWEST_IN_GROUP = 10
FIND = "find gemm --gpu b200 --dtype bf16 m=64 n=8192 k=8192"
TIMED = ("Qwen3-32B", "DeepSeek-R1", "Qwen3.5-397B-A17B", "GLM-5", "Kimi-K3")
HEADER = ["Deployments", "Count", "Median error", "90th percentile", "Median bias"]
PEER = """
import json, sys
from aiconfigurator.cli.api import cli_estimate
print(cli_estimate(mode="agg", **json.loads(sys.argv[1])).tpot)
"""


def refusals(costs: Costs, names: list[str]) -> Iterator[str]:
    """Of the configs that no group of 8, 4, 2 or 1 B200s prices."""
    for name in names:
        for tp in (8, 4, 2, 1):
            try:
                rows = price_model(costs, Deployment(named_model(costs.estimator.connection, name), tp), ["b200"])
            except WarehouseError as error:
                reason = str(error).partition(" These are:")[0]
                continue
            if any(row["tpot_ms"] for row in rows):
                break
            reason = f"{name}: no estimate for {', '.join(rows[0]['missing'])}."
        else:
            yield reason


def priced_runs(costs: Costs, runs: list[Run], left_out: Counter[str]) -> Iterator[Run]:
    """Each gains its time without the constants, and what a nanosecond of each constant adds to that."""
    model_named, servers = cache(partial(named_model, costs.estimator.connection)), []
    for run in runs:
        try:
            deployment = Deployment(model_named(run["model"], run["dtype"]), **{name: run[name] for name in LOAD})
            servers.append((run, Server(deployment, costs.gpu(run["gpu"]), run["library"])))
        except UsageError:
            left_out["have a layout that the model cannot take"] += 1
    for (run, server), own in zip(servers, costs.of([server for _, server in servers]), strict=True):
        bare, *with_one = (totals(server, own, Constants(*each)).tpot_ms for each in ((0, 0), (1, 0), (0, 1)))
        if not bare:
            left_out["lack an estimate for some kernel"] += 1
            continue
        model = server.deployment.model
        kind = list(TARGETS)[model.has(Recurrent) or model.has(SparseLatentAttention)]
        yield run | {"server": server, "kind": kind, "bare": bare, "slopes": np.array(with_one) - bare}


def predicted(runs: list[Run]) -> Callable[[Any], Any]:
    bare, slopes = (np.array([run[key] for run in runs]) for key in ("bare", "slopes"))
    return lambda constants: bare + slopes @ constants


def fitted(runs: list[Run]) -> Constants:
    """Those with the least mean error in the logarithm."""
    truth, times = np.array([run["tpot_ms"] for run in runs]), predicted(runs)
    found = minimize(
        lambda constants: np.abs(np.log(times(constants) / truth)).mean(),
        (10_000, 5_000),
        method="Nelder-Mead",
        bounds=[(0, None)] * 2,
    )
    return Constants(*found.x.round(-2).tolist())


def cross_validate(runs: list[Run]) -> None:
    """Each run gains `held_out`: its time by the constants that were fitted on the other models alone."""
    for model, own in grouped(runs, "{model}").items():
        constants = fitted([run for run in runs if run["model"] != model])
        for run, tpot_ms in zip(own, predicted(own)(astuple(constants)), strict=True):
            run["held_out"] = tpot_ms


def grouped(runs: list[Run], name: str) -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[name.format(**run)].append(run)
    return dict(sorted(groups.items()))


def errors(runs: list[Run], key: str = "held_out") -> Any:
    return np.array([run[key] / run["tpot_ms"] - 1 for run in runs])


def median_error(runs: list[Run], key: str = "held_out") -> float:
    return float(np.median(np.abs(errors(runs, key))))


def line(name: str, runs: list[Run], key: str = "held_out") -> list[str]:
    signed = errors(runs, key)
    figures = median_error(runs, key), np.quantile(np.abs(signed), 0.9)
    return [name, f"{len(runs):,}", *(f"{figure:.1%}" for figure in figures), f"{np.median(signed):+.0%}"]


def report_errors(runs: list[Run]) -> bool:
    print(f"Fitted on all: {fitted(runs)}. Shipped: {Constants()}.\n")
    cross_validate(runs)
    lines = [line("All, each model held out", runs)]
    for by in ("{kind}", "{model}", "{library}", "{gpu}"):
        lines += [line(name, group) for name, group in grouped(runs, by).items()]
    groups = {name: own for name, own in grouped(runs, "{model}, {gpu}, {library}").items() if own[FEWEST_IN_GROUP:]}
    worst = sorted(groups, key=lambda name: -median_error(groups[name]))[:5]
    print_table(HEADER, lines + [line(f"Worst: {name}", groups[name]) for name in worst])
    return all(median_error(own) <= TARGETS[kind] for kind, own in grouped(runs, "{kind}").items())


def report_cost(home: Path) -> bool:
    """The least of five tries, taking turns."""
    commands = [FIND, *(f"model {name} --gpu b200 --tp 8 --batch 64" for name in TIMED)]
    seconds = np.min([[run_kwh(home, *each.split()).cpu_seconds for each in commands] for _ in range(5)], axis=0)
    lines = [[f"`kwh {each}`", f"{s:.2f}", f"{s / seconds[0]:.1f}"] for each, s in zip(commands, seconds, strict=True)]
    print_table(["Command", "CPU s", "Times a `find`"], lines)
    return bool(seconds.max() <= MOST_FINDS * seconds[0])


def peer_tpot_ms(python: Path, run: Run) -> float | None:
    asked = {"model_path": run["model"], "system_name": f"{run['gpu']}_sxm", "backend_name": run["library"]}
    asked |= {"isl": run["input_tokens"], "osl": run["output_tokens"], "batch_size": run["batch"], "tp_size": run["tp"]}
    if has_experts := run["server"].deployment.model.has(Experts):
        asked |= {"moe_tp_size": run["tp"] // run["ep"], "moe_ep_size": run["ep"]}
    if run["dtype"] == "nvfp4" or (run["dtype"] and not has_experts):
        asked |= {"gemm_quant_mode": run["dtype"], "kvcache_quant_mode": "fp8"}
        asked |= {"moe_quant_mode": run["dtype"]} if has_experts else {}
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_ENDPOINT": "http://127.0.0.1:1", "DO_NOT_TRACK": "1"}
    done = subprocess.run([python, "-c", PEER, json.dumps(asked)], capture_output=True, text=True, env=environment)
    return None if done.returncode else float(done.stdout.split()[-1])


def report_peer(python: Path, runs: list[Run], size: int) -> None:
    sample = random.Random(0).sample([run for run in runs if run["dp"] == 1], size)
    both = [run | {"peer": tpot_ms} for run in sample if (tpot_ms := peer_tpot_ms(python, run))]
    print(f"aiconfigurator answers {len(both)} of {len(sample)}.\n")
    print_table(HEADER, [line("`kwh model`", both), line("aiconfigurator", both, "peer")] if both else [])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.serving", description=__doc__)
    parser.add_argument("home", type=Path, help="a warehouse with AIConfigurator's real tables, and XLA's")
    parser.add_argument("measured", type=Path, help="NVIDIA's silicon_sample.csv")
    parser.add_argument("--peer", type=Path, help="the Python of an environment that has aiconfigurator")
    parser.add_argument("--sample", type=int, default=60, help="how many deployments the peer is asked")
    options, left_out = parser.parse_args(), Counter[str]()
    with warehouse.connect(options.home) as connection:
        costs, names = Costs(Estimator(connection)), column(connection, "select model from dim_models order by all")
        refused = list(refusals(costs, names))
        print(f"{len(names) - len(refused)} of {len(names)} configs are priced on B200.", *refused, "", sep="\n")
        runs = list(priced_runs(costs, measured_runs(connection, options.measured), left_out))
    print(f"{len(runs):,} distinct runs are priced.", *(f"{n} more {why}." for why, n in left_out.items()), "\n")
    is_met = report_errors(runs) & report_cost(options.home)
    if options.peer:
        report_peer(options.peer, runs, options.sample)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
