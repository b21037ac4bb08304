"""A user's timings that belong to no board, each set against the best library for its shape."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple, TypedDict

from warehouse.core.units import NS_PER_UNIT, readable_ns
from warehouse.core.wording import joined, readable_maker
from warehouse.errors import UsageError
from warehouse.kernels.families import EVEN
from warehouse.kernels.roofline import Roofline, Work, rooflines
from warehouse.kernels.ties import DEFAULT_NOISE, against_estimate
from warehouse.sources.local.case import Case
from warehouse.sources.local.units import parse_unit
from warehouse.timings.estimates.estimator import Estimator
from warehouse.timings.estimates.rows import EstimateRow, estimate_rows
from warehouse.timings.estimates.shapes import Shape, shape_of

HARNESSES_DIFFER = (
    "The harnesses differ: a library's time is of one kernel, replayed many times. "
    f"A gap within its range, or within {DEFAULT_NOISE:.0%}, is a tie."
)
EVEN_ROUTING = "That assumes even routing, in which tokens are spread over all the experts."
Verdict = Literal["wins", "loses", "ties", "impossible"]


class Timed(NamedTuple):
    """One of the user's timings."""

    shape: Shape | str
    """Or why it has none."""
    latency_ns: float | None
    case: Case | None = None


class AgainstLibrary(TypedDict):
    operation: str | None
    implementation: str | None
    axes: dict[str, Any]
    latency_ns: float | None
    best_ns: float | None
    times_best: float | None
    verdict: Verdict | None
    low_ns: float | None
    high_ns: float | None
    gpu: str | None
    dtype: str | None
    library: str | None
    version: str | None
    basis: str | None
    caveat: str | None
    reason: str | None
    """Why it has no verdict, or is impossible."""


def timed_case(case: Case, operation: str | None, gpu: str | None, dtype: str | None) -> Timed:
    """The arguments override the file's."""
    unit = parse_unit(case.unit or "")
    latency_ns = case.value * NS_PER_UNIT[unit.name] if case.value and unit and unit.name in NS_PER_UNIT else None
    try:
        dtype = dtype or case.weight_dtype or case.dtype
        return Timed(shape_of(operation or case.operation or "", case.axes, gpu or case.gpu, dtype), latency_ns, case)
    except UsageError as error:
        return Timed(str(error), latency_ns, case)


def against_libraries(estimator: Estimator, timings: Sequence[Timed]) -> list[AgainstLibrary]:
    by_shape = groupby(estimate_rows(estimator, [timed.shape for timed in timings]), lambda row: row["row"])
    bests = [min(rows, key=lambda row: row["latency_ns"] or math.inf) for _, rows in by_shape]
    works = {}
    for number, ((shape, *_), best) in enumerate(zip(timings, bests, strict=True)):
        if isinstance(shape, Shape) and best["gpu"] in estimator.gpus:
            dtype, gpu = estimator.dtype_name(shape.dtype), estimator.figures(best["gpu"], shape.gpu)
            axes = {**shape.axes, "routing": EVEN} if _is_even(shape) else shape.axes
            works[number] = Work(shape.family, axes, best["input_dtype"] or dtype, dtype, gpu)
    found = dict(zip(works, rooflines(estimator.connection, list(works.values())), strict=True))
    return [_row(timed, bests[number], found.get(number)) for number, timed in enumerate(timings)]


def notes_against_libraries(found: Sequence[AgainstLibrary]) -> Iterator[str]:
    if found[1:]:
        counts = (sum(row["verdict"] == verdict for row in found) for verdict in ("wins", "loses", "ties"))
        yield "Yours wins on {:,}, loses on {:,} and ties on {:,}.".format(*counts)
    if impossible := [row["reason"] for row in found if row["verdict"] == "impossible"]:
        yield joined(
            "An impossible time beats the GPU's peak, so its GPU, sizes or unit are probably wrong.", impossible[0]
        )
    yield from dict.fromkeys(
        f"{readable_maker(row['library'], row['version'])}: {row['caveat']}" for row in found if row["caveat"]
    )
    yield HARNESSES_DIFFER


def in_words(row: AgainstLibrary) -> list[str]:
    """For an answer whose rows are others' measurements."""
    verdict = "is impossible" if row["verdict"] == "impossible" else row["verdict"]
    best = readable_maker(row["library"], row["version"])
    return [
        f"Yours {verdict}, at {row['times_best']:.2f} times the estimate for {best}.",
        *notes_against_libraries([row]),
    ]


def _row(timed: Timed, best: EstimateRow, roofline: Roofline | None) -> AgainstLibrary:
    (shape, latency_ns, case), best_ns = timed, best["latency_ns"]
    verdict, reason = _verdict(latency_ns, best), best["reason"]
    if not latency_ns:
        reason = reason or "It failed, or its result is no time."
    elif roofline and roofline.rules_out(latency_ns) and isinstance(shape, Shape):
        verdict, reason = "impossible", _why_impossible(shape, latency_ns, roofline)
    return AgainstLibrary(
        operation=case.operation if case else None,
        implementation=case.implementation if case else None,
        axes=dict(case.axes) if case else {},
        latency_ns=latency_ns,
        best_ns=best_ns,
        times_best=latency_ns / best_ns if latency_ns and best_ns else None,
        verdict=verdict,
        low_ns=best["low_ns"],
        high_ns=best["high_ns"],
        gpu=best["gpu"],
        dtype=best["dtype"],
        library=best["library"],
        version=best["version"],
        basis=best["basis"],
        caveat=best["caveat"],
        reason=reason,
    )


def _verdict(mine: float | None, best: EstimateRow) -> Verdict | None:
    if not (mine and best["latency_ns"] and best["low_ns"] and best["high_ns"]):
        return None
    return against_estimate(mine, best["latency_ns"], best["low_ns"], best["high_ns"])


def _why_impossible(shape: Shape, latency_ns: float, roofline: Roofline) -> str:
    work = "its arithmetic"
    if roofline.limiting_bytes:
        work = f"moving its {roofline.limiting_bytes / 1e9:.3g} GB"
    reason = f"It took {readable_ns(latency_ns)}, and {work} alone takes {readable_ns(roofline.from_memory_ns)}."
    return f"{reason} {EVEN_ROUTING}" if _is_even(shape) and roofline.limiting_bytes else reason


def _is_even(shape: Shape) -> bool:
    return shape.family == "moe" and shape.axes.get("routing", "balanced") in ("balanced", "uniform")
