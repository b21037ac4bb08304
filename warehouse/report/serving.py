"""The measured serving runs, for the Serving view."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from warehouse.core.database import Connection, Row, rows
from warehouse.report.packing import compact_json, packed
from warehouse.workloads.serving.runs import read_runs, server_throughput

MOST_RUNS = 20_000
RUNS = """
    select
        run_key, coalesce(model_parameters::varchar, model) as sizes, config, model, gpu, gpus, library, version, dtype,
        tp, ep, dp, is_disaggregated, speculation, concurrency,
        nominal_input_tokens as input_tokens, nominal_output_tokens as output_tokens,
        runs.output_tokens as mean_output_tokens, tpot_ms, ttft_ms, output_tokens_per_s_per_gpu as for_gpu,
        left(observed_at::varchar, 10) as day, source, is_private
    from serving_results as runs
    where is_eligible and project is null and request_rate is null and tpot_ms > 0 and gpus > 0 and concurrency > 0
        and input_tokens > 0 and output_tokens > 0 and list_contains(?::varchar[], source)
    order by is_latest desc, observed_at desc nulls last, run_key
    limit ?
"""


def serving_runs(connection: Connection, sources: Sequence[str]) -> str | None:
    """Packed, by model. As for `kwh plan`, models with the same sizes are one, and only some runs are current."""
    current, by_sizes = {run.run_key: run for run in read_runs(connection)}, defaultdict[Any, list[Row]](list)
    for run in rows(connection, RUNS, [sources, MOST_RUNS]):
        known = current.get(run.pop("run_key"))
        # An earlier run that does not record its speculation may have had it.
        is_plain = known.is_plain if known else run["speculation"] == "none" and not run["is_disaggregated"]
        speeds = _speeds(run, run.pop("mean_output_tokens"), run.pop("tpot_ms"))
        model = run.pop("sizes"), run.pop("config")
        by_sizes[model].append(run | speeds | {"is_current": bool(known), "is_plain": is_plain})
    models = [
        {"names": _commonest_names(runs), "config": config, "runs": runs}
        for (_, config), runs in sorted(by_sizes.items(), key=lambda each: -len(each[1]))
    ]
    return packed(compact_json(models)) if models else None


def _speeds(run: Row, output_tokens: int, tpot_ms: float) -> Row:
    """Some sources record only times, and their throughput is then worked out as `kwh plan` does."""
    ttft_ms = run["ttft_ms"]
    for_gpu = run["for_gpu"] or server_throughput(run["concurrency"], output_tokens, tpot_ms, ttft_ms) / run["gpus"]
    return {"for_user": round(1000 / tpot_ms, 2), "for_gpu": round(for_gpu, 1), "ttft_ms": ttft_ms and round(ttft_ms)}


def _commonest_names(runs: Sequence[Row]) -> list[str]:
    return [name for name, _ in Counter(run["model"] for run in runs).most_common()]
