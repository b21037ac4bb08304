"""What serving a model costs on each GPU and library, kernel by kernel."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TypedDict

from warehouse.core.limits import GIB
from warehouse.core.wording import listed
from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.ties import estimates_tie
from warehouse.workloads.assumptions import NOT_MODELLED, assumptions
from warehouse.workloads.costs import BETWEEN_GPUS, Cost, Server, tables_version
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.kernel_rows import ASSUMED, KernelRow, kernel_rows
from warehouse.workloads.serving.evidence import INTERPOLATED, MEASURED, Prediction
from warehouse.workloads.serving.notes import what_was_measured
from warehouse.workloads.serving.predictor import Predictor
from warehouse.workloads.serving.runs import RunRow
from warehouse.workloads.totals import Totals, totals
from warehouse.workloads.worth import Gain


class ModelRow(TypedDict):
    """A total that would lack a kernel is None. The shares are of the kernels' own time per output token."""

    gpu: str
    library: str | None
    version: str | None
    fits: bool | None
    basis: str | None
    tpot_ms: float | None
    tpot_low_ms: float | None
    tpot_high_ms: float | None
    ttft_ms: float | None
    output_tokens_per_s_per_gpu: float | None
    statistic: str | None
    prefill_ms: float | None
    decode_step_ms: float | None
    kernels_tpot_ms: float | None
    borrowed_share: float | None
    assumed_share: float | None
    weights_gib: float
    cache_gib: float
    memory_gib: float | None
    dtype: str
    kv_dtype: str
    missing: list[str]
    assumed: list[str]
    runs: list[RunRow]
    kernels: list[KernelRow]
    worth_writing: list[Gain]
    model: str
    parameters: int


def price_model(
    predictor: Predictor,
    deployment: Deployment,
    gpus: Sequence[str],
    library: str | None = None,
    version: str | None = None,
) -> list[ModelRow]:
    """A row for each GPU and library, the quickest of a GPU first."""
    if not gpus:
        raise UsageError("Name a GPU, as in --gpu h200.")
    named = {gpu.name: gpu for gpu in map(predictor.gpu, gpus)}
    asked = (Server(deployment, gpu, library and library.lower(), version) for gpu in named.values())
    servers = [server for each in asked for server in _servers(predictor, each)]
    costs, norm_ns = predictor.costs.of(servers), predictor.calibration.constants.norm_ns
    rows = [
        _model_row(server, own, norm_ns(server.library), prediction)
        for server, own, prediction in zip(servers, costs, predictor.predict(servers), strict=True)
    ]
    return sorted(rows, key=lambda row: (list(named).index(row["gpu"]), row["tpot_ms"] or float("inf")))


def notes_on_model(found: Sequence[ModelRow]) -> Iterator[str]:
    unfit = {row["basis"] in (MEASURED, INTERPOLATED) for row in found if row["fits"] is False}
    if False in unfit:
        yield "Where it does not fit, an estimate's times are those that it would have with enough memory."
    if True in unfit:
        yield "Where a measured server does not fit, it had a smaller cache than this, or made requests wait for room."
    for gpu, missing in {row["gpu"]: row["missing"] for row in found if row["missing"]}.items():
        yield f"A total of the kernels on {gpu} is unknown, since these have no estimate: {', '.join(missing)}."
    for gpu, rows in groupby(found, lambda row: row["gpu"]):
        ranges = {
            str(row["library"]): (row["tpot_low_ms"] or 0, row["tpot_ms"], row["tpot_high_ms"] or 0) for row in rows
        }
        timed = {name: (low, ms, high) for name, (low, ms, high) in ranges.items() if ms}
        _, least, its_high = next(iter(timed.values()), (0, 0, 0))
        if len(tied := [name for name, (low, ms, _) in timed.items() if estimates_tie(least, its_high, ms, low)]) > 1:
            yield f"{listed(tied)} tie on {gpu}: their times per output token are too near for their ranges."
    yield NOT_MODELLED


def _servers(predictor: Predictor, asked: Server) -> list[Server]:
    """For each library that has tables, or has measured this."""
    costs, (deployment, gpu, library, version) = predictor.costs, asked
    runs = [run for run in predictor.runs if run.setup.gpu == gpu.name]
    tabled = costs.libraries(deployment, gpu)
    measured = {run.setup.library or "" for run in runs}
    measured = {name for name in measured if predictor.measured(asked._replace(library=name))}
    libraries = sorted({*tabled, *measured})
    elsewhere = f" No run has this layout and load. {what_was_measured(runs)} `kwh plan` shows them." if runs else ""
    if not gpu.tables and not (library in measured if library else measured):
        raise WarehouseError((costs.estimator.how_to_load(gpu.name) or f"{gpu.name} has no tables.") + elsewhere)
    if library and libraries and library not in libraries:
        known = ", ".join(libraries)
        raise WarehouseError(f'{gpu.name} has no table of "{library}" for this model. It has: {known}.{elsewhere}')
    wanted = [library] if library else libraries
    if version:
        versions = {name: costs.versions(gpu, name) for name in wanted}
        has_runs = {run.setup.library for run in runs}
        if not (wanted := [name for name in wanted if version in versions[name] or name in has_runs]):
            known = "; ".join(f"{name} {', '.join(each)}" for name, each in versions.items() if each) or "none"
            raise WarehouseError(f'{gpu.name} has no table of version "{version}", and no run. It has: {known}.')
    return [asked._replace(library=name) for name in wanted] or [asked._replace(library=None, version=None)]


def _model_row(server: Server, costs: Sequence[Cost], norm_ns: float, found: Prediction | None) -> ModelRow:
    deployment = server.deployment
    times = totals(server, costs, norm_ns) if costs else Totals(None, None, None)
    kernels = kernel_rows(server, costs, norm_ns, times) if costs else []

    def share_of(counts: Callable[[KernelRow], bool]) -> float | None:
        ns = sum((row["latency_ns"] or 0) * row["calls_per_token"] for row in kernels if counts(row))
        return ns / 1e6 / times.tpot_ms if times.tpot_ms else None

    return ModelRow(
        gpu=server.gpu.name,
        library=server.library,
        version=found.version if found else tables_version(server, costs),
        fits=server.fits,
        basis=found.basis if found else None,
        tpot_ms=found.tpot_ms if found else None,
        tpot_low_ms=found.tpot_low_ms if found else None,
        tpot_high_ms=found.tpot_high_ms if found else None,
        ttft_ms=found.ttft_ms if found else None,
        output_tokens_per_s_per_gpu=found.output_tokens_per_s_per_gpu if found else None,
        statistic=found.statistic if found else None,
        prefill_ms=times.prefill_ms,
        decode_step_ms=times.decode_step_ms,
        kernels_tpot_ms=times.tpot_ms,
        borrowed_share=share_of(lambda row: row["is_borrowed"]),
        assumed_share=share_of(lambda row: row["basis"] == ASSUMED),
        weights_gib=deployment.weight_bytes() / GIB,
        cache_gib=deployment.cache_bytes(server.kv_dtype) / GIB,
        memory_gib=server.gpu.figures["memory_gib"],
        dtype=deployment.model.dtype,
        kv_dtype=server.kv_dtype,
        missing=[f"{row['name']} ({row['phase']})" for row in kernels if not row["latency_ns"]],
        assumed=[*assumptions(server), *_unmeasured_links(server, costs)] if costs else [],
        runs=[run.as_row() for run in found.runs] if found else [],
        kernels=kernels,
        worth_writing=[],
        model=deployment.model.name,
        parameters=deployment.model.parameters,
    )


def _unmeasured_links(server: Server, costs: Sequence[Cost]) -> Iterator[str]:
    gpus, node = server.deployment.tp, server.gpu.figures["gpus_per_node"]
    if node and gpus > node and any(cost.kernel.family in BETWEEN_GPUS and not cost.used for cost in costs):
        yield (
            f"{gpus} of {server.gpu.name} cross nodes of {node}, and no table has measured their exchange. "
            "Links between nodes may be far slower, so it is not priced as one node."
        )
