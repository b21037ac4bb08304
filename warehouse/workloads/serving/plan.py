"""Which GPUs, library and layout should serve a model, and at what cost."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from math import inf
from typing import TypedDict

from warehouse.errors import WarehouseError
from warehouse.kernels.gpus import is_gpu, short_gpu
from warehouse.kernels.ties import estimates_tie
from warehouse.workloads.checkpoints.files import Named
from warehouse.workloads.checkpoints.model import Model
from warehouse.workloads.costs import Gpu, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.named_model import named_model
from warehouse.workloads.serving.constants import SERVERS
from warehouse.workloads.serving.evidence import BASES, ESTIMATED
from warehouse.workloads.serving.predictor import Predictor
from warehouse.workloads.serving.runs import Run, RunRow, width_of
from warehouse.workloads.serving.search import (
    Option,
    Targets,
    best_of_each,
    estimated_options,
    layouts,
    measured_options,
    nearest_of_each,
)


class PlanRow(TypedDict):
    gpu: str
    gpus: int
    library: str | None
    version: str | None
    dtype: str
    is_other_dtype: bool
    tp: int | None
    ep: int | None
    dp: int | None
    batch: int
    tpot_ms: float
    tpot_low_ms: float
    tpot_high_ms: float
    ttft_ms: float | None
    statistic: str | None
    output_tokens_per_s_per_gpu: float
    usd_per_million_tokens: float | None
    is_disaggregated: bool
    prefill_gpus: int | None
    speculation: str | None
    basis: str
    ties_with: list[str]
    """For an estimate, the better-founded rows below it that its range overlaps."""
    fails: list[str]
    runs: list[RunRow]


@dataclass(frozen=True)
class Question:
    named: Named
    lengths: tuple[int, int]
    targets: Targets
    gpus: Sequence[str]
    library: str | None
    dtype: str | None
    kv_dtype: str | None
    most_gpus: int | None

    def wants_gpu(self, product: str) -> bool:
        return not self.gpus or any(is_gpu(product, name) for name in self.gpus)


def search(predictor: Predictor, question: Question, model: Model) -> list[Option]:
    """Everything that was measured or tried."""
    Deployment(model, 1, 1, 1, 1, *question.lengths)  # It refuses lengths out of range.

    def is_wanted(run: Run) -> bool:
        is_dtype = not question.dtype or run.setup.width == width_of(model.dtype)
        is_server = question.library in (None, run.setup.library) and run.gpus <= (question.most_gpus or inf)
        return is_dtype and is_server and question.wants_gpu(run.setup.gpu)

    found = measured_options(predictor, question.lengths, is_wanted)
    pairs = [(gpu, library) for gpu in _gpus(predictor, question) for library in _libraries(predictor, question, gpu)]
    as_dtype = cache(
        partial(named_model, predictor.costs.estimator.connection, question.named, kv_dtype=question.kv_dtype)
    )

    def add(wanted: Iterable[tuple[Model, Gpu, str]]) -> None:
        servers = [server for each in wanted for server in layouts(*each, question.lengths, question.most_gpus)]
        found.extend(
            estimated_options(predictor, [s for s in servers if _is_checked(predictor, s)], question.targets, found)
        )

    narrower = {gpu: None if question.dtype else _narrower_dtype(model, gpu) for gpu, _ in pairs}
    measured = len(found)
    add((as_dtype(dtype) if (dtype := narrower[gpu]) else model, gpu, library) for gpu, library in pairs)

    # A narrower dtype nearly always gives more, so the model's own is tried only where it is better known.
    tried, best = {option.setup.gpu_and_library for option in found[measured:]}, best_of_each(found, question.targets)
    unchecked = {pair for pair, option in best.items() if option.prediction.basis == ESTIMATED}
    unchecked &= {
        run.setup.gpu_and_library for run in predictor.runs if run.kernels and run.setup.width == width_of(model.dtype)
    }
    add(
        (model, gpu, library)
        for gpu, library in pairs
        if narrower[gpu] and (gpu.name, library) not in tried - unchecked
    )
    return found


def _narrower_dtype(model: Model, gpu: Gpu) -> str | None:
    """The narrowest that the GPU computes in, if the model's is wider."""
    if gpu.figures["fp4_tflops"] and width_of(model.dtype) in ("bf16", "fp8"):
        return "mxfp4" if gpu.figures["vendor"] == "amd" else "nvfp4"
    return "fp8" if gpu.figures["fp8_tflops"] and model.dtype == "bf16" else None


def _libraries(predictor: Predictor, question: Question, gpu: Gpu) -> list[str]:
    """A library of kernels alone, as AMD's is, stands in for a server only where it or its GPU was named."""
    tabled = predictor.costs.estimator.gpus[gpu.tables]["libraries"] or []
    if question.library:
        return [name for name in tabled if name == question.library]
    return [name for name in SERVERS if name in tabled] or (tabled if question.gpus else [])


def _is_checked(predictor: Predictor, server: Server) -> bool:
    """Libraries schedule data-parallel groups very differently. One whose runs never have any is not given any."""
    has_groups = predictor.calibration.has_groups.get(server.library, True)
    return has_groups or server.deployment.dp == 1


def _gpus(predictor: Predictor, question: Question) -> list[Gpu]:
    """Those that have tables. A name that neither tables nor runs have is refused."""
    if question.gpus:
        found = list(map(predictor.gpu, question.gpus))
    else:
        found = []
        for name in predictor.costs.estimator.gpus:
            with suppress(WarehouseError):
                found.append(predictor.costs.gpu(name))
    return [gpu for gpu in dict.fromkeys(found) if gpu.tables and gpu.figures["memory_gib"]]


def plan_rows(options: Sequence[Option], targets: Targets, prices: Mapping[str, float], dtype: str) -> list[PlanRow]:
    """The best first. If none meets the targets, the nearest first. `dtype` is the checkpoint's."""

    def price_of(option: Option) -> float | None:
        return price_for(option.setup.gpu, prices)

    if chosen := list(best_of_each(options, targets).values()):
        chosen.sort(key=lambda each: (not price_of(each), -each.throughputs[1] / (price_of(each) or 1)))
    else:
        chosen = sorted(nearest_of_each(options, targets).values(), key=targets.load)
    rows = [_row(option, targets, price_of(option), dtype) for option in chosen]
    for (row, option), (_, other) in combinations(zip(rows, chosen, strict=True), 2):
        is_firmer = not option.run and BASES.index(other.prediction.basis) < BASES.index(option.prediction.basis)
        if is_firmer and not row["fails"] and _overlap(option, price_of(option), other, price_of(other)):
            row["ties_with"].append(name_of(other.setup.gpu, other.setup.library))
    return rows


def name_of(gpu: str, library: str | None) -> str:
    return f"{library or 'no library'} on {short_gpu(gpu)}"


def price_for(product: str, prices: Mapping[str, float]) -> float | None:
    """Of several names that fit, the last."""
    return next((price for name, price in reversed(list(prices.items())) if is_gpu(product, name)), None)


def _overlap(better: Option, price: float | None, worse: Option, worse_price: float | None) -> bool:
    if bool(price) != bool(worse_price):
        return False
    (least, expected, _), (_, other, most) = better.throughputs, worse.throughputs
    one, two = price or 1, worse_price or 1
    return estimates_tie(one / expected, one / least, two / other, two / most)


def _row(option: Option, targets: Targets, price: float | None, own_dtype: str) -> PlanRow:
    setup, found, run = option.setup, option.prediction, option.run
    shares = zip(("tokens_per_s", "ttft"), targets.shares(found), strict=True)
    return PlanRow(
        gpu=setup.gpu,
        gpus=option.gpus,
        library=setup.library,
        version=found.version,
        dtype=option.dtype,
        is_other_dtype=setup.width != width_of(own_dtype),
        tp=setup.tp,
        ep=setup.ep,
        dp=setup.dp,
        batch=setup.batch,
        tpot_ms=found.tpot_ms,
        tpot_low_ms=found.tpot_low_ms,
        tpot_high_ms=found.tpot_high_ms,
        ttft_ms=found.ttft_ms,
        statistic=found.statistic,
        output_tokens_per_s_per_gpu=found.output_tokens_per_s_per_gpu,
        usd_per_million_tokens=price and price / 3600 / found.output_tokens_per_s_per_gpu * 1e6,
        is_disaggregated=bool(run and run.is_disaggregated),
        prefill_gpus=run.prefill_gpus if run else None,
        speculation=run.speculation if run else "none",
        basis=found.basis,
        ties_with=[],
        fails=[name for name, share in shares if share > 1],
        runs=[each.as_row() for each in found.runs],
    )
