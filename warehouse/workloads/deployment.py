"""A model on some GPUs under some load: one GPU's kernels, and its memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from warehouse.errors import UsageError
from warehouse.kernels.dtypes import dtype_bytes
from warehouse.workloads.architecture import Architecture, Latent
from warehouse.workloads.kernels import Kernel

PREFILL, DECODE = "prefill", "decode"
ACTIVATIONS = "bf16"
SCALES = {"nvfp4": 1 / 16, "mxfp4": 1 / 32}
"""Bytes of scale for each weight."""


@dataclass(frozen=True)
class Deployment:
    model: Architecture
    dtype: str
    kv_dtype: str
    tp: int
    ep: int
    batch: int
    input_tokens: int
    output_tokens: int

    def __post_init__(self) -> None:
        model, tp, ep = self.model, self.tp, self.ep
        for name in ("tp", "ep", "batch", "input_tokens", "output_tokens"):
            if not 1 <= getattr(self, name) <= 2**24:
                raise UsageError(f"--{name.replace('_', '-')} takes a number from 1 to 2^24.")
        if model.heads % tp:
            raise UsageError(f"--tp {tp} does not divide the {model.heads} attention heads of {model.name}.")
        if not model.latent and model.kv_heads % tp and tp % model.kv_heads:
            raise UsageError(f"--tp {tp} neither divides the {model.kv_heads} KV heads nor is a multiple of them.")
        if ep > 1 and not model.experts:
            raise UsageError(f"--ep {ep} splits experts, and {model.name} has none.")
        if model.experts and (tp % ep or model.experts.count % ep):
            raise UsageError(f"--ep {ep} must divide --tp, the number of GPUs, and the {model.experts.count} experts.")

    @property
    def mean_context(self) -> int:
        return self.input_tokens + self.output_tokens // 2

    @property
    def dense_dtype(self) -> str:
        """Checkpoints in mxfp4 quantise their experts alone."""
        return ACTIVATIONS if self.dtype == "mxfp4" and self.model.experts else self.dtype

    def tokens(self, phase: str) -> int:
        return self.input_tokens if phase == PREFILL else self.batch

    def kernels(self, phase: str) -> list[Kernel]:
        """Of one request's prefill, or of one decode step of the whole batch."""
        model, tokens = self.model, self.tokens(phase)
        attention = self._latent_attention(phase, model.latent) if model.latent else self._attention(phase)
        kernels = [*attention, *self._feed_forward(phase)]
        if self.tp > 1:
            axes = {"kind": "all_reduce", "gpus": self.tp, "bytes": 2 * tokens * model.hidden}
            kernels.append(Kernel("all_reduce", "collective", axes, ACTIVATIONS, 2 * model.layers, phase))
        head = {"m": 1 if phase == PREFILL else tokens, "n": self._part(model.vocabulary), "k": model.hidden}
        return [*kernels, Kernel("lm_head", "gemm", head, ACTIVATIONS, 1, phase)]

    def weight_bytes(self) -> float:
        """On one GPU."""
        total = 0.0 if self.model.has_tied_embeddings else 2.0 * self._part(self.model.vocabulary) * self.model.hidden
        for kernel in self.kernels(PREFILL):
            axes, each = kernel.axes, dtype_bytes(kernel.dtype or "") + SCALES.get(kernel.dtype or "", 0)
            if kernel.family == "gemm":
                total += kernel.calls * each * axes["n"] * axes["k"]
            elif kernel.family == "moe":
                total += kernel.calls * each * 3 * axes["experts"] * axes["hidden"] * axes["intermediate"]
        return total

    def cache_bytes(self) -> float:
        """On one GPU, when every request is at its full length."""
        model, length = self.model, self.input_tokens + self.output_tokens
        values = 2 * self._part(model.kv_heads) * model.head_dim
        values = model.latent.kv_rank + model.latent.rope_dim if model.latent else values
        kept = sum(layers * min(window or length, length) for window, layers in model.windows.items())
        return self.batch * kept * values * dtype_bytes(self.kv_dtype)

    def _part(self, size: int) -> int:
        return -(-size // self.tp)

    def _gemm(self, name: str, phase: str, n: int, k: int, calls: int, dtype: str | None = None) -> Kernel:
        return Kernel(name, "gemm", {"m": self.tokens(phase), "n": n, "k": k}, dtype or self.dense_dtype, calls, phase)

    def _lengths(self, phase: str) -> dict[str, Any]:
        if phase == PREFILL:
            return {"batch": 1, "q_len": self.input_tokens, "kv_len": self.input_tokens}
        return {"batch": self.batch, "q_len": 1, "kv_len": self.mean_context}

    def _attention(self, phase: str) -> Iterator[Kernel]:
        model = self.model
        heads, kv_heads = self._part(model.heads), self._part(model.kv_heads)
        yield self._gemm("qkv", phase, (heads + 2 * kv_heads) * model.head_dim, model.hidden, model.layers)
        for window, layers in model.windows.items():
            axes = self._lengths(phase) | {"heads": heads, "kv_heads": kv_heads, "qk_dim": model.head_dim}
            name, axes = ("windowed_attention", axes | {"window": window}) if window else ("attention", axes)
            yield Kernel(name, f"attention_{phase}", axes, self.kv_dtype, layers, phase)
        yield self._gemm("output", phase, model.hidden, heads * model.head_dim, model.layers)

    def _latent_attention(self, phase: str, latent: Latent) -> Iterator[Kernel]:
        hidden, layers, heads = self.model.hidden, self.model.layers, self._part(self.model.heads)
        yield self._gemm("latent_down", phase, latent.q_rank + latent.kv_rank + latent.rope_dim, hidden, layers)
        yield self._gemm("q_up", phase, heads * (latent.nope_dim + latent.rope_dim), latent.q_rank or hidden, layers)
        if phase == PREFILL:
            yield self._gemm("kv_up", phase, heads * (latent.nope_dim + latent.v_dim), latent.kv_rank, layers)
        else:  # A small GEMM for each head, priced as one GEMM with the same weights and arithmetic.
            yield self._gemm("absorb_k", phase, heads * latent.kv_rank, latent.nope_dim, layers, ACTIVATIONS)
            yield self._gemm("absorb_v", phase, heads * latent.v_dim, latent.kv_rank, layers, ACTIVATIONS)
        axes = self._lengths(phase) | {"heads": heads, "latent_dim": latent.kv_rank, "rope_dim": latent.rope_dim}
        yield Kernel("attention", f"mla_{phase}", axes, self.kv_dtype, layers, phase)
        yield self._gemm("output", phase, hidden, heads * latent.v_dim, layers)

    def _feed_forward(self, phase: str) -> Iterator[Kernel]:
        model, experts = self.model, self.model.experts
        dense = [("", model.intermediate, model.layers - (experts.layers if experts else 0))]
        if experts and experts.layers:
            split = self.tp // self.ep
            axes = {
                "tokens": self.tokens(phase),
                "hidden": model.hidden,
                "intermediate": experts.intermediate // split,
                "experts": experts.count // self.ep,
                "top_k": experts.top_k,
                "tp": split,
                "ep": self.ep,
            }
            yield self._gemm("router", phase, experts.count, model.hidden, experts.layers, ACTIVATIONS)
            yield Kernel("experts", "moe", axes, self.dtype, experts.layers, phase)
            dense.append(("shared_", experts.shared_intermediate, experts.layers))
        for prefix, width, layers in dense:
            if width and layers:
                yield self._gemm(f"{prefix}gate_up", phase, 2 * self._part(width), model.hidden, layers)
                yield self._gemm(f"{prefix}down", phase, model.hidden, self._part(width), layers)
