"""What serving a model costs on each GPU and library, kernel by kernel."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from warehouse.core.database import Row
from warehouse.core.limits import GIB
from warehouse.errors import BadInputError, UsageError, WarehouseError
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.timings.estimates.peaks import bound_ns
from warehouse.timings.estimates.rows import EAGER
from warehouse.workloads.architecture import architecture_of, stored_dtype
from warehouse.workloads.configs import read_config
from warehouse.workloads.deployment import ACTIVATIONS, DECODE, PREFILL, Deployment
from warehouse.workloads.kernels import Kernel, priced

Config = str | os.PathLike[str] | dict[str, Any]
"""A config.json's path, a Hub id, or the config itself."""
USABLE_MEMORY = 0.9
"""The share that servers give to weights and cache by default."""
SMALL_KERNEL_BYTES = 20
"""Moved for each hidden value of a token in a layer: two norms, each reading and writing two bf16 tensors, and RoPE."""
UNTUNED = 2.0
"""A sweep that takes this many times the best library's time has timed a kernel that a server would not choose."""
UNKNOWN_GB_PER_S = 3_000
DTYPES = ("bf16", "fp8", "fp8_block", "nvfp4", "mxfp4", "int8", "int4")
NOT_MODELLED = (
    "Not modelled: queueing, prefix caching, speculative decoding, pipeline and data parallelism, links between nodes, "
    "image encoders, and kernels that a server fuses or overlaps."
)


@dataclass(frozen=True)
class Constants:
    """Fitted on all measured deployments. `python -m benchmarks.serving` prints them."""

    layer_ns: float = 18_100
    """The fixed cost of a layer's norms, RoPE and activation, and of the gaps between its kernels."""
    fused_layer_ns: float = 1_900
    """The same in TensorRT-LLM, which fuses most of them into the kernels on either side."""

    def layer_ns_of(self, library: str | None) -> float:
        return self.fused_layer_ns if library == "trtllm" else self.layer_ns


def deployment_of(
    config: Config,
    estimator: Estimator,
    *,
    dtype: str | None = None,
    kv_dtype: str | None = None,
    tp: int = 1,
    ep: int = 1,
    batch: int = 1,
    input_tokens: int = 1024,
    output_tokens: int = 1024,
) -> Deployment:
    try:
        model = architecture_of(config if isinstance(config, dict) else read_config(config))
        weights = _dtype(estimator, "--dtype", dtype, DTYPES) if dtype else stored_dtype(model.quantisation)
    except BadInputError as error:
        raise BadInputError(f"{'The config' if isinstance(config, dict) else config}: {error}") from None
    weights = "fp8_block" if weights == "fp8" and model.quantisation.get("weight_block_size") else weights
    usual = "fp8" if weights in ("fp8", "fp8_block", "nvfp4") else ACTIVATIONS
    cache = _dtype(estimator, "--kv-dtype", kv_dtype or usual, ("bf16", "fp8"))
    return Deployment(model, weights, cache, tp, ep, batch, input_tokens, output_tokens)


def _dtype(estimator: Estimator, flag: str, text: str, allowed: Sequence[str]) -> str:
    name = estimator.dtype_name(text)
    name = {"fp16": "bf16", "fp8_e4m3": "fp8", "fp4": "nvfp4"}.get(name, name)
    if name not in allowed:
        raise UsageError(f'{flag} takes {", ".join(allowed)}, and not "{text}".')
    return name


def price_model(
    estimator: Estimator,
    deployment: Deployment,
    gpus: Sequence[str],
    library: str | None = None,
) -> list[Row]:
    """A row for each GPU and library, the quickest of a GPU first. A total that would lack a kernel is None."""
    if not gpus:
        raise UsageError("Name a GPU, as in --gpu h200.")
    kernels, found = [*deployment.kernels(PREFILL), *deployment.kernels(DECODE)], list[Row]()
    for gpu in dict.fromkeys(_gpu(estimator, name) for name in gpus):
        answers = priced(estimator, kernels, gpu)
        makers = {
            a.library
            for k, each in zip(kernels, answers, strict=True)
            if k.family != "collective"
            for a in each
            if a.latency_ns
        }
        if library and makers and library.lower() not in makers:
            raise WarehouseError(
                f'{gpu} has no table of "{library}" for this model. It has: {", ".join(sorted(map(str, makers)))}.'
            )
        rows = [
            _priced_row(deployment, estimator.gpus[gpu], name, kernels, answers)
            for name in ([library.lower()] if library else sorted(makers, key=str) or [None])
        ]
        found += sorted(rows, key=lambda row: row["tpot_ms"] or float("inf"))
    return found


def _gpu(estimator: Estimator, name: str) -> str:
    """Of several with that name, the one that has the most kinds of table."""
    fitting = estimator.gpus_named(name)
    if unloaded := estimator.how_to_load(name, only_if_left_out=bool(fitting)):
        raise WarehouseError(unloaded)
    if not fitting:
        hint = f"These do: {'; '.join(estimator.gpus)}." if estimator.gpus else "Run `kwh refresh aiconfigurator`."
        raise WarehouseError(f'No GPU called "{name}" has library timings. {hint}')
    return max(fitting, key=lambda gpu: len(estimator.gpus[gpu]["families"]))


def _priced_row(
    deployment: Deployment,
    gpu: Row,
    library: str | None,
    kernels: Sequence[Kernel],
    answers: Sequence[Sequence[Estimate]],
) -> Row:
    constants = Constants()
    rows = [_kernel_row(kernel, each, library, gpu) for kernel, each in zip(kernels, answers, strict=True)]
    rows += [
        _small_kernels(deployment, phase, gpu, constants.layer_ns_of(library), rows[0]) for phase in (PREFILL, DECODE)
    ]
    rows.sort(key=lambda row: row["phase"] != PREFILL)
    known = {phase: sum(r["total_ns"] or 0 for r in rows if r["phase"] == phase) / 1e6 for phase in (PREFILL, DECODE)}
    missing = [row for row in rows if not row["latency_ns"]]
    prefill, step = (None if any(r["phase"] == phase for r in missing) else known[phase] for phase in known)
    prefills = (deployment.batch - 1) / deployment.output_tokens
    for row in rows:
        is_whole = prefill if row["phase"] == PREFILL else step
        row["share"] = is_whole and row["total_ns"] / 1e6 / known[row["phase"]]
        row["calls_per_token"] = row["calls"] * (prefills if row["phase"] == PREFILL else 1)
    weights, cache, memory = deployment.weight_bytes() / GIB, deployment.cache_bytes() / GIB, gpu.get("memory_gib")
    own = [row for row in rows if row["library"] == library and row["version"]]
    return {
        "gpu": gpu["gpu"],
        "library": library,
        "version": max(own, key=lambda row: (row["family"] == "gemm", row["total_ns"]))["version"] if own else None,
        "fits": None if memory is None else weights + cache <= USABLE_MEMORY * memory,
        "prefill_ms": prefill,
        "decode_step_ms": step,
        "tpot_ms": step + prefills * (prefill or 0) if step and (prefill or not prefills) else None,
        "weights_gib": weights,
        "cache_gib": cache,
        "memory_gib": memory,
        "missing": [f"{row['name']} ({row['phase']})" for row in missing],
        "assumed": assumptions(deployment),
        "kernels": rows,
    }


def _kernel_row(kernel: Kernel, answers: Sequence[Estimate], library: str | None, gpu: Row) -> Row:
    """A library's table stands aside where it is missing, or would mislead and another's would not."""

    def doubts(answer: Estimate) -> tuple[bool, bool]:
        piece = answer.slice
        is_block = bool(piece and piece.dtype_name.endswith("_block"))
        return bool(piece and piece.timer == "eager"), is_block != (kernel.dtype == "fp8_block")

    used, best = min(answers, key=lambda answer: (doubts(answer), answer.library != library)), min(answers, key=doubts)
    why = f"for want of a sound table of {library}"
    if used.latency_ns and best.latency_ns and used.latency_ns > UNTUNED * best.latency_ns:
        used, why = best, f"since {library}'s sweep takes over twice as long, which a tuned server would not"
    piece = used.slice if used.latency_ns else None
    notes = [
        f"The time is {used.library}'s, {why}." * (used.library != library),
        EAGER * doubts(used)[0],
        f"Its table is of {piece and piece.dtype_name}." * doubts(used)[1],
    ]
    bound = bound_ns(
        kernel.family or "", kernel.axes, gpu, (piece and piece.input_dtype) or ACTIVATIONS, kernel.dtype or ""
    )
    return {
        "name": kernel.name,
        "phase": kernel.phase,
        "family": kernel.family,
        "axes": dict(kernel.axes),
        "dtype": kernel.dtype,
        "calls": kernel.calls,
        "latency_ns": used.latency_ns,
        "low_ns": used.low_ns,
        "high_ns": used.high_ns,
        "total_ns": used.latency_ns and used.latency_ns * kernel.calls,
        "basis": used.basis,
        "library": piece and piece.library,
        "version": piece and piece.version,
        "bound_ns": bound,
        "best_ns": best.latency_ns,
        "best_high_ns": best.high_ns,
        "best_library": best.latency_ns and best.library,
        "note": " ".join(filter(None, notes)) or None if piece else used.reason,
    }


def _small_kernels(deployment: Deployment, phase: str, gpu: Row, fixed_ns: float, like: Row) -> Row:
    model = deployment.model
    moved = SMALL_KERNEL_BYTES * deployment.tokens(phase) * model.hidden
    latency_ns = fixed_ns + moved / (gpu["memory_gb_per_s"] or UNKNOWN_GB_PER_S)
    return dict.fromkeys(like) | {
        "name": "small_kernels", "phase": phase, "axes": {}, "calls": model.layers, "latency_ns": latency_ns,
        "total_ns": latency_ns * model.layers, "basis": "assumed",
    }  # fmt: skip


def assumptions(deployment: Deployment) -> list[str]:
    d, longest = deployment, deployment.model.longest_context
    weights = d.dtype if d.dtype == d.dense_dtype else f"{d.dtype} for experts and {d.dense_dtype} elsewhere"
    said = [
        f"Weights are {weights}, the LM head is {ACTIVATIONS} and the KV cache is {d.kv_dtype}.",
        f"The prefill is one request's {d.input_tokens:,} tokens. A decode step is of {d.batch:,} at the mean context, "
        f"{d.mean_context:,} tokens. The time per output token adds the other requests' prefills.",
        f"Weights and cache may fill {USABLE_MEMORY:.0%} of the memory. The small kernels are a fitted allowance.",
        "Tokens choose their experts by a mild power law." * bool(d.model.experts),
        f"The config allows only {longest:,} tokens." * (0 < longest < d.input_tokens + d.output_tokens),
    ]
    return [sentence for sentence in said if sentence]
