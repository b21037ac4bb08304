"""How near estimates come to rows that were taken out of real tables, beside two simple methods.

python -m benchmarks.estimates HOME [--tuning]
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

import warehouse
from benchmarks.measure import run_kwh
from benchmarks.tables import print_table
from warehouse.kernels.families import ESTIMATED, FAMILIES, Array
from warehouse.timings.estimates.slices import Slice, covered_gpus, read_slices
from warehouse.timings.estimates.surface import Surface

TUNING_GPUS = ("NVIDIA H100 80GB HBM3", "NVIDIA GB200", "AMD Instinct MI308X")
"""The method's constants were chosen on these, and are reported on the others."""
FEWEST_POINTS = {"collective": 15, "expert_exchange": 50, "hyper_connection": 30}
SLICES_PER_GPU = 4
ROWS_PER_TRIAL = 300
REMOVED = {
    "gemm": (("m",), ("n", "k"), ("m", "n")),
    "attention_prefill": (("q_len",), ("batch", "q_len"), ("heads",)),
    "attention_decode": (("kv_len",), ("batch", "kv_len"), ("heads",)),
    "mla_prefill": (("q_len",), ("batch", "q_len")),
    "mla_decode": (("kv_len",), ("batch", "kv_len")),
    "moe": (("tokens",), ("intermediate",)),
    "collective": (("bytes",),),
    "expert_exchange": (("tokens",), ("hidden",)),
    "linear_attention": (("batch",), ("batch", "seq_len"), ("heads",)),
    "sparse_prefill": (("q_len",), ("batch", "q_len"), ("heads",)),
    "sparse_decode": (("kv_len",), ("batch", "kv_len"), ("heads",)),
    "hyper_connection": (("tokens",),),
}


class Errors(NamedTuple):
    ours: Array
    plain: Array
    nearest: Array
    is_held: Array


def plain_interpolation(points: Array, logs: Array, shape: Array) -> float:
    """Log time, linear in the log of each axis in turn. At an edge it continues the last two values' line."""
    if not len(shape):
        return float(logs.mean())
    values, wanted = np.unique(points[:, -1]), shape[-1]
    at = int(np.clip(np.searchsorted(values, wanted), 1, max(len(values) - 1, 1)))
    sides = [wanted] if wanted in values else values[at - 1 : at + 1]
    found = [plain_interpolation(points[on := points[:, -1] == side, :-1], logs[on], shape[:-1]) for side in sides]
    if len(found) == 1:
        return found[0]
    return float(found[0] + (found[1] - found[0]) * (wanted - sides[0]) / (sides[1] - sides[0]))


def removals(piece: Slice) -> Iterator[tuple[str, Array]]:
    """Each trial's name, and which rows it takes out."""
    sizes, chance = FAMILIES[piece.family].sizes, np.random.default_rng(len(piece.ns))
    for axes in REMOVED[piece.family]:
        gone = []
        for name in axes:
            values = np.unique(column := piece.points[:, sizes.index(name)])
            gone.append(np.isin(column, values[1:-1][chance.integers(3) :: 3]))
        yield "inside", np.any(gone, axis=0)
    swept = piece.points[:, 0]
    yield "edges", (swept == swept.min()) | (swept == swept.max())
    if piece.family == "gemm":
        yield "past a step", np.isin(swept, (33, 65, 129, 257, 513, 1025))


def errors_of(piece: Slice, gone: Array) -> Errors:
    asked = np.random.default_rng(0).permutation(np.flatnonzero(gone))[:ROWS_PER_TRIAL]
    kept, kept_ns, truth = piece.points[~gone], piece.ns[~gone], piece.ns[asked]
    found = Surface(piece.family, kept, kept_ns).predict(piece.points[asked])
    logs, shapes = np.log(kept), np.log(piece.points[asked])
    plain = np.exp([plain_interpolation(logs, np.log(kept_ns), shape) for shape in shapes])
    nearest = kept_ns[KDTree(logs).query(shapes)[1]]
    ours, plain, nearest = (np.abs(ns / truth - 1).round(9) for ns in (found.ns, plain, nearest))
    return Errors(ours, plain, nearest, np.abs(np.log(found.ns / truth)) <= found.error)


def chosen_slices(home: Path, is_tuning: bool) -> Iterator[Slice]:
    """For each family and GPU, the largest slice of each library, and then the next largest."""
    with warehouse.connect(home) as connection:
        gpus = [row["gpu"] for row in covered_gpus(connection) if (row["gpu"] in TUNING_GPUS) == is_tuning]
        for family in ESTIMATED:
            for gpu in gpus:
                turns, placed = defaultdict[str, int](int), []
                for piece in sorted(read_slices(connection, family, [gpu]), key=lambda p: -p.timings):
                    if (
                        piece.is_latest
                        and turns[piece.library] < SLICES_PER_GPU
                        and len(piece.ns) >= FEWEST_POINTS.get(family, 200)
                    ):
                        placed.append((turns[piece.library], piece))
                        turns[piece.library] += 1
                yield from (piece for _, piece in sorted(placed, key=lambda pair: pair[0])[:SLICES_PER_GPU])


def joined(parts: list[Errors]) -> Errors:
    return Errors(*map(np.concatenate, zip(*parts, strict=True)))


def line(name: str, parts: list[Errors]) -> list[str]:
    errors = joined(parts)
    figures = [f"{np.median(each):.1%} ({np.quantile(each, 0.9):.0%})" for each in errors[:3]]
    return [name, f"{len(errors.ours):,}", *figures, f"{errors.is_held.mean():.0%}"]


def report(slices: list[Slice]) -> bool:
    groups, tables = defaultdict[str, list[Errors]](list), defaultdict[str, list[Errors]](list)
    for number, piece in enumerate(slices):
        for trial, gone in removals(piece):
            if 0 < gone.sum() < len(gone):
                errors = errors_of(piece, gone)
                family = f"{piece.family}, AITER" if piece.source == "aiter" else piece.family
                for name in (family, f"All: {trial}", "All"):
                    groups[name].append(errors)
                tables[f"{piece.family}, {piece.gpu}, {piece.library}, {piece.dtype_name} ({number})"].append(errors)
    header = ["Rows of", "Count", "Estimate", "Plain interpolation", "Nearest shape", "In the range"]
    print_table(header, [line(name, groups[name]) for name in sorted(groups, key=lambda n: (n.startswith("All"), n))])
    worse = {
        name: parts for name, parts in tables.items() if np.median(joined(parts).ours) > np.median(joined(parts).plain)
    }
    held = [joined(parts).is_held.mean() for parts in tables.values()]
    print(f"The range holds 85% to 95% on {sum(0.85 <= share <= 0.95 for share in held)} of {len(tables)} tables.")
    print(f"The median error is above plain interpolation's on {len(worse)}.\n")
    print_table(header, [line(name, parts) for name, parts in worse.items()])
    overall = joined(groups["All"])
    return bool(not worse and 0.85 <= overall.is_held.mean() <= 0.95)


def is_quick(home: Path) -> bool:
    """The least CPU time of three tries, for whole commands."""
    sizes = np.exp2(np.random.default_rng(0).uniform((0, 9, 9), (13, 15, 14), (3_000, 3))).astype(int)
    shape = ("gemm", "--gpu", "h200", "--dtype", "bf16", "m=64", "k=8192")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "shapes.csv"
        np.savetxt(file, sizes, "gemm,h200,bf16,%d,%d,%d", header="operation,gpu,dtype,m,n,k", comments="")
        commands = [("find", *shape, "n=4096"), ("estimate", *shape, "n=14336"), ("estimate", "--shapes", str(file))]
        find, one, many = (min(run_kwh(home, *command).cpu_seconds for _ in range(3)) for command in commands)
    print(f"CPU s: {find:.2f} for a find, {one:.2f} for an estimate and {many:.2f} for 3,000 shapes.")
    return one <= 2 * find and many <= 10 * one


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.estimates", description=__doc__)
    parser.add_argument("home", type=Path, help="a warehouse with real library timings")
    parser.add_argument("--tuning", action="store_true", help="the GPUs that the method was chosen on, and no others")
    options = parser.parse_args()
    is_accurate = report(list(chosen_slices(options.home, options.tuning)))
    sys.exit(0 if is_quick(options.home) and is_accurate else 1)


if __name__ == "__main__":
    main()
