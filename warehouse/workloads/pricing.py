"""What serving a model costs on each GPU and library, kernel by kernel."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TypedDict

from warehouse.core.limits import GIB
from warehouse.core.wording import listed
from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.ties import is_tie
from warehouse.workloads.assumptions import NOT_MODELLED, assumptions
from warehouse.workloads.costs import BETWEEN_GPUS, Cost, Costs, Gpu, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.kernel_rows import ASSUMED, KernelRow, kernel_rows
from warehouse.workloads.totals import Constants, totals
from warehouse.workloads.worth import Gain

NOISE = 0.12
"""Of a time per output token: its median error, which docs/models.md has."""


class ModelRow(TypedDict):
    """A total that would lack a kernel is None. The shares are of the time per output token."""

    gpu: str
    library: str | None
    version: str | None
    fits: bool | None
    prefill_ms: float | None
    decode_step_ms: float | None
    tpot_ms: float | None
    borrowed_share: float | None
    assumed_share: float | None
    weights_gib: float
    cache_gib: float
    memory_gib: float | None
    dtype: str
    kv_dtype: str
    missing: list[str]
    assumed: list[str]
    kernels: list[KernelRow]
    worth_writing: list[Gain]
    model: str
    parameters: int


def price_model(
    costs: Costs, deployment: Deployment, gpus: Sequence[str], library: str | None = None, version: str | None = None
) -> list[ModelRow]:
    """A row for each GPU and library, the quickest of a GPU first."""
    if not gpus:
        raise UsageError("Name a GPU, as in --gpu h200.")
    named = {gpu.name: gpu for gpu in map(costs.gpu, gpus)}
    servers = [server for gpu in named.values() for server in _servers(costs, deployment, gpu, library, version)]
    rows = [_model_row(server, own, Constants()) for server, own in zip(servers, costs.of(servers), strict=True)]
    return sorted(rows, key=lambda row: (list(named).index(row["gpu"]), row["tpot_ms"] or float("inf")))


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


def _servers(costs: Costs, deployment: Deployment, gpu: Gpu, library: str | None, version: str | None) -> list[Server]:
    libraries = costs.libraries(deployment, gpu)
    if library and libraries and library.lower() not in libraries:
        raise WarehouseError(f'{gpu.name} has no table of "{library}" for this model. It has: {", ".join(libraries)}.')
    wanted = [library.lower()] if library else libraries
    if version:
        versions = {name: costs.versions(gpu, name) for name in wanted}
        if not (wanted := [name for name in wanted if version in versions[name]]):
            known = "; ".join(f"{name} {', '.join(each)}" for name, each in versions.items())
            raise WarehouseError(f'{gpu.name} has no table of version "{version}". It has: {known}.')
    return [Server(deployment, gpu, name, version) for name in wanted] or [Server(deployment, gpu, None)]


def _model_row(server: Server, costs: Sequence[Cost], constants: Constants) -> ModelRow:
    deployment, times = server.deployment, totals(server, costs, constants)
    kernels = kernel_rows(server, costs, constants, times)

    def share_of(counts: Callable[[KernelRow], bool]) -> float | None:
        ns = sum((row["latency_ns"] or 0) * row["calls_per_token"] for row in kernels if counts(row))
        return ns / 1e6 / times.tpot_ms if times.tpot_ms else None

    versioned = [row for row in kernels if row["library"] == server.library and row["version"]]
    main = max(versioned, key=lambda row: (row["family"] == "gemm", row["total_ns"] or 0), default=None)
    return ModelRow(
        gpu=server.gpu.name,
        library=server.library,
        version=server.version or (main["version"] if main else None),
        fits=server.fits,
        prefill_ms=times.prefill_ms,
        decode_step_ms=times.decode_step_ms,
        tpot_ms=times.tpot_ms,
        borrowed_share=share_of(lambda row: row["is_borrowed"]),
        assumed_share=share_of(lambda row: row["basis"] == ASSUMED),
        weights_gib=deployment.weight_bytes() / GIB,
        cache_gib=deployment.cache_bytes(server.kv_dtype) / GIB,
        memory_gib=server.gpu.figures["memory_gib"],
        dtype=deployment.model.dtype,
        kv_dtype=server.kv_dtype,
        missing=[f"{row['name']} ({row['phase']})" for row in kernels if not row["latency_ns"]],
        assumed=[*assumptions(server), *_unmeasured_links(server, costs)],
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
