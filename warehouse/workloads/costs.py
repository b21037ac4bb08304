"""What each kernel of a deployment costs in one library: by its own table, by another's, or by the roofline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from warehouse.core.database import Row, column, literal
from warehouse.core.limits import GIB
from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.families import ESTIMATED, EVEN
from warehouse.kernels.macros import LAUNCH_NS
from warehouse.kernels.roofline import Roofline, Work, rooflines
from warehouse.timings.estimates.estimator import Estimator
from warehouse.timings.estimates.shapes import Shape, shape_of
from warehouse.timings.estimates.steady import SteadyCurve, SteadyCurves
from warehouse.workloads.blocks.block import DECODE, PREFILL
from warehouse.workloads.deployment import USABLE_MEMORY, Deployment
from warehouse.workloads.kernels import ACTIVATIONS, Choice, Kernel

BETWEEN_GPUS = ("collective", "expert_exchange")
ASSUMED_SHARE_OF_PEAK = 0.8
"""What the recurrences that do have tables reach of the memory's peak, at the median of their large batches."""
SCAN_SHARE_OF_PEAK = 0.05
"""A prefill's recurrence runs chunk after chunk. Those that have tables reach 4% to 5% at the median."""
SAME_WORK = {"mxfp4": "nvfp4", "mxfp8": "fp8_block", "fp32": ACTIVATIONS}
"""The dtype whose tables stand in where one has none. Tables of recurrences are named after their inputs."""
PEAKS = {"fp8": "fp8_tflops", "fp4": "fp4_tflops", "int8": "int8_tflops"}


@dataclass(frozen=True)
class Gpu:
    tables: str
    """The name that its timings have. Empty for a GPU that has only serving runs."""
    links: tuple[str, ...]
    """The names that its collectives have."""
    figures: Row = field(compare=False)
    name: str = ""


class Server(NamedTuple):
    deployment: Deployment
    gpu: Gpu
    library: str | None
    version: str | None = None

    @property
    def kv_dtype(self) -> str:
        return self.deployment.kv_dtype(self.library, self.gpu.figures)

    @property
    def fits(self) -> bool | None:
        return None if (most := self.most_requests_in_group) is None else self.deployment.group_batch <= most

    @property
    def most_requests_in_group(self) -> int | None:
        """Whose cache fits beside the weights. None if the memory is not known."""
        if (gib := self.gpu.figures["memory_gib"]) is None:
            return None
        one = replace(self.deployment, batch=1)
        return int((USABLE_MEMORY * gib * GIB - one.weight_bytes()) // one.cache_bytes(self.kv_dtype))


@dataclass
class Cost:
    kernel: Kernel
    sizes: Sequence[int]
    curves: Mapping[str, SteadyCurve]
    """Every library's."""
    used: SteadyCurve | None = None
    latency_ns: float | None = None
    least_ns: float = 0
    """No table's time is taken to be below this."""
    bound_ns: float | None = None

    def ns_by(self, curve: SteadyCurve) -> float:
        return max(curve.ns(*self.sizes), self.least_ns)

    def best(self) -> SteadyCurve | None:
        return min(self.curves.values(), key=lambda curve: (_has_overhead(curve), self.ns_by(curve)), default=None)


class Costs:
    """Keeps the tables that it has read and fitted."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator, self._steady = estimator, SteadyCurves(estimator)
        self._shape, self._rooflines = cache(self._new_shape), dict[str, Roofline]()

    def gpu(self, name: str) -> Gpu:
        """Of several with that name, the one that has the most kinds of table."""
        known, fitting = self.estimator.gpus, self.estimator.gpus_named(name)
        if unloaded := self.estimator.how_to_load(name, only_if_left_out=bool(fitting)):
            raise WarehouseError(unloaded)
        if not fitting:
            hint = f"These do: {'; '.join(known)}." if known else "Run `kwh refresh aiconfigurator`."
            raise WarehouseError(f'No GPU called "{name}" has library timings. {hint}')
        tables = max(fitting, key=lambda gpu: len(known[gpu]["families"]))
        figures = self.estimator.figures(tables, name)
        # A table that names a GPU without its form is taken to be of this one.
        return Gpu(tables, tuple(gpu for gpu in fitting if tables.startswith(gpu)), figures, figures["gpu"])

    def libraries(self, deployment: Deployment, gpu: Gpu) -> list[str]:
        """Those with a table for its GEMMs or experts. A library of attention or of collectives serves no model."""
        found = self._costs(Server(deployment, gpu, None))
        return sorted({name for cost in found if cost.kernel.family in ("gemm", "moe") for name in cost.curves})

    def versions(self, gpu: Gpu, library: str) -> list[str]:
        which = f"gpu = {literal(gpu.tables)} and library = {literal(library)} and version is not null"
        query = f"select version from timing_coverage where {which} group by version order by version_key(version)"
        return column(self.estimator.connection, query)

    def of(self, servers: Sequence[Server]) -> list[list[Cost]]:
        """For each, the prefill's kernels and then a decode step's. One query gives the rooflines of all."""
        found, new, keys = list(map(self._costs, servers)), dict[str, Work](), []
        for server, costs in zip(servers, found, strict=True):
            for kernel in (cost.kernel for cost in costs):
                keys.append(f"{kernel.family} {kernel.axes} {kernel.dtype} {kernel.is_weight_only} {server.gpu.name}")
                if keys[-1] not in self._rooflines:
                    new[keys[-1]] = _work(kernel, server.gpu.figures)
        self._rooflines.update(zip(new, rooflines(self.estimator.connection, list(new.values())), strict=True))
        in_order = map(self._rooflines.__getitem__, keys)
        for server, costs in zip(servers, found, strict=True):
            for cost in costs:
                _price(cost, server.library, next(in_order))
        return found

    def _costs(self, server: Server) -> list[Cost]:
        """Blocks that differ may still share a kernel, which is then listed once."""
        deployment, merged = server.deployment, dict[str, Cost]()
        for phase in (PREFILL, DECODE) if server.gpu.tables else ():
            step = deployment.step(phase, server.kv_dtype, server.gpu.figures["gpus_per_node"])
            for cost in (cost for choice in deployment.kernels(step) for cost in self._chosen(choice, server)):
                same = merged.setdefault(repr(replace(cost.kernel, calls=0)), cost)
                if same is not cost:
                    same.kernel = replace(same.kernel, calls=same.kernel.calls + cost.kernel.calls)
        return list(merged.values())

    def _chosen(self, choice: Choice, server: Server) -> list[Cost]:
        """The library's own way goes before another's."""
        tabled: list[list[Cost]] = []
        for way in choice.ways:
            if not tabled or all(kernel.has_tables for kernel in way):
                costs = [self._cost(kernel, server) for kernel in way]
                if all(server.library in cost.curves for cost in costs):
                    return costs
                tabled += [costs] if all(cost.curves for cost in costs) else []
        return tabled[0] if tabled else costs

    def _cost(self, kernel: Kernel, server: Server) -> Cost:
        gpus = server.gpu.links if kernel.family in BETWEEN_GPUS else (server.gpu.tables,)
        for dtype in (kernel.dtype, SAME_WORK.get(kernel.dtype or "")) if kernel.has_tables else ():
            shape = dtype and self._shape(kernel.family, tuple(kernel.axes.items()), dtype, server.version)
            if shape and (curves := self._steady.of(shape, gpus)):
                return Cost(kernel, shape.sizes, curves)
        return Cost(kernel, (), {})

    def _new_shape(
        self, family: str, axes: tuple[tuple[str, Any], ...], dtype: str, version: str | None
    ) -> Shape | None:
        try:
            return shape_of(family, dict(axes), "any", dtype, version=version)
        except UsageError:  # A size beyond any table's.
            return None


def tables_version(server: Server, costs: Sequence[Cost]) -> str | None:
    """That of the library's costliest GEMM, or else of its costliest kernel."""
    own = [
        (cost.kernel.family == "gemm", (cost.latency_ns or 0) * cost.kernel.calls, cost.used.piece.version)
        for cost in costs
        if cost.used and cost.used.piece.library == server.library and cost.used.piece.version
    ]
    return server.version or (max(own)[2] if own else None)


def _has_overhead(curve: SteadyCurve) -> bool:
    """Whether its times include a host's work, which a server avoids by replaying a graph."""
    return curve.piece.timer in ("eager", "compiled_program")


def _work(kernel: Kernel, gpu: Row) -> Work:
    """Inside a model the weights and the cache come from memory, and the experts are evenly used."""
    family, dtype = kernel.family or "", kernel.dtype or ACTIVATIONS
    axes = {**ESTIMATED[family].usual, "window": None, "routing": EVEN, **kernel.axes}
    peak = next((peak for name, peak in PEAKS.items() if name in dtype), None)
    if kernel.is_weight_only or not (peak and gpu[peak]):
        return Work(family, axes, ACTIVATIONS, dtype, gpu | dict.fromkeys((*PEAKS.values(), "fp32_tflops")))
    return Work(family, axes, dtype if family in ("gemm", "moe") else ACTIVATIONS, dtype, gpu)


def _price(cost: Cost, library: str | None, roofline: Roofline) -> None:
    own, cost.bound_ns = cost.curves.get(library or ""), roofline.bound_ns
    if cost.kernel.is_weight_only and any(c.piece.input_dtype != ACTIVATIONS for c in cost.curves.values()):
        cost.least_ns = roofline.from_memory_ns or 0  # Those tables computed in the narrow dtype too.
    elif cost.kernel.family != "moe":  # Experts may be used less evenly than the roofline takes them to be.
        cost.least_ns = roofline.least_ns or 0
    is_distrusted = own and _has_overhead(own) and not all(map(_has_overhead, cost.curves.values()))
    cost.used = own if own and not is_distrusted else cost.best()
    if cost.used:
        cost.latency_ns = cost.ns_by(cost.used)
    elif roofline.from_memory_ns:
        cost.latency_ns = LAUNCH_NS + roofline.from_memory_ns / assumed_share_of_peak(cost.kernel)


def assumed_share_of_peak(kernel: Kernel) -> float:
    is_scan = kernel.phase == PREFILL and kernel.axes.get("stage") == "recurrence"
    return SCAN_SHARE_OF_PEAK if is_scan else ASSUMED_SHARE_OF_PEAK
