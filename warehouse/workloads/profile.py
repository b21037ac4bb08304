"""A trace's operations, each beside the time that the libraries' tables expect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from warehouse.core.units import readable_ns, readable_share
from warehouse.core.wording import joined
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.workloads.kernels import priced
from warehouse.workloads.trace_kernels import WHY_NO_SHAPE, Traced

USUAL_GAP, LARGEST_GAP, LAUNCH_GAP_NS = 1.16, 1.6, 3_000
"""Sound GEMMs in traces took up to 16% longer than in sweeps, once 58%, and short ones up to 3 µs longer."""
WAITS = "A collective's time includes waiting for the other ranks, so the gap may be theirs."


class ProfileRow(TypedDict):
    operation: str
    family: str | None
    axes: dict[str, Any]
    dtype: str | None
    calls: int
    total_ns: float
    copy_ns: float
    share: float
    latency_ns: float
    expected_ns: float | None
    low_ns: float | None
    high_ns: float | None
    verdict: str
    saving_ns: float
    gpu: str
    library: str | None
    version: str | None
    basis: str | None
    dims: str | None
    no_shape: str | None
    reason: str | None


def profile_rows(estimator: Estimator, traced: Sequence[Traced], gpu: str) -> list[ProfileRow]:
    """A row for each operation and shape: the largest possible saving first, and then the most time."""
    whole = sum(each.kernel_us + each.copy_us for each in traced) or 1
    answers = priced(estimator, [each.kernel for each in traced], gpu)
    found = [_row(each, best, gpu, whole) for each, (best, *_) in zip(traced, answers, strict=True)]
    return sorted(found, key=lambda row: (-row["saving_ns"], -row["share"], row["operation"]))


def notes_on_profile(found: Sequence[ProfileRow]) -> Iterator[str]:
    compared = sum(row["share"] for row in found if row["verdict"] != "unknown")
    outcome = "None of it is slow." if compared else None
    if saving := sum(row["saving_ns"] for row in found):
        outcome = f"Up to {readable_ns(saving)} could be won."
    yield joined(f"{readable_share(compared)} of the time could be compared.", outcome)
    shares = defaultdict[str, float](float)
    for row in found:
        if row["verdict"] == "unknown":
            shares[f"has no {'shape' if row['no_shape'] else 'verdict'}. {row['reason']}"] += row["share"]
    for why, share in sorted(shares.items(), key=lambda item: -item[1]):
        yield f"{readable_share(share)} {why}"


def _row(traced: Traced, best: Estimate, gpu: str, whole_us: float) -> ProfileRow:
    kernel, calls, total_ns = traced.kernel, len(traced.callers), round(traced.kernel_us * 1e3, 3)
    latency_ns, verdict, reason = total_ns / calls, "unknown", WHY_NO_SHAPE.get(traced.no_shape or "", best.reason)
    if best.latency_ns and best.high_ns:
        is_slow = latency_ns > max(
            best.latency_ns * LARGEST_GAP, best.high_ns * USUAL_GAP, best.high_ns + LAUNCH_GAP_NS
        )
        verdict = "slow" if is_slow else "as_expected"
        if is_slow and kernel.family == "collective":
            verdict, reason = "unknown", WAITS
    return {
        "operation": kernel.name,
        "family": kernel.family,
        "axes": dict(kernel.axes),
        "dtype": kernel.dtype,
        "calls": calls,
        "total_ns": total_ns,
        "copy_ns": round(traced.copy_us * 1e3, 3),
        "share": (traced.kernel_us + traced.copy_us) / whole_us,
        "latency_ns": latency_ns,
        "expected_ns": best.latency_ns,
        "low_ns": best.low_ns,
        "high_ns": best.high_ns,
        "verdict": verdict,
        "saving_ns": (latency_ns - (best.latency_ns or 0)) * calls if verdict == "slow" else 0.0,
        "gpu": gpu,
        "library": best.library if best.latency_ns else None,
        "version": best.slice.version if best.slice and best.latency_ns else None,
        "basis": best.basis,
        "dims": traced.dims,
        "no_shape": traced.no_shape,
        "reason": reason,
    }
