"""A user's own serving runs, each set against what is expected of such a server and against the public runs."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, TypedDict

from warehouse.core.database import Connection
from warehouse.core.sql_files import sql_path
from warehouse.errors import UsageError
from warehouse.kernels.ties import against_estimate
from warehouse.sources.local.serving import ASKED, MOST_FAILED, ServingRun
from warehouse.workloads.checkpoints.files import Named
from warehouse.workloads.costs import Costs, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.named_model import named_model
from warehouse.workloads.serving.evidence import Prediction
from warehouse.workloads.serving.predictor import Predictor
from warehouse.workloads.serving.runs import RunRow, Setup
from warehouse.workloads.serving.search import Targets, best_of_each, measured_options

DTYPE_IN_NAME = re.compile(r"(?i)-(BF16|FP8|(?:NV|MX)?FP4|INT4|AWQ)\b")
SAME_SIZES = """
    select model, null from dim_models where lower($1) in (lower(model), lower(split_part(model, '/', 2)))
    union all
    select config, true from ({served_models})
    where regexp_full_match($1, pattern) and config in (select model from dim_models)
"""


class ServerStanding(TypedDict):
    model: str | None
    gpu: str
    gpus: int
    library: str | None
    dtype: str
    batch: int
    input_tokens: int
    output_tokens: int
    tpot_ms: float
    ttft_ms: float | None
    output_tokens_per_s_per_gpu: float | None
    verdict: Literal["wins", "ties", "loses"] | None
    """Of its time per output token against the expected one."""
    expected_tpot_ms: float | None
    tpot_low_ms: float | None
    tpot_high_ms: float | None
    expected_ttft_ms: float | None
    basis: str | None
    runs: list[RunRow]
    best_public_tokens_per_s_per_gpu: float | None
    """On this GPU, at this width of dtype and these lengths, and at least as fast for each user."""
    best_public_runs: list[RunRow]
    caveats: list[str]


def standings(costs: Costs, runs: Sequence[ServingRun], gpu: str | None, given: Named | None) -> list[ServerStanding]:
    """`given` is the model as the user named it, which may be a path."""
    connection, found, known = costs.estimator.connection, [], {}
    for run in (run for run in runs if run.tpot_ms and run.failed_share <= MOST_FAILED):
        if not (name := gpu or run.gpu):
            raise UsageError(f"{run.place}: it does not say which GPU it ran on. Give --gpu.")
        run.require(ASKED)
        if (run.model, run.dtype) not in known:
            named, dtype = _config_of(connection, str(given or run.model))
            model = named_model(connection, named, run.dtype or dtype)
            known[run.model, run.dtype] = model, Predictor(costs, model, named)
        model, predictor = known[run.model, run.dtype]
        lengths = round(run.input_tokens or 0), round(run.output_tokens or 0)
        deployment = Deployment(model, run.tp or 1, run.ep or 1, run.dp or 1, _batch(run), *lengths)
        server = Server(deployment, predictor.gpu(name), run.library and run.library.lower())
        found.append(_standing(run, server, predictor))
    if not found:
        raise UsageError("No run of it has a time per output token, with all but 1% of its requests completed.")
    return found


def _config_of(connection: Connection, name: str) -> tuple[str, str | None]:
    """A well-known model's later or quantised copy takes a landed config, with the dtype that its name tells."""
    query = SAME_SIZES.format(served_models=sql_path("reference", "served_models.sql").read_text("utf-8"))
    config, is_other = next(
        iter(connection.execute(f"{query} order by 2 nulls first", [name]).fetchall()), (name, None)
    )
    told = DTYPE_IN_NAME.search(name) if is_other else None
    return config, told and told[1].lower().replace("awq", "int4")


def _batch(run: ServingRun) -> int:
    """Of one worker. Under a limited rate, the requests that were in flight on average."""
    requests: float = run.concurrency or 1
    if run.request_rate and run.output_tokens_per_s and run.output_tokens and run.tpot_ms:
        requests = run.output_tokens_per_s * (run.tpot_ms + (run.ttft_ms or 0) / run.output_tokens) / 1e3
    return max(round(requests / run.workers), 1)


def _standing(run: ServingRun, server: Server, predictor: Predictor) -> ServerStanding:
    deployment, tpot_ms = server.deployment, run.tpot_ms or 0
    (expected,), gpus = predictor.predict([server]), deployment.tp * run.workers
    own = Setup.of(server)
    public = measured_options(
        predictor, own.lengths, lambda run: (run.setup.gpu, run.setup.width) == (own.gpu, own.width)
    )
    best = max(best_of_each(public, Targets(tpot_ms)).values(), key=lambda each: each.throughputs[1], default=None)
    return ServerStanding(
        model=run.model,
        gpu=server.gpu.name,
        gpus=gpus,
        library=server.library,
        dtype=deployment.model.dtype,
        batch=deployment.batch * run.workers,
        input_tokens=deployment.input_tokens,
        output_tokens=deployment.output_tokens,
        tpot_ms=tpot_ms,
        ttft_ms=run.ttft_ms,
        output_tokens_per_s_per_gpu=run.output_tokens_per_s and run.output_tokens_per_s / gpus,
        verdict=expected and against_estimate(tpot_ms, expected.tpot_ms, expected.tpot_low_ms, expected.tpot_high_ms),
        expected_tpot_ms=expected.tpot_ms if expected else None,
        tpot_low_ms=expected.tpot_low_ms if expected else None,
        tpot_high_ms=expected.tpot_high_ms if expected else None,
        expected_ttft_ms=expected.ttft_ms if expected else None,
        basis=expected.basis if expected else None,
        runs=[each.as_row() for each in expected.runs] if expected else [],
        best_public_tokens_per_s_per_gpu=best.throughputs[1] if best else None,
        best_public_runs=[each.as_row() for each in best.prediction.runs] if best else [],
        caveats=list(_caveats(run, expected, has_public=best is not None)),
    )


def _caveats(run: ServingRun, expected: Prediction | None, *, has_public: bool) -> Iterator[str]:
    if not expected:
        yield "No run has this layout, and some kernel has no estimate. `kwh model` names it."
    elif expected.statistic != run.statistic:
        yield f"Your times are {run.statistic}s, and those expected {expected.statistic}s, which matters to the TTFT."
    if run.request_rate:
        yield "Under a limited rate, the batch is the number of requests that were in flight on average."
    if run.speculation not in (None, "none"):
        yield f"Your server had speculation ({run.speculation}), and the expected times are without."
    if not has_public:
        yield "No public run on this GPU, with this model, dtype and lengths, is as fast for each user."
