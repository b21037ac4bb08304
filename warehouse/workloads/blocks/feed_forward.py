"""MLPs and experts, and the exchange of tokens that experts need under data parallelism."""

from dataclasses import dataclass, replace

from warehouse.workloads.blocks.block import PREFILL, Block, Formats, Kernels, Layout, Linear, Step, collective, gemm
from warehouse.workloads.kernels import ACTIVATIONS, Choice, Kernel

CONTAINERS: tuple[str, ...] = ("mlp", "ffn", "block_sparse_moe", "feed_forward", "moe", "mixer")
SHARED = ("shared_experts", "shared_expert", "share_expert")
EXPERTS = ("experts.0.gate_proj", "experts.0.up_proj", "experts.0.w1", "experts.gate_up_proj")


@dataclass(frozen=True)
class Mlp(Block):
    width: int
    is_gated: bool = True
    containers = CONTAINERS

    def linears(self, layout: Layout) -> list[Linear]:
        width = layout.part(self.width)
        name, inputs = ("gate_up", 2 * width) if self.is_gated else ("up", width)
        return [
            Linear(name, inputs, self.hidden, ("up_proj", "gate_up_proj", "w3"), shard=width),
            Linear("down", self.hidden, width, ("down_proj", "w2"), shard=width),
        ]


@dataclass(frozen=True)
class Experts(Block):
    count: int
    top_k: int
    width: int
    shared_width: int = 0
    is_gated: bool = True
    latent: int = 0
    """The routed experts' own hidden size, if their tokens are projected down to one."""
    block: int = 1
    """Block scaling pads one GPU's share of the width to a multiple of this."""
    containers = CONTAINERS

    def linears(self, layout: Layout) -> list[Linear]:
        matrices, hidden = 3 if self.is_gated else 2, self.latent or self.hidden
        found = [
            Linear("router", self.count, self.hidden),
            Linear("experts", matrices * self.padded_share(layout), hidden, EXPERTS, copies=self.count // layout.ep),
        ]
        if self.latent:
            down = ("fc1_latent_proj", "routed_expert_down_proj")
            found.append(Linear("experts_down", self.latent, self.hidden, down))
            found.append(Linear("experts_up", self.hidden, self.latent, ("fc2_latent_proj", "routed_expert_up_proj")))
        for linear in Mlp(self.hidden, self.shared_width, self.is_gated).linears(layout) if self.shared_width else ():
            found.append(linear._replace(name=f"shared_{linear.name}", modules=self._shared_names(linear)))
        return found

    def share(self, layout: Layout) -> int:
        """Of an expert's width."""
        return -(-self.width * layout.ep // layout.gpus)

    def padded_share(self, layout: Layout) -> int:
        return -(-self.share(layout) // self.block) * self.block

    def kernels(self, step: Step, formats: Formats) -> Kernels:
        for linear in self.linears(step.layout):
            yield self._routed(step, formats) if linear.name == "experts" else gemm(step, linear, formats)

    def collectives(self, step: Step) -> Kernels:
        layout = step.layout
        if layout.dp == 1:
            yield from super().collectives(step)
            return
        # Every group's tokens are padded to the longest's.
        values = step.tokens * layout.dp * (self.latent or self.hidden)
        gathered = [collective(kind, layout.gpus, values) for kind in ("all_gather", "reduce_scatter")]
        if layout.gpus <= step.gpus_per_node or layout.ep < layout.gpus:
            yield from gathered
            return
        deep_ep = ["throughput", "low_latency"] if step.phase == PREFILL else ["low_latency"]
        ways = [self._exchange(step, mode, "dispatch", "combine") for mode in deep_ep]
        yield Choice((self._exchange(step, "nvlink", "prepare", "dispatch", "combine"), *ways, gathered))
        if layout.tp > 1:
            yield collective("all_gather", layout.tp, step.tokens * self.hidden)

    def _routed(self, step: Step, formats: Formats) -> Kernel:
        layout, stored = step.layout, formats["experts"]
        axes = {
            "tokens": step.all_tokens,
            "hidden": self.latent or self.hidden,
            "intermediate": self.padded_share(layout),
            "experts": self.count // layout.ep,
            "top_k": self.top_k,
            "tp": layout.gpus // layout.ep,
            "ep": layout.ep,
        }
        kernel = Kernel("experts", "moe", axes, stored.name, is_weight_only=stored.is_weight_only)
        return kernel if self.is_gated else replace(kernel, axes=axes | {"gated": False})

    def _exchange(self, step: Step, mode: str, *stages: str) -> list[Kernel]:
        axes = {
            "mode": mode,
            "nodes": -(-step.layout.gpus // step.gpus_per_node),
            "tokens": step.layout.part(step.tokens),
        }
        axes |= {"hidden": self.latent or self.hidden, "top_k": self.top_k, "experts": self.count}
        return [Kernel(stage, "expert_exchange", axes | {"stage": stage}, ACTIVATIONS) for stage in stages]

    def _shared_names(self, linear: Linear) -> tuple[str, ...]:
        return tuple(f"{shared}.{module}" for shared in SHARED for module in linear.modules)


@dataclass(frozen=True)
class ExpertsBesideMlp(Experts):
    """Gemma 4's. Its shared expert is the layer's `mlp`, and the routed ones lie outside that."""

    containers = ("",)

    def _shared_names(self, linear: Linear) -> tuple[str, ...]:
        return tuple(f"mlp.{module}" for module in linear.modules)
