"""A block knows its weights, its kernels for a step and a layout, and what it keeps of a request."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from warehouse.kernels.dtypes import dtype_bytes
from warehouse.workloads.blocks.formats import BF16, Format
from warehouse.workloads.kernels import ACTIVATIONS, Choice, Kernel

PREFILL, DECODE = "prefill", "decode"
Formats = Mapping[str, Format]
"""By the name of a linear layer."""
Kernels = Iterator[Kernel | Choice]


@dataclass(frozen=True)
class Layout:
    gpus: int = 1
    ep: int = 1
    dp: int = 1

    @property
    def tp(self) -> int:
        """How many GPUs share a request, and every weight but the routed experts."""
        return self.gpus // self.dp

    def part(self, size: int) -> int:
        """One GPU's. Where there are fewer heads than GPUs, each has a copy of one."""
        return -(-size // self.tp)


@dataclass(frozen=True)
class Step:
    """The prefill of one request in each group, or one more token for each request of a batch."""

    phase: str
    layout: Layout
    batch: int
    """Of one data-parallel group."""
    context: int
    all_tokens: int
    """Of all groups."""
    kv_dtype: str
    gpus_per_node: int

    @property
    def q_len(self) -> int:
        return self.context if self.phase == PREFILL else 1

    @property
    def tokens(self) -> int:
        return self.batch * self.q_len

    @property
    def lengths(self) -> dict[str, Any]:
        return {"batch": self.batch, "q_len": self.q_len, "kv_len": self.context}


class Linear(NamedTuple):
    """One GPU's share of a linear layer, or of several that a server fuses."""

    name: str
    n: int
    k: int
    modules: tuple[str, ...] = ()
    """What checkpoints call it within its block. Without a name it is never quantised."""
    shard: int | None = None
    """The size that was divided among the GPUs, where block scaling must divide it in turn."""
    copies: int = 1


@dataclass(frozen=True)
class Block:
    hidden: int
    containers: ClassVar[tuple[str, ...]] = ("self_attn", "linear_attn", "attn", "attention", "mixer")
    """What checkpoints call it within a layer."""
    norms: ClassVar[int] = 1
    """Over all of a token's values. No table has them, or the small kernels around them."""

    def linears(self, layout: Layout) -> list[Linear]:
        """The one that gives its output is last."""
        raise NotImplementedError

    def mixing(self, step: Step) -> Kernels:
        """The kernels before that last one, besides its other linear layers."""
        yield from ()

    def cache_bytes(self, layout: Layout, length: int, kv_dtype: str) -> float:
        """What one GPU keeps of one request."""
        return 0

    def heads_to_divide(self) -> dict[str, int]:
        """The counts that must be multiples of the GPUs that share a request."""
        return {}

    def kernels(self, step: Step, formats: Formats) -> Kernels:
        *first, last = (gemm(step, linear, formats) for linear in self.linears(step.layout))
        yield from (*first, *self.mixing(step), last)

    def collectives(self, step: Step) -> Kernels:
        if step.layout.tp > 1:
            yield collective("all_reduce", step.layout.tp, step.tokens * self.hidden)


def gemm(step: Step, linear: Linear, formats: Formats, rows: int | None = None) -> Kernel:
    stored, axes = formats.get(linear.name, BF16), {"m": rows or step.tokens, "n": linear.n, "k": linear.k}
    return Kernel(linear.name, "gemm", axes, stored.name, is_weight_only=stored.is_weight_only)


def collective(kind: str, gpus: int, values: int) -> Kernel:
    axes = {"kind": kind, "gpus": gpus, "bytes": int(values * dtype_bytes(ACTIVATIONS))}
    return Kernel(kind, "collective", axes, ACTIVATIONS)
