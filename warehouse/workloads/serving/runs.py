"""The measured runs that an answer may rest on."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypedDict, cast

from warehouse.core.database import Connection, column, literal
from warehouse.errors import WarehouseError
from warehouse.workloads.checkpoints.files import Named
from warehouse.workloads.checkpoints.model import Model
from warehouse.workloads.costs import Server
from warehouse.workloads.named_model import named_model
from warehouse.workloads.totals import KernelTotals

WIDTHS = {"fp16": "bf16", "fp8_block": "fp8", "mxfp8": "fp8", "nvfp4": "fp4", "mxfp4": "fp4"}
"""Runs tell how wide their weights were, and seldom how they were scaled."""
SAME_LENGTH = 1.03
RUNS = """
    select
        gpu, library, dtype, tp, ep, dp, concurrency, input_tokens, output_tokens,
        prefill_ms, decode_step_ms, norms, estimates.config,
        run_key, runs.source, model, model_parameters, curve_key, is_latest, version, dtype, gpus, is_disaggregated,
        prefill_gpus, speculation, nominal_input_tokens, nominal_output_tokens, statistic, tpot_ms, ttft_ms,
        output_tokens_per_s_per_gpu, left(observed_at::varchar, 10), url
    from serving_results as runs left join serving_estimates as estimates using (run_key)
    where is_eligible and (is_latest or version = {version}) and project is null and request_rate is null
        and tpot_ms > 0 and gpus > 0 and concurrency > 0 and input_tokens > 0 and output_tokens > 0
        and library is not null and dtype is not null
    -- A run that does not tell whether it had speculation gives way to the like runs that do tell.
    qualify speculation is not null or count(speculation) over (
        partition by coalesce(runs.config, model), gpu, library, dtype, nominal_input_tokens, nominal_output_tokens
    ) = 0
    order by observed_at nulls first, run_key
"""


class Setup(NamedTuple):
    """A server and its load, in the terms that runs and questions share."""

    gpu: str
    library: str | None
    width: str
    tp: int
    ep: int
    dp: int
    batch: int
    input_tokens: int
    output_tokens: int

    @staticmethod
    def of(server: Server) -> "Setup":
        asked = server.deployment
        load = asked.tp, asked.ep, asked.dp, asked.batch, asked.input_tokens, asked.output_tokens
        return Setup(server.gpu.name, server.library, width_of(asked.model.dtype), *load)

    @property
    def server(self) -> tuple[object, ...]:
        """Without its load."""
        return self.gpu, self.library, self.width, self.tp, self.ep, self.dp

    @property
    def gpu_and_library(self) -> tuple[str, str | None]:
        return self.gpu, self.library

    @property
    def lengths(self) -> tuple[int, int]:
        return self.input_tokens, self.output_tokens


class RunRow(TypedDict):
    run_key: str
    source: str
    model: str
    gpu: str
    library: str | None
    version: str | None
    date: str | None
    dtype: str
    gpus: int
    is_disaggregated: bool | None
    speculation: str | None
    batch: int
    input_tokens: int
    output_tokens: int
    tpot_ms: float
    ttft_ms: float | None
    url: str | None


class Run(NamedTuple):
    setup: Setup
    """Its layout may be unknown, and then None."""
    kernels: KernelTotals | None
    config: str | None
    """The landed model that `kernels` is of."""
    run_key: str
    source: str
    model: str
    parameters: int | None
    curve_key: str
    is_latest: bool
    version: str | None
    dtype: str
    gpus: int
    is_disaggregated: bool | None
    prefill_gpus: int | None
    speculation: str | None
    nominal_input_tokens: int
    nominal_output_tokens: int
    statistic: str | None
    tpot_ms: float
    ttft_ms: float | None
    output_tokens_per_s_per_gpu: float | None
    date: str | None
    url: str | None

    @property
    def is_plain(self) -> bool:
        """One worker, without disaggregation or speculation."""
        return not self.is_disaggregated and self.speculation in (None, "none") and self.gpus == self.setup.tp

    @property
    def throughput(self) -> float:
        """For each GPU. It is interpolated itself: where requests queue, interpolated times would overstate it."""
        from_times = server_throughput(self.setup.batch, self.setup.output_tokens, self.tpot_ms, self.ttft_ms)
        return self.output_tokens_per_s_per_gpu or from_times / self.gpus

    def has_lengths(self, input_tokens: int, output_tokens: int) -> bool:
        """People ask for a run by its label, or by its mean."""
        own = self.setup
        return (
            own.input_tokens / SAME_LENGTH <= input_tokens <= self.nominal_input_tokens * SAME_LENGTH
            and own.output_tokens / SAME_LENGTH <= output_tokens <= self.nominal_output_tokens * SAME_LENGTH
        )

    def as_row(self) -> RunRow:
        fields = self.setup._asdict() | self._asdict()
        return cast(RunRow, {name: fields[name] for name in RunRow.__annotations__})


def server_throughput(batch: int, output_tokens: int, tpot_ms: float, ttft_ms: float | None) -> float:
    """Of a whole server, whose every finished request is followed by another at once."""
    request_ms = (ttft_ms or tpot_ms) + (output_tokens - 1) * tpot_ms
    return 1e3 * batch * output_tokens / request_ms


def width_of(dtype: str) -> str:
    return WIDTHS.get(dtype, dtype)


def read_runs(connection: Connection, version: str | None = None) -> list[Run]:
    """The oldest first: the newest at each point of each curve, and all of this version. None is of one's own."""
    found = []
    query = RUNS.format(version=literal(version) if version else "null")
    for gpu, library, dtype, *rest in connection.execute(query).fetchall():
        load, kernels, others = rest[:6], rest[6:9], rest[9:]
        setup = Setup(gpu, library, width_of(dtype), *load)
        found.append(Run(setup, KernelTotals(*kernels) if all(kernels) else None, *others))
    return found


def runs_of(connection: Connection, runs: Sequence[Run], model: Model, named: Named) -> list[Run]:
    """Those of the name that was asked for, or of a model with as many parameters, which has the same sizes."""
    landed = set(column(connection, "select model from dim_models"))

    @cache
    def is_same(name: str, parameters: int | None) -> bool:
        if not parameters and name in landed:
            try:
                parameters = named_model(connection, name).parameters
            except WarehouseError:
                return False
        return parameters == wanted if parameters else name.casefold() == str(named).strip().casefold()

    wanted = model.parameters
    return [run for run in runs if is_same(run.model, run.parameters)]
