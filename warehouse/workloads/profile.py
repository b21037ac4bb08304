"""A trace's operations, each beside the time that the libraries' tables expect."""

import os

from warehouse.core.database import Row
from warehouse.errors import BadInputError, UsageError
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.workloads.kernels import priced
from warehouse.workloads.trace_events import read_trace
from warehouse.workloads.trace_kernels import WHY_NO_SHAPE, Traced, traced_kernels

USUAL_GAP, LARGEST_GAP, LAUNCH_GAP_NS = 1.16, 1.6, 3_000
"""Sound GEMMs in traces took up to 16% longer than in sweeps, once 58%, and short ones up to 3 µs longer."""
WAITS = "A collective's time includes waiting for the other ranks, so the gap may be theirs."


def profile_trace(estimator: Estimator, path: str | os.PathLike[str], gpu: str | None = None) -> list[Row]:
    """A row for each operation and shape: the largest possible saving first, and then the most time."""
    try:
        trace = read_trace(path)
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None
    if not (gpu := gpu or trace.gpu):
        raise UsageError(f"{path} does not name its GPU. Give it, as in --gpu mi300x.")
    traced = traced_kernels(trace)
    whole = sum(each.kernel_us + each.copy_us for each in traced) or 1
    answers = priced(estimator, [each.kernel for each in traced], gpu)
    found = [_row(each, best, gpu, whole) for each, (best, *_) in zip(traced, answers, strict=True)]
    return sorted(found, key=lambda row: (-row["saving_ns"], -row["share"], row["operation"]))


def _row(traced: Traced, best: Estimate, gpu: str, whole_us: float) -> Row:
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
