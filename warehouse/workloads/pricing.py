"""What serving a model costs on each GPU and library, kernel by kernel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, TypedDict

from warehouse.core.database import Row
from warehouse.core.limits import GIB
from warehouse.core.wording import joined, listed
from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.families import ESTIMATED, EVEN
from warehouse.kernels.roofline import Work, rooflines
from warehouse.kernels.ties import is_tie
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.timings.estimates.rows import EAGER
from warehouse.workloads.deployment import ACTIVATIONS, DECODE, PREFILL, Deployment
from warehouse.workloads.kernels import Kernel, priced
from warehouse.workloads.worth import Gain, KernelRow

USABLE_MEMORY = 0.9
"""The share that servers give to weights and cache by default."""
SMALL_KERNEL_BYTES = 20
"""Moved for each hidden value of a token in a layer: two norms, each reading and writing two bf16 tensors, and RoPE."""
UNTUNED = 2.0
"""A sweep that takes this many times the best library's time has timed a kernel that a server would not choose."""
UNKNOWN_GB_PER_S = 3_000
NOISE = 0.11
"""Of a time per output token: its median error, which docs/models.md has."""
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


class ModelRow(TypedDict):
    """A total that would lack a kernel is None."""

    gpu: str
    library: str | None
    version: str | None
    fits: bool | None
    prefill_ms: float | None
    decode_step_ms: float | None
    tpot_ms: float | None
    weights_gib: float
    cache_gib: float
    memory_gib: float | None
    missing: list[str]
    assumed: list[str]
    kernels: list[KernelRow]
    worth_writing: list[Gain]
    model: str


class _Gpu(NamedTuple):
    tables: str
    """The name that its timings have."""
    figures: Row


def price_model(
    estimator: Estimator, deployment: Deployment, gpus: Sequence[str], library: str | None = None
) -> list[ModelRow]:
    """A row for each GPU and library, the quickest of a GPU first."""
    if not gpus:
        raise UsageError("Name a GPU, as in --gpu h200.")
    kernels, found = [*deployment.kernels(PREFILL), *deployment.kernels(DECODE)], list[ModelRow]()
    for name, gpu in {gpu.figures["gpu"]: gpu for gpu in (_gpu(estimator, name) for name in gpus)}.items():
        answers = priced(estimator, kernels, name)
        own = (each for kernel, each in zip(kernels, answers, strict=True) if kernel.family != "collective")
        makers = sorted({answer.library for each in own for answer in each if answer.library and answer.latency_ns})
        if library and makers and library.lower() not in makers:
            raise WarehouseError(f'{name} has no table of "{library}" for this model. It has: {", ".join(makers)}.')
        bounds = _bounds(estimator, kernels, answers, gpu.figures)
        rows, wanted = [], list[str | None]([library.lower()] if library else makers)
        for maker in wanted or [None]:
            parts = [_kernel_row(*each, maker) for each in zip(kernels, answers, bounds, strict=True)]
            rows.append(_model_row(deployment, gpu, maker, parts))
        found += sorted(rows, key=lambda row: row["tpot_ms"] or float("inf"))
    return found


def notes_on_model(found: Sequence[ModelRow]) -> Iterator[str]:
    if any(row["fits"] is False for row in found):
        yield "Where it does not fit, the times are those that it would have with enough memory."
    for gpu, missing in {row["gpu"]: row["missing"] for row in found if row["missing"]}.items():
        yield f"A total on {gpu} is unknown, since these kernels have no estimate: {', '.join(missing)}."
    for gpu, rows in groupby(found, lambda row: row["gpu"]):
        times = {str(row["library"]): row["tpot_ms"] for row in rows if row["tpot_ms"]}
        if len(tied := [name for name, ms in times.items() if is_tie(ms, min(times.values()), NOISE)]) > 1:
            yield f"{listed(tied)} tie on {gpu}: per output token they are within the usual error of {NOISE:.0%}."
    yield NOT_MODELLED


def _gpu(estimator: Estimator, name: str) -> _Gpu:
    """Of several with that name, the one that has the most kinds of table."""
    fitting = estimator.gpus_named(name)
    if unloaded := estimator.how_to_load(name, only_if_left_out=bool(fitting)):
        raise WarehouseError(unloaded)
    if not fitting:
        hint = f"These do: {'; '.join(estimator.gpus)}." if estimator.gpus else "Run `kwh refresh aiconfigurator`."
        raise WarehouseError(f'No GPU called "{name}" has library timings. {hint}')
    tables = max(fitting, key=lambda gpu: len(estimator.gpus[gpu]["families"]))
    return _Gpu(tables, estimator.figures(tables, name))


def _bounds(
    estimator: Estimator, kernels: Sequence[Kernel], answers: Sequence[Sequence[Estimate]], gpu: Row
) -> list[float | None]:
    """Inside a model the weights and the cache come from memory, and the experts are evenly used."""
    works = []
    for kernel, (best, *_) in zip(kernels, answers, strict=True):
        family = kernel.family or ""
        usual: dict[str, Any] = {**ESTIMATED[family].usual, "window": None, "v_dim": kernel.axes.get("qk_dim")}
        input_dtype = best.slice.input_dtype if best.slice and best.latency_ns else None
        axes = {**usual, "routing": EVEN, **kernel.axes}
        works.append(Work(family, axes, input_dtype or ACTIVATIONS, kernel.dtype or ACTIVATIONS, gpu))
    return [roofline.bound_ns for roofline in rooflines(estimator.connection, works)]


def _model_row(deployment: Deployment, gpu: _Gpu, library: str | None, rows: list[KernelRow]) -> ModelRow:
    rows += [_small_kernels(deployment, phase, gpu.figures, library) for phase in (PREFILL, DECODE)]
    rows.sort(key=lambda row: row["phase"] != PREFILL)
    prefills, totals = (deployment.batch - 1) / deployment.output_tokens, []
    for phase, times_a_token in ((PREFILL, prefills), (DECODE, 1)):
        own = [row for row in rows if row["phase"] == phase]
        ms = sum(row["total_ns"] or 0 for row in own) / 1e6 if all(row["latency_ns"] for row in own) else None
        totals.append(ms)
        for row in own:
            row["share"] = (row["total_ns"] or 0) / 1e6 / ms if ms else None
            row["calls_per_token"] = row["calls"] * times_a_token
    (prefill, step), memory = totals, gpu.figures["memory_gib"]
    weights, cache = deployment.weight_bytes() / GIB, deployment.cache_bytes() / GIB
    versioned = [row for row in rows if row["library"] == library and row["version"]]
    main = max(versioned, key=lambda row: (row["family"] == "gemm", row["total_ns"] or 0), default=None)
    return ModelRow(
        gpu=gpu.figures["gpu"],
        library=library,
        version=main["version"] if main else None,
        fits=None if memory is None else weights + cache <= USABLE_MEMORY * memory,
        prefill_ms=prefill,
        decode_step_ms=step,
        tpot_ms=step + prefills * (prefill or 0) if step and (prefill or not prefills) else None,
        weights_gib=weights,
        cache_gib=cache,
        memory_gib=memory,
        missing=[f"{row['name']} ({row['phase']})" for row in rows if not row["latency_ns"]],
        assumed=list(_assumptions(deployment, gpu)),
        kernels=rows,
        worth_writing=[],
        model=deployment.model.name,
    )


def _kernel_row(kernel: Kernel, answers: Sequence[Estimate], bound_ns: float | None, library: str | None) -> KernelRow:
    """A library's table stands aside where it is missing, or would mislead and another's would not."""

    def doubts(answer: Estimate) -> tuple[bool, bool]:
        piece = answer.slice
        is_block = bool(piece and piece.dtype_name.endswith("_block"))
        return bool(piece and piece.is_eager), is_block != (kernel.dtype == "fp8_block")

    used, best = min(answers, key=lambda answer: (doubts(answer), answer.library != library)), min(answers, key=doubts)
    why = f"for want of a sound table of {library}"
    if used.latency_ns and best.latency_ns and used.latency_ns > UNTUNED * best.latency_ns:
        used, why = best, f"since {library}'s sweep takes over twice as long, which a tuned server would not"
    piece, note = used.slice if used.latency_ns else None, used.reason
    if piece:
        note = joined(
            f"The time is {used.library}'s, {why}." if used.library != library else None,
            EAGER if piece.is_eager else None,
            f"Its table is of {piece.dtype_name}." if doubts(used)[1] else None,
        )
    return KernelRow(
        name=kernel.name,
        phase=kernel.phase,
        family=kernel.family,
        axes=dict(kernel.axes),
        dtype=kernel.dtype,
        calls=kernel.calls,
        latency_ns=used.latency_ns,
        low_ns=used.low_ns,
        high_ns=used.high_ns,
        total_ns=used.latency_ns and used.latency_ns * kernel.calls,
        basis=used.basis,
        library=piece.library if piece else None,
        version=piece.version if piece else None,
        bound_ns=bound_ns,
        best_ns=best.latency_ns,
        best_high_ns=best.high_ns,
        best_library=best.library if best.latency_ns else None,
        note=note or None,
        share=None,
        calls_per_token=0,
    )


def _small_kernels(deployment: Deployment, phase: str, gpu: Row, library: str | None) -> KernelRow:
    moved = SMALL_KERNEL_BYTES * deployment.tokens(phase) * deployment.model.hidden
    latency_ns = Constants().layer_ns_of(library) + moved / (gpu["memory_gb_per_s"] or UNKNOWN_GB_PER_S)
    kernel = Kernel("small_kernels", None, {}, None, deployment.model.layers, phase)
    row = _kernel_row(kernel, [Estimate(None, latency_ns=latency_ns, basis="assumed")], None, None)
    row["best_ns"] = None
    return row


def _assumptions(d: Deployment, gpu: _Gpu) -> Iterator[str]:
    weights = d.dtype if d.dtype == d.dense_dtype else f"{d.dtype} for experts and {d.dense_dtype} elsewhere"
    yield f"Weights are {weights}, the LM head is {ACTIVATIONS} and the KV cache is {d.kv_dtype}."
    yield (
        f"The prefill is one request's {d.input_tokens:,} tokens. A decode step is of {d.batch:,} at the mean context, "
        f"{d.mean_context:,} tokens. The time per output token adds the other requests' prefills."
    )
    yield f"Weights and cache may fill {USABLE_MEMORY:.0%} of the memory. The small kernels are a fitted allowance."
    if d.model.experts:
        yield "Tokens choose their experts by a mild power law."
    if 0 < d.model.longest_context < d.input_tokens + d.output_tokens:
        yield f"The config allows only {d.model.longest_context:,} tokens."
    if gpu.tables != gpu.figures["gpu"]:
        yield f"The memory and the peaks are the {gpu.figures['gpu']}'s own. The times are from tables of {gpu.tables}."
