"""Printing estimates, and a user's times beside them."""

from collections.abc import Sequence

from warehouse.cli.output import Cells, print_cells, print_wrapped
from warehouse.core.units import readable_ns
from warehouse.core.wording import joined, readable_axes, readable_maker
from warehouse.timings.against_libraries import AgainstLibrary
from warehouse.timings.estimates.rows import EstimateRow, readable_range

SHOWN_POINTS = 4


def print_estimate(found: Sequence[EstimateRow]) -> None:
    """Of one shape."""
    first, is_one_gpu = found[0], len({row["gpu"] for row in found}) == 1
    print_wrapped(joined("Estimate", first["family"], _asked(first), first["gpu"] if is_one_gpu else None, by=" · "))
    timed = [row for row in found if row["latency_ns"]]
    print_cells(
        [{**_time(r), "by": _maker(r), "dtype": _dtype(r), "GPU": "" if is_one_gpu else r["gpu"]} for r in timed]
    )


def print_points(found: Sequence[EstimateRow]) -> None:
    if unmeasured := [row for row in found if row["latency_ns"] and row["basis"] != "measured"]:
        print("\nThe measured shapes that weigh most")
    for row in unmeasured:
        points, asked = [], row["axes"] or {}
        for point in row["rests_on"][:SHOWN_POINTS]:
            differing = {name: size for name, size in point["axes"].items() if asked.get(name) != size}
            points.append(f"{readable_axes(differing)}: {readable_ns(point['latency_ns'])}")
        print_wrapped(f"  {_maker(row)}: {'; '.join(points)}")


def print_estimates(found: Sequence[EstimateRow]) -> None:
    """Of a file's shapes."""

    def cells(row: EstimateRow) -> Cells:
        shape = {"row": row["row"], "operation": row["family"], "shape": _asked(row), "GPU": row["gpu"]}
        return {**shape, "dtype": row["dtype"], "by": _maker(row), **_time(row)}

    print_cells(list(map(cells, found)))


def print_against(found: Sequence[AgainstLibrary]) -> None:
    def cells(row: AgainstLibrary) -> Cells:
        return {
            "operation": row["operation"],
            "kernel": row["implementation"] if has_several else "",
            "shape": readable_axes(row["axes"]),
            "yours": readable_ns(row["latency_ns"]),
            "best": readable_ns(row["best_ns"]),
            "90% range": readable_range(row),
            "by": _maker(row),
            "basis": row["basis"],
            "times the best": f"{row['times_best']:.2f}×" if row["times_best"] else "",
            "verdict": row["verdict"] or row["reason"],
        }

    has_several = len({row["implementation"] for row in found}) > 1
    print_cells(list(map(cells, found)))


def _time(row: EstimateRow) -> Cells:
    return {
        "time": readable_ns(row["latency_ns"]),
        "90% range": readable_range(row),
        "basis": row["basis"] or row["reason"],
    }


def _maker(row: EstimateRow | AgainstLibrary) -> str:
    return readable_maker(row["library"], row["version"])


def _asked(row: EstimateRow) -> str:
    return readable_axes(
        {name: size for name, size in (row["axes"] or {}).items() if name not in (row["assumed"] or ())}
    )


def _dtype(row: EstimateRow) -> str:
    inputs, weights = row["input_dtype"], row["dtype"] or ""
    return f"{inputs}/{weights}" if inputs and inputs[:3] != weights[:3] else weights
