"""A deployment's kernels as the rows of an answer, each with what its time rests on."""

from collections.abc import Sequence
from typing import Any, TypedDict

from warehouse.core.wording import joined
from warehouse.timings.estimates.estimator import Estimate
from warehouse.timings.estimates.rows import EAGER
from warehouse.workloads.blocks.block import DECODE, PREFILL
from warehouse.workloads.costs import BETWEEN_GPUS, SAME_WORK, Cost, Server, assumed_share_of_peak
from warehouse.workloads.kernels import ACTIVATIONS, Kernel
from warehouse.workloads.totals import Totals, small_kernels_ns

ASSUMED = "assumed"


class KernelRow(TypedDict):
    name: str
    phase: str | None
    family: str | None
    axes: dict[str, Any]
    dtype: str | None
    calls: int
    latency_ns: float | None
    low_ns: float | None
    high_ns: float | None
    total_ns: float | None
    basis: str | None
    library: str | None
    version: str | None
    is_borrowed: bool
    bound_ns: float | None
    best_ns: float | None
    best_high_ns: float | None
    best_library: str | None
    note: str | None
    share: float | None
    calls_per_token: float


def kernel_rows(server: Server, costs: Sequence[Cost], norm_ns: float, totals: Totals) -> list[KernelRow]:
    deployment, rows = server.deployment, []
    for phase, total_ms, times_a_token in (
        (PREFILL, totals.prefill_ms, deployment.prefills_per_token),
        (DECODE, totals.decode_step_ms, 1),
    ):
        small = Kernel("small_kernels", None, {}, None, deployment.norms, phase)
        own = [cost for cost in costs if cost.kernel.phase == phase]
        own.append(Cost(small, (), {}, latency_ns=small_kernels_ns(server, phase, norm_ns)))
        rows += [_row(server, cost, total_ms, times_a_token) for cost in own]
    return rows


def _row(server: Server, cost: Cost, total_ms: float | None, times_a_token: float) -> KernelRow:
    kernel, ns, fastest = cost.kernel, cost.latency_ns, cost.best()
    used = cost.used.estimate(cost.sizes, ns) if cost.used and ns else Estimate(None, basis=ASSUMED if ns else None)
    best = used if fastest is cost.used or not fastest else fastest.estimate(cost.sizes, cost.ns_by(fastest))
    return KernelRow(
        name=kernel.name,
        phase=kernel.phase,
        family=kernel.family,
        axes=dict(kernel.axes),
        dtype=kernel.dtype,
        calls=kernel.calls,
        latency_ns=ns,
        low_ns=used.low_ns,
        high_ns=used.high_ns,
        total_ns=ns and ns * kernel.calls,
        basis=used.basis,
        library=used.library,
        version=used.slice.version if used.slice else None,
        is_borrowed=bool(_why_borrowed(server, cost)),
        bound_ns=cost.bound_ns,
        best_ns=best.latency_ns,
        best_high_ns=best.high_ns,
        best_library=best.library,
        note=_note(server, cost),
        share=ns * kernel.calls / 1e6 / total_ms if ns and total_ms else None,
        calls_per_token=kernel.calls * times_a_token,
    )


def _why_borrowed(server: Server, cost: Cost) -> str | None:
    if not cost.used:
        return None
    piece = cost.used.piece
    if piece.library != server.library:
        why = "timed it only eagerly" if server.library in cost.curves else "has no table for it"
        return f"The time is {piece.library}'s, since {server.library or 'the library'} {why}."
    if server.version not in (None, piece.version):
        return f"The time is of version {piece.version}, since {server.version} has no table for it, or an eager one."
    return None


def _note(server: Server, cost: Cost) -> str | None:
    kernel = cost.kernel
    if not kernel.family:
        return None
    if not cost.latency_ns:
        if kernel.family in BETWEEN_GPUS:
            return f"No table has it for {kernel.axes.get('gpus', server.deployment.tp)} of these GPUs."
        return "No table has it, and the GPU's peaks are not known."
    if not cost.used:
        share = assumed_share_of_peak(kernel)
        return f"No table has it. It is assumed to take a launch, and run at {share:.0%} of the peak."
    piece, dtype = cost.used.piece, kernel.dtype or ""
    is_other_dtype = dtype in SAME_WORK and not piece.dtype.startswith(dtype) and kernel.family != "linear_attention"
    is_narrower = kernel.is_weight_only and piece.input_dtype != ACTIVATIONS
    return joined(
        _why_borrowed(server, cost),
        EAGER if piece.is_eager else None,
        f"Its table is of {piece.dtype_name}." if is_other_dtype or piece.scales_unlike(dtype) else None,
        f"Its table computes in {piece.input_dtype}, and this checkpoint in bf16." if is_narrower else None,
    )
