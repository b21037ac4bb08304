"""A user's timings that belong to no board, each set against the best library for its shape."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from warehouse.core.database import Connection, Row
from warehouse.core.units import NS_PER_UNIT
from warehouse.errors import UsageError
from warehouse.sources.local.case import Case
from warehouse.sources.local.units import parse_unit
from warehouse.timings.estimates.estimator import Estimator
from warehouse.timings.estimates.rows import estimate_rows
from warehouse.timings.estimates.shapes import Shape, shape_of


def against_libraries(connection: Connection, cases: Sequence[Case], gpu: str | None, dtype: str | None) -> list[Row]:
    """A row for each case. `gpu` and `dtype` override the file's."""
    shapes = [_shape(case, gpu, dtype) for case in cases]
    by_case = groupby(estimate_rows(Estimator(connection), shapes), lambda row: row["row"])
    return [
        {"operation": case.operation, "implementation": case.implementation, "axes": case.axes}
        | set_against(_latency_ns(case), estimates)
        for case, (_, estimates) in zip(cases, by_case, strict=True)
    ]


def set_against(latency_ns: float | None, estimates: Iterable[Row]) -> Row:
    """`verdict` is wins, loses, ties (inside the library's range) or impossible (beyond the GPU's peak)."""
    best, verdict = min(estimates, key=lambda row: row["latency_ns"] or math.inf), None
    if latency_ns and best["latency_ns"]:
        verdict = "wins" if latency_ns < best["low_ns"] else "loses" if latency_ns > best["high_ns"] else "ties"
        verdict = "impossible" if latency_ns * 1.1 < (best["least_ns"] or 0) else verdict
    return {
        "latency_ns": latency_ns,
        "best_ns": best["latency_ns"],
        "times_best": verdict and latency_ns / best["latency_ns"],
        "verdict": verdict,
        **{key: best[key] for key in ("low_ns", "high_ns", "gpu", "dtype", "library", "version", "basis", "caveat")},
        "reason": best["reason"] or (None if latency_ns else "It failed, or its result is no time."),
    }


def _shape(case: Case, gpu: str | None, dtype: str | None) -> Shape | str:
    try:
        return shape_of(case.operation or "", case.axes, gpu or case.gpu, dtype or case.weight_dtype or case.dtype)
    except UsageError as error:
        return str(error)


def _latency_ns(case: Case) -> float | None:
    unit = parse_unit(case.unit or "")
    if not (case.value and unit and unit.name in NS_PER_UNIT):
        return None
    return case.value * NS_PER_UNIT[unit.name]
