"""Attention over the keys that an indexer chooses, or over compressed ones.

The libraries' tables time such a block whole, with its projections. Without a table it is priced by its parts.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from warehouse.kernels.dtypes import dtype_bytes
from warehouse.workloads.blocks.attention import Attention, LatentAttention
from warehouse.workloads.blocks.block import Block, Formats, Kernels, Layout, Linear, Step
from warehouse.workloads.blocks.formats import Format
from warehouse.workloads.kernels import ACTIVATIONS, Choice, Kernel

SCALE_BYTES = 4
"""An fp8 key has one scale for each 128 values."""


class Indexer(NamedTuple):
    heads: int
    dim: int

    @property
    def key_bytes(self) -> int:
        return self.dim + SCALE_BYTES

    def linears(self, hidden: int, q_rank: int) -> list[Linear]:
        return [
            Linear("index_q", self.heads * self.dim, q_rank or hidden, ("indexer.wq_b",)),
            Linear("index_weights", self.heads, hidden),
        ]

    def scoring(self, step: Step, every: int = 1) -> Kernel:
        """It scores each key once, which is attention's work on keys and values of half its width."""
        half = -(-self.dim // 2)
        axes = {"heads": self.heads, "kv_heads": 1, "qk_dim": half, "v_dim": half}
        return _assumed("indexer", "attention", step, -(-step.context // every), axes, "fp8")


@dataclass(frozen=True)
class SparseLatentAttention(LatentAttention):
    """DeepSeek-V3.2's and GLM-5's. A layer without an indexer takes an earlier layer's choice."""

    top_k: int = 0
    indexer: Indexer | None = None

    def linears(self, layout: Layout) -> list[Linear]:
        if not self.indexer:
            return super().linears(layout)
        keys = Linear("index_k", self.indexer.dim, self.hidden, ("indexer.wk",))
        return [*self.indexer.linears(self.hidden, self.q_rank), keys, *super().linears(layout)]

    def kernels(self, step: Step, formats: Formats) -> Kernels:
        axes = {"variant": "dsa", "top_k": self.top_k, "indexer": bool(self.indexer)}
        yield _whole_or_parts(self, step, self.heads, axes, formats["q_up"], super().kernels(step, formats))

    def mixing(self, step: Step) -> Kernels:
        if self.indexer:
            yield self.indexer.scoring(step)
        axes = {"heads": step.layout.part(self.heads), "latent_dim": self.kv_rank, "rope_dim": self.rope_dim}
        yield _assumed("attention", "mla", step, self.top_k, axes | {"absorbed": True}, step.kv_dtype)

    def cache_bytes(self, layout: Layout, length: int, kv_dtype: str) -> float:
        entry = _entry_bytes(self.kv_rank, self.rope_dim, kv_dtype, scale_bytes=self.kv_rank // 128 * SCALE_BYTES)
        return length * (entry + (self.indexer.key_bytes if self.indexer else 0))


@dataclass(frozen=True)
class CompressedAttention(Block):
    """DeepSeek-V4's: one wide KV head, over a window and over an entry for every `ratio` earlier tokens."""

    heads: int
    head_dim: int
    rope_dim: int
    q_rank: int
    output_groups: int
    output_rank: int
    window: int
    ratio: int
    top_k: int
    indexer: Indexer | None

    def linears(self, layout: Layout) -> list[Linear]:
        groups, group_width = layout.part(self.output_groups), self.heads * self.head_dim // self.output_groups
        found = [
            Linear("latent_down", self.q_rank + self.head_dim, self.hidden, ("wq_a",)),
            Linear("q_up", layout.part(self.heads) * self.head_dim, self.q_rank, ("wq_b",)),
        ]
        if self.indexer:  # Its compressors overlap, which doubles them.
            found += self.indexer.linears(self.hidden, self.q_rank)
            found.append(Linear("compressor", 4 * (self.head_dim + self.indexer.dim), self.hidden))
        elif self.ratio:
            found.append(Linear("compressor", 2 * self.head_dim, self.hidden))
        found.append(Linear("output_down", groups * self.output_rank, group_width, ("wo_a",)))
        return [*found, Linear("output", self.hidden, groups * self.output_rank, ("wo_b",))]

    def kernels(self, step: Step, formats: Formats) -> Kernels:
        """No table has a layer that keeps only its window, so that of the higher ratio stands for it."""
        axes = {"variant": "csa", "top_k": self.top_k} if self.indexer else {"variant": "hca"}
        yield _whole_or_parts(self, step, self.heads, axes, formats["q_up"], super().kernels(step, formats))

    def mixing(self, step: Step) -> Kernels:
        entries = step.context // self.ratio if self.ratio else 0
        if self.indexer:
            entries = min(entries, self.top_k)
            yield self.indexer.scoring(step, self.ratio)
        sizes = {"latent_dim": self.head_dim - self.rope_dim, "rope_dim": self.rope_dim, "absorbed": True}
        axes = {"heads": step.layout.part(self.heads), **sizes}
        yield _assumed("attention", "mla", step, self.window + entries, axes, step.kv_dtype)

    def cache_bytes(self, layout: Layout, length: int, kv_dtype: str) -> float:
        entry = _entry_bytes(self.head_dim - self.rope_dim, self.rope_dim, kv_dtype, scale_bytes=self.head_dim // 64)
        compressed = entry + (self.indexer.key_bytes if self.indexer else 0)
        return min(self.window, length) * entry + (length / self.ratio * compressed if self.ratio else 0)

    def heads_to_divide(self) -> dict[str, int]:
        return {"attention heads": self.heads, "output groups": self.output_groups}


@dataclass(frozen=True)
class BlockSparseAttention(Attention):
    """MiniMax-M3's: each KV head chooses whole blocks of keys."""

    top_k: int = 0
    index_dim: int = 0

    def linears(self, layout: Layout) -> list[Linear]:
        qkv, output = super().linears(layout)
        return [qkv._replace(n=qkv.n + (layout.part(self.kv_heads) + 1) * self.index_dim), output]

    def kernels(self, step: Step, formats: Formats) -> Kernels:
        axes = {"variant": "msa", "top_k": self.top_k}
        yield _whole_or_parts(self, step, self.heads, axes, formats["qkv"], super().kernels(step, formats))

    def mixing(self, step: Step) -> Kernels:
        part = step.layout.part
        yield replace(Indexer(part(self.kv_heads), self.index_dim).scoring(step), dtype=ACTIVATIONS)
        axes = {"heads": part(self.heads), "kv_heads": part(self.kv_heads), "qk_dim": self.qk_dim, "v_dim": self.v_dim}
        yield _assumed("attention", "attention", step, self.top_k, axes, step.kv_dtype)

    def cache_bytes(self, layout: Layout, length: int, kv_dtype: str) -> float:
        return super().cache_bytes(layout, length, kv_dtype) + length * self.index_dim * dtype_bytes(ACTIVATIONS)


@dataclass(frozen=True)
class HyperConnections(Block):
    """DeepSeek-V4's several residual streams, which are mixed before and after both blocks of a layer."""

    streams: int
    norms = 0

    def linears(self, layout: Layout) -> list[Linear]:
        return [Linear("stream_mixing", (2 + self.streams) * self.streams, self.streams * self.hidden, copies=2)]

    def kernels(self, step: Step, formats: Formats) -> Kernels:
        for stage in ("pre", "post"):
            axes = {"stage": stage, "tokens": step.tokens, "hidden": self.hidden, "streams": self.streams}
            yield Kernel(f"streams_{stage}", "hyper_connection", axes, ACTIVATIONS)

    def collectives(self, step: Step) -> Kernels:
        yield from ()


def _whole_or_parts(
    block: Block, step: Step, heads: int, axes: dict[str, Any], weights: Format, parts: Kernels
) -> Choice:
    sizes = {"heads": step.layout.part(heads), "hidden": block.hidden, "weights": weights.name}
    whole = Kernel(f"{axes['variant']}_attention", f"sparse_{step.phase}", step.lengths | sizes | axes, step.kv_dtype)
    return Choice(([whole], [part for part in parts if isinstance(part, Kernel)]))


def _assumed(name: str, kind: str, step: Step, most_keys: int, axes: dict[str, Any], dtype: str) -> Kernel:
    """The work of dense attention over as many keys. Its tables would not do, since their keys lie side by side."""
    return Kernel(name, f"{kind}_{step.phase}", step.lengths | axes | {"window": most_keys}, dtype, has_tables=False)


def _entry_bytes(latent_dim: int, rope_dim: int, kv_dtype: str, scale_bytes: int) -> float:
    """As FlashMLA stores it, with the rotated part in bf16."""
    scales = 0 if kv_dtype == ACTIVATIONS else scale_bytes
    return latent_dim * dtype_bytes(kv_dtype) + rope_dim * dtype_bytes(ACTIVATIONS) + scales
