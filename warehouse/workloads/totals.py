"""From the costs of a server's kernels to its times."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from warehouse.workloads.blocks.block import DECODE, PREFILL
from warehouse.workloads.costs import Cost, Server

SMALL_KERNEL_BYTES = 10
"""Moved for each hidden value of a token at a norm: it reads and writes two bf16 tensors, and RoPE adds some."""
UNKNOWN_GB_PER_S = 3_000


@dataclass(frozen=True)
class Constants:
    """Fitted on all measured deployments. `python -m benchmarks.serving` prints them."""

    norm_ns: float = 10_400
    """The fixed cost of a norm, the RoPE or activation that goes with it, and the gaps between kernels."""
    fused_norm_ns: float = 0
    """The same in TensorRT-LLM, which fuses most of them into the kernels on either side."""


class Totals(NamedTuple):
    """One that would lack a kernel is None."""

    prefill_ms: float | None
    decode_step_ms: float | None
    tpot_ms: float | None


def small_kernels_ns(server: Server, phase: str, constants: Constants) -> float:
    """Of one norm and its neighbours. No table has them."""
    deployment = server.deployment
    tokens = deployment.input_tokens if phase == PREFILL else deployment.group_batch
    moved = SMALL_KERNEL_BYTES * tokens * deployment.model.hidden
    fixed_ns = constants.fused_norm_ns if server.library == "trtllm" else constants.norm_ns
    return fixed_ns + moved / (server.gpu.figures["memory_gb_per_s"] or UNKNOWN_GB_PER_S)


def totals(server: Server, costs: Sequence[Cost], constants: Constants) -> Totals:
    def total_ms(phase: str) -> float | None:
        times = [(cost.latency_ns or 0) * cost.kernel.calls for cost in costs if cost.kernel.phase == phase]
        small_ns = server.deployment.norms * small_kernels_ns(server, phase, constants)
        return (sum(times) + small_ns) / 1e6 if all(times) else None

    prefill, step, prefills = total_ms(PREFILL), total_ms(DECODE), server.deployment.prefills_per_token
    return Totals(prefill, step, step + prefills * (prefill or 0) if step and (prefill or not prefills) else None)
