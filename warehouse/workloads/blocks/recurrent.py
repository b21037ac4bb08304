"""Layers that keep a state of fixed size in place of a cache: a short convolution, and then a recurrence."""

from dataclasses import dataclass
from typing import ClassVar

from warehouse.kernels.dtypes import dtype_bytes
from warehouse.workloads.blocks.block import Block, Kernels, Layout, Linear, Step
from warehouse.workloads.kernels import ACTIVATIONS, Kernel


@dataclass(frozen=True)
class Recurrent(Block):
    """Mamba's groups and state size are the key heads and their width."""

    heads: int
    k_heads: int
    qk_dim: int
    v_dim: int
    convolution: int
    state_dtype: str = "fp32"
    variant: ClassVar[str]
    norms = 2  # Its output has a gated one.

    def width(self, layout: Layout) -> int:
        return layout.part(self.heads) * self.v_dim

    def channels(self, layout: Layout) -> int:
        return self.width(layout) + 2 * layout.part(self.k_heads) * self.qk_dim

    def mixing(self, step: Step) -> Kernels:
        axes = {"variant": self.variant, "phase": step.phase, "batch": step.batch, "seq_len": step.q_len}
        axes |= {"heads": step.layout.part(self.heads), "k_heads": step.layout.part(self.k_heads)}
        axes |= {"qk_dim": self.qk_dim, "v_dim": self.v_dim}
        for stage, dtype in (("convolution", ACTIVATIONS), ("recurrence", self.state_dtype)):
            yield Kernel(f"{self.variant}_{stage}", "linear_attention", axes | {"stage": stage}, dtype)

    def cache_bytes(self, layout: Layout, length: int, kv_dtype: str) -> float:
        last_inputs = (self.convolution - 1) * self.channels(layout) * dtype_bytes(ACTIVATIONS)
        return self.width(layout) * self.qk_dim * dtype_bytes(self.state_dtype) + last_inputs

    def heads_to_divide(self) -> dict[str, int]:
        return {f"{self.variant} heads": self.heads}

    def _output(self, layout: Layout) -> Linear:
        width = self.width(layout)
        return Linear(f"{self.variant}_output", self.hidden, width, ("out_proj", "o_proj"), shard=width)


@dataclass(frozen=True)
class GatedDeltaNet(Recurrent):
    variant = "gdn"

    def linears(self, layout: Layout) -> list[Linear]:
        inputs = self.channels(layout) + self.width(layout)
        return [
            Linear("gdn_input", inputs, self.hidden, ("in_proj_qkv", "in_proj_qkvz")),
            Linear("gdn_gates", 2 * layout.part(self.heads), self.hidden),
            self._output(layout),
        ]


@dataclass(frozen=True)
class KimiDeltaAttention(Recurrent):
    has_full_gate: bool = False
    variant = "kda"

    def linears(self, layout: Layout) -> list[Linear]:
        width, low_rank_gates = self.width(layout), 1 if self.has_full_gate else 2
        return [
            Linear("kda_input", (4 if self.has_full_gate else 3) * width, self.hidden, ("q_proj",)),
            Linear("kda_gates_down", self.heads + low_rank_gates * self.qk_dim, self.hidden),
            Linear("kda_gates_up", low_rank_gates * width, self.qk_dim),
            self._output(layout),
        ]


@dataclass(frozen=True)
class Mamba2(Recurrent):
    variant = "mamba2"

    def linears(self, layout: Layout) -> list[Linear]:
        inputs = self.channels(layout) + self.width(layout) + layout.part(self.heads)
        return [Linear("mamba2_input", inputs, self.hidden, ("in_proj",)), self._output(layout)]
