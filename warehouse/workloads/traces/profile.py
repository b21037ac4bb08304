"""A trace's operations, each beside its bound and the time that the libraries' tables expect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from warehouse.core.units import readable_ns, readable_share
from warehouse.core.wording import joined, listed
from warehouse.kernels.dtypes import dtype_bytes
from warehouse.kernels.roofline import Roofline
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.workloads.kernels import ACTIVATIONS, Kernel, priced
from warehouse.workloads.traces.bounds import bounds_of
from warehouse.workloads.traces.categories import COLLECTIVE
from warehouse.workloads.traces.operations import WHY_NO_SHAPE, Traced

USUAL_GAP, LARGEST_GAP, LAUNCH_GAP_NS = 1.16, 1.6, 3_000
"""Sound GEMMs in traces took up to 16% longer than in sweeps, once 58%, and short ones up to 3 µs longer."""
SLOW, AS_EXPECTED, UNKNOWN = "slow", "as_expected", "unknown"
WAITS = "A collective's time includes waiting for the other ranks, so the gap may be theirs."
ONLY_BOUND = "No library's table has it. A bound is the least time that the GPU's peaks allow, which no kernel reaches."
NO_GAIN = "It is no faster than the same GEMM in bf16."
BEATS_BOUND = "It is faster than the GPU's peaks allow, so its shape or its GPU is not what it seems."


class ProfileRow(TypedDict):
    operation: str
    category: str
    family: str | None
    axes: dict[str, Any]
    dtype: str | None
    calls: int
    untimed_calls: int
    total_ns: float
    copy_ns: float
    share: float
    latency_ns: float | None
    expected_ns: float | None
    low_ns: float | None
    high_ns: float | None
    bound_ns: float | None
    verdict: str
    saving_ns: float
    gpu: str | None
    library: str | None
    version: str | None
    basis: str | None
    dims: str | None
    no_shape: str | None
    reason: str | None
    doubt: str | None
    """Why its match to the model is uncertain."""


def profile_rows(estimator: Estimator, traced: Sequence[Traced]) -> list[ProfileRow]:
    """A row for each operation and shape: the largest possible saving first, and then the most time."""
    whole, found = sum(each.kernel_us + each.copy_us for each in traced), []
    for gpu in dict.fromkeys(each.gpu for each in traced):
        own = [each for each in traced if each.gpu == gpu]
        kernels = [each.kernel if each.kernel.has_tables and not each.expected else _NOTHING for each in own]
        widened = [replace(each, dtype=ACTIVATIONS) if _is_quantised(each) else _NOTHING for each in kernels]
        estimates, in_bf16 = (priced(estimator, each, str(gpu)) for each in (kernels, widened))
        for each, (best, *_), (wide, *_), roofline in zip(
            own, estimates, in_bf16, bounds_of(estimator.connection, own), strict=True
        ):
            best = each.expected or _without_quantising(best, each.kernel, estimator, str(gpu))
            found.append(_row(each, best, wide, roofline, whole))
    return sorted(found, key=lambda row: (-row["saving_ns"], -row["share"], row["operation"]))


def notes_on_profile(found: Sequence[ProfileRow]) -> Iterator[str]:
    compared = sum(row["share"] for row in found if row["verdict"] != UNKNOWN)
    bounded = sum(row["share"] for row in found if row["bound_ns"])
    outcome = "None of that is slow." if compared else None
    if saving := sum(row["saving_ns"] for row in found):
        outcome = f"Up to {readable_ns(saving)} could be won."
    yield joined(
        f"Of the kernels' time, {readable_share(bounded)} has a bound, "
        f"and {readable_share(compared)} could be compared with a library.",
        outcome,
    )
    shares, doubts = defaultdict[str, float](float), defaultdict[str, list[str]](list)
    for row in found:
        if row["doubt"]:
            doubts[row["doubt"]].append(row["operation"])
        elif row["verdict"] == UNKNOWN:
            shares[_why_unknown(row)] += row["share"]
    for why, share in sorted(shares.items(), key=lambda item: -item[1]):
        if share >= 0.0005:
            yield f"{readable_share(share)} {why}"
    for doubt, names in doubts.items():
        yield f"The match of {listed(list(dict.fromkeys(names)))} is uncertain. {doubt}"


def _why_unknown(row: ProfileRow) -> str:
    """Why no table answers is in the row, unless the user can load one."""
    if row["no_shape"]:
        return f"has no shape. {row['reason']}"
    if row["bound_ns"] and not row["high_ns"] and "kwh refresh" not in str(row["reason"]):
        return f"has only a bound. {ONLY_BOUND}"
    return f"has no verdict. {row['reason']}"


_NOTHING = Kernel("", None, {}, None)


def _is_quantised(kernel: Kernel) -> bool:
    return kernel.family == "gemm" and dtype_bytes(kernel.dtype or "") < 2


def _without_quantising(best: Estimate, kernel: Kernel, estimator: Estimator, gpu: str) -> Estimate:
    """A traced GEMM's inputs are quantised already. A sweep also reads them in bf16 and writes them narrower."""
    piece = best.slice
    if not (piece and piece.options.get("includes_quantisation") and best.latency_ns and best.low_ns and best.high_ns):
        return best
    moved = kernel.axes["batch"] * kernel.axes["m"] * kernel.axes["k"] * (2 + dtype_bytes(piece.dtype))
    saved = moved / (estimator.figures(piece.gpu, gpu)["memory_gb_per_s"] or float("inf"))
    saved = max(min(saved, best.low_ns - (best.least_ns or best.low_ns / 2)), 0)
    return replace(best, latency_ns=best.latency_ns - saved, low_ns=best.low_ns - saved, high_ns=best.high_ns - saved)


def _bound_ns(roofline: Roofline | None, latency_ns: float | None) -> float | None:
    """A launch need not show in a kernel's own time, and one that beats the memory had its data in the cache."""
    bounds = (roofline.bound_ns, roofline.from_memory_ns, roofline.least_ns) if roofline else ()
    return next((ns for ns in bounds if ns and ns <= (latency_ns or ns)), None)


def _judged(traced: Traced, latency_ns: float | None, best: Estimate, in_bf16: Estimate) -> tuple[str, str | None]:
    if traced.no_shape or not latency_ns:
        return UNKNOWN, WHY_NO_SHAPE.get(traced.no_shape or "", "None of its calls was timed.")
    if not (best.latency_ns and best.high_ns):
        return UNKNOWN, traced.doubt or (
            best.reason if traced.kernel.family and traced.kernel.has_tables else None
        ) or ONLY_BOUND
    if traced.doubt:
        return UNKNOWN, traced.doubt
    if latency_ns > max(best.latency_ns * LARGEST_GAP, best.high_ns * USUAL_GAP, best.high_ns + LAUNCH_GAP_NS):
        return (UNKNOWN, WAITS) if traced.category == COLLECTIVE else (SLOW, None)
    if in_bf16.latency_ns and latency_ns > max(in_bf16.latency_ns, best.high_ns) + LAUNCH_GAP_NS:
        return SLOW if latency_ns > best.high_ns * USUAL_GAP else UNKNOWN, NO_GAIN
    return AS_EXPECTED, None


def _row(traced: Traced, best: Estimate, in_bf16: Estimate, roofline: Roofline | None, whole_us: float) -> ProfileRow:
    kernel, calls = traced.kernel, traced.calls
    latency_ns = round(traced.timed_us * 1e3, 3) / calls if calls else None
    verdict, reason = _judged(traced, latency_ns, best, in_bf16)
    bound_ns, doubt = traced.bound_ns or _bound_ns(roofline, latency_ns), traced.doubt
    if (
        latency_ns
        and kernel.family
        and (roofline.rules_out(latency_ns) if roofline else latency_ns * LARGEST_GAP < (bound_ns or 0))
    ):
        verdict, reason, doubt = UNKNOWN, BEATS_BOUND, BEATS_BOUND if traced.expected else None
    return ProfileRow(
        operation=kernel.name,
        category=traced.category,
        family=kernel.family,
        axes=dict(kernel.axes),
        dtype=kernel.dtype,
        calls=calls,
        untimed_calls=traced.untimed_calls,
        total_ns=round(traced.kernel_us * 1e3, 3),
        copy_ns=round(traced.copy_us * 1e3, 3),
        share=(traced.kernel_us + traced.copy_us) / whole_us,
        latency_ns=latency_ns,
        expected_ns=best.latency_ns,
        low_ns=best.low_ns,
        high_ns=best.high_ns,
        bound_ns=bound_ns,
        verdict=verdict,
        saving_ns=((latency_ns or 0) - (best.latency_ns or 0)) * calls if verdict == SLOW else 0.0,
        gpu=traced.gpu,
        library=best.library if best.latency_ns else None,
        version=best.slice.version if best.slice and best.latency_ns else None,
        basis=best.basis,
        dims=traced.dims,
        no_shape=traced.no_shape,
        reason=reason,
        doubt=doubt,
    )
