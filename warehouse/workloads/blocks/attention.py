"""Attention over all the keys that its mask allows: ordinary, and in a latent space."""

from dataclasses import dataclass, replace

from warehouse.kernels.dtypes import dtype_bytes
from warehouse.workloads.blocks.block import DECODE, Block, Formats, Kernels, Layout, Linear, Step, gemm
from warehouse.workloads.kernels import Kernel


@dataclass(frozen=True)
class Attention(Block):
    heads: int
    kv_heads: int
    qk_dim: int
    v_dim: int
    window: int | None = None
    is_chunked: bool = False
    """Whether the window is a chunk, of which a token sees only its own."""
    is_gated: bool = False
    are_keys_values: bool = False
    """Whether one projection gives both. They are still cached apart."""
    is_beside_mlp: bool = False
    """Then the two outputs are added before they are reduced."""

    def linears(self, layout: Layout) -> list[Linear]:
        heads, kv_heads = layout.part(self.heads), layout.part(self.kv_heads)
        queries = heads * self.qk_dim + (heads * self.v_dim if self.is_gated else 0)
        keys_and_values = kv_heads * (self.qk_dim + (0 if self.are_keys_values else self.v_dim))
        return [
            Linear("qkv", queries + keys_and_values, self.hidden, ("q_proj", "qkv_proj")),
            Linear("output", self.hidden, heads * self.v_dim, ("o_proj",), shard=heads * self.v_dim),
        ]

    def mixing(self, step: Step) -> Kernels:
        part, window = step.layout.part, self.window or step.context
        axes = {"heads": part(self.heads), "kv_heads": part(self.kv_heads), "qk_dim": self.qk_dim, "v_dim": self.v_dim}
        name = "chunked_attention" if self.is_chunked else "windowed_attention" if self.window else "attention"
        kernel = Kernel(name, f"attention_{step.phase}", step.lengths | axes, step.kv_dtype)
        if step.phase == DECODE or window >= step.context:
            yield replace(kernel, axes={**kernel.axes, "kv_len": min(window, step.context)})
        elif self.is_chunked:
            chunks, rest = divmod(step.context, window)
            yield replace(kernel, axes={**kernel.axes, "q_len": window, "kv_len": window}, calls=chunks)
            if rest:
                yield replace(kernel, axes={**kernel.axes, "q_len": rest, "kv_len": rest})
        else:
            yield replace(kernel, axes={**kernel.axes, "window": window})

    def cache_bytes(self, layout: Layout, length: int, kv_dtype: str) -> float:
        values = layout.part(self.kv_heads) * (self.qk_dim + self.v_dim)
        return min(self.window or length, length) * values * dtype_bytes(kv_dtype)

    def heads_to_divide(self) -> dict[str, int]:
        return {"attention heads": self.heads}

    def collectives(self, step: Step) -> Kernels:
        if not self.is_beside_mlp:
            yield from super().collectives(step)


@dataclass(frozen=True)
class LatentAttention(Block):
    """MLA. Every GPU of a group caches the whole latent."""

    heads: int
    q_rank: int
    kv_rank: int
    nope_dim: int
    rope_dim: int
    v_dim: int
    is_gated: bool = False

    def linears(self, layout: Layout) -> list[Linear]:
        heads, latent = layout.part(self.heads), self.kv_rank + self.rope_dim
        gate = [Linear("attention_gate", heads * self.v_dim, self.hidden, ("g_proj",))] if self.is_gated else []
        return [
            Linear("latent_down", self.q_rank + latent, self.hidden, ("kv_a_proj_with_mqa",)),
            Linear("q_up", heads * (self.nope_dim + self.rope_dim), self.q_rank or self.hidden, ("q_b_proj", "q_proj")),
            Linear("kv_up", heads * (self.nope_dim + self.v_dim), self.kv_rank, ("kv_b_proj",)),
            *gate,
            Linear("output", self.hidden, heads * self.v_dim, ("o_proj",), shard=heads * self.v_dim),
        ]

    def kernels(self, step: Step, formats: Formats) -> Kernels:
        heads = step.layout.part(self.heads)
        for kernel in super().kernels(step, formats):
            if step.phase == DECODE and isinstance(kernel, Kernel) and kernel.name == "kv_up":
                # A small GEMM for each head, priced as one GEMM with the same weights and arithmetic.
                yield gemm(step, Linear("absorb_k", heads * self.kv_rank, self.nope_dim), formats)
                yield gemm(step, Linear("absorb_v", heads * self.v_dim, self.kv_rank), formats)
            else:
                yield kernel

    def mixing(self, step: Step) -> Kernels:
        axes = {"heads": step.layout.part(self.heads), "latent_dim": self.kv_rank, "rope_dim": self.rope_dim}
        yield Kernel("attention", f"mla_{step.phase}", step.lengths | axes, step.kv_dtype)

    def cache_bytes(self, layout: Layout, length: int, kv_dtype: str) -> float:
        return length * (self.kv_rank + self.rope_dim) * dtype_bytes(kv_dtype)

    def heads_to_divide(self) -> dict[str, int]:
        return {"attention heads": self.heads}
