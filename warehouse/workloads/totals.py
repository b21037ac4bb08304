"""From the costs of a server's kernels to its times."""

from collections.abc import Sequence
from typing import NamedTuple

from warehouse.workloads.blocks.block import DECODE, PREFILL
from warehouse.workloads.costs import Cost, Server

SMALL_KERNEL_BYTES = 10
"""Moved for each hidden value of a token at a norm: it reads and writes two bf16 tensors, and RoPE adds some."""
UNKNOWN_GB_PER_S = 3_000


class Totals(NamedTuple):
    """One that would lack a kernel is None."""

    prefill_ms: float | None
    decode_step_ms: float | None
    tpot_ms: float | None


class KernelTotals(NamedTuple):
    """Without the fitted time of each norm."""

    prefill_ms: float
    decode_step_ms: float
    norms: int


def small_kernels_ns(server: Server, phase: str, norm_ns: float) -> float:
    """Of one norm and its neighbours. No table has them."""
    deployment = server.deployment
    tokens = deployment.input_tokens if phase == PREFILL else deployment.group_batch
    moved = SMALL_KERNEL_BYTES * tokens * deployment.model.hidden
    return norm_ns + moved / (server.gpu.figures["memory_gb_per_s"] or UNKNOWN_GB_PER_S)


def kernel_totals(server: Server, costs: Sequence[Cost]) -> KernelTotals | None:
    prefill_ms, decode_step_ms, _ = totals(server, costs, norm_ns=0)
    return KernelTotals(prefill_ms, decode_step_ms, server.deployment.norms) if prefill_ms and decode_step_ms else None


def totals(server: Server, costs: Sequence[Cost], norm_ns: float) -> Totals:
    def total_ms(phase: str) -> float | None:
        times = [(cost.latency_ns or 0) * cost.kernel.calls for cost in costs if cost.kernel.phase == phase]
        small_ns = server.deployment.norms * small_kernels_ns(server, phase, norm_ns)
        return (sum(times) + small_ns) / 1e6 if all(times) else None

    prefill, step, prefills = total_ms(PREFILL), total_ms(DECODE), server.deployment.prefills_per_token
    return Totals(prefill, step, step + prefills * (prefill or 0) if step and (prefill or not prefills) else None)
