"""A model on some GPUs under some load: one GPU's kernels, and its memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from warehouse.core.database import Row
from warehouse.errors import UsageError
from warehouse.workloads.blocks.attention import Attention
from warehouse.workloads.blocks.block import PREFILL, Layout, Step, gemm
from warehouse.workloads.blocks.feed_forward import Experts
from warehouse.workloads.blocks.sparse import CompressedAttention, SparseLatentAttention
from warehouse.workloads.checkpoints.model import Model
from warehouse.workloads.checkpoints.quantisation import LM_HEAD
from warehouse.workloads.kernels import ACTIVATIONS, Choice, Kernel

USUAL_NODE = 8
USABLE_MEMORY = 0.9
"""The share that servers give to weights and cache by default."""


@dataclass(frozen=True)
class Deployment:
    model: Model
    tp: int = 1
    """The number of GPUs."""
    ep: int = 1
    dp: int = 1
    batch: int = 1
    input_tokens: int = 1024
    output_tokens: int = 1024

    def __post_init__(self) -> None:
        for name in ("tp", "ep", "dp", "batch", "input_tokens", "output_tokens"):
            if not 1 <= getattr(self, name) <= 2**24:
                raise UsageError(f"--{name.replace('_', '-')} takes a number from 1 to 2^24.")
        if self.tp % self.dp:
            raise UsageError(f"--dp {self.dp} must divide --tp, the number of GPUs. Give --tp {self.dp} or a multiple.")
        if self.ep > 1 and not self.model.has(Experts):
            raise UsageError(f"--ep {self.ep} splits experts, and {self.model.name} has none.")
        if problem := next(self._uneven_splits(), None):
            raise UsageError(problem)

    def _uneven_splits(self) -> Iterator[str]:
        layout, ways = self.layout, self.layout.tp
        split = f"--tp {self.tp}" if self.dp == 1 else f"--tp {self.tp} over --dp {self.dp}"
        for block, formats, _ in self.model.blocks:
            for what, count in block.heads_to_divide().items():
                if count % ways:
                    yield f"{split} does not divide the {count} {what} of {self.model.name}."
            if isinstance(block, Attention) and block.kv_heads % ways and ways % block.kv_heads:
                yield f"{split} neither divides the {block.kv_heads} KV heads nor is a multiple of them."
            if isinstance(block, Experts) and (self.tp % self.ep or block.count % self.ep):
                yield f"--ep {self.ep} must divide --tp, the number of GPUs, and the {block.count} experts."
            for linear in block.linears(layout) if ways > 1 else ():
                if linear.shard and linear.shard % (side := formats[linear.name].block):
                    yield (
                        f"{split} leaves each GPU {linear.shard:,} of the width of {linear.name}, which is no multiple "
                        f"of the block of {side} that shares a scale. Servers refuse that. Lower --tp, or raise --dp."
                    )

    @property
    def layout(self) -> Layout:
        return Layout(self.tp, self.ep, self.dp)

    @property
    def mean_context(self) -> int:
        return self.input_tokens + self.output_tokens // 2

    @property
    def group_batch(self) -> int:
        """The requests of the fullest data-parallel group."""
        return -(-self.batch // self.dp)

    @property
    def prefills_per_token(self) -> float:
        """The other requests' prefills, which hold up a request's tokens. The groups run theirs side by side."""
        return (self.group_batch - 1) / self.output_tokens

    @property
    def norms(self) -> int:
        return sum(each.layers * each.block.norms for each in self.model.blocks)

    def kv_dtype(self, library: str | None, gpu: Row) -> str:
        """What that server would use. The weights' dtype says nothing of it."""
        is_sglang_on_blackwell = library == "sglang" and gpu["architecture"].startswith("sm_10")
        is_fp8 = self.model.has(CompressedAttention) or (
            is_sglang_on_blackwell and self.model.has(SparseLatentAttention)
        )
        return self.model.cache_dtype or ("fp8" if is_fp8 else ACTIVATIONS)

    def step(self, phase: str, kv_dtype: str, gpus_per_node: int | None = None) -> Step:
        node = gpus_per_node or USUAL_NODE
        if phase == PREFILL:
            return Step(phase, self.layout, 1, self.input_tokens, self.dp * self.input_tokens, kv_dtype, node)
        return Step(phase, self.layout, self.group_batch, self.mean_context, self.batch, kv_dtype, node)

    def kernels(self, step: Step) -> Iterator[Choice]:
        def repeated(part: Kernel | Choice, times: int) -> Choice:
            ways = part.ways if isinstance(part, Choice) else [[part]]
            return Choice([[replace(k, calls=k.calls * times, phase=step.phase) for k in way] for way in ways])

        for block, formats, layers in self.model.blocks:
            yield from (repeated(part, layers) for part in block.kernels(step, formats))
        for block, _, layers in self.model.blocks:
            yield from (repeated(part, layers) for part in block.collectives(step))
        yield repeated(gemm(step, self.model.lm_head(self.layout), {LM_HEAD: self.model.head}, rows=step.batch), 1)

    def weight_bytes(self) -> float:
        """On one GPU."""
        return sum(count * stored.bits / 8 for (_, stored), count in self.model.weights(self.layout).items())

    def cache_bytes(self, kv_dtype: str) -> float:
        """On one GPU, when every request is at its full length. A recurrent layer's state counts too."""
        length = self.input_tokens + self.output_tokens
        each = sum(layers * block.cache_bytes(self.layout, length, kv_dtype) for block, _, layers in self.model.blocks)
        return self.group_batch * each
