"""Which of a model's kernels are worth writing, and where others have tried."""

from collections.abc import Sequence
from typing import Any

from warehouse.core.database import Connection, Row, rows
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.model import Config, deployment_of, price_model

MOST_NAMED = 3


def worth_writing(priced: Row) -> list[Row]:
    """The kernels by what each output token would gain if they ran at the bound, or as fast as the best library's."""
    gains = []
    for kernel in priced["kernels"]:
        if kernel["latency_ns"] and kernel["family"] and kernel["calls_per_token"]:
            is_beaten = kernel["best_high_ns"] < kernel["low_ns"]
            targets = {"to_bound_ns": kernel["bound_ns"], "to_best_ns": kernel["best_ns"] if is_beaten else None}
            won = {
                name: target and max(kernel["latency_ns"] - target, 0) * kernel["calls_per_token"]
                for name, target in targets.items()
            }
            gains.append(kernel | won)
    return sorted(gains, key=lambda gain: -max(gain["to_bound_ns"] or 0, gain["to_best_ns"] or 0))


def earlier_work(connection: Connection) -> dict[str, Row]:
    """For each family, the contests that time it, the largest first, and the runs with code that lead a cohort."""
    found = rows(
        connection,
        f"""
        with runs as (
            select cases.family, results.source, results.operation, run_key, rank, code_sha256, cohort_size
            from results
            join (select distinct workload_digest, family from canonical_cases) as cases using (workload_digest)
            where is_eligible
        ),

        boards as (
            select family, list(board order by runs desc, board)[:{MOST_NAMED}] as boards
            from (
                select family, operation as board, count(*) as runs from runs
                where (source, operation) in (select (source, board) from dim_boards) group by all
            )
            group by family
        )

        from boards full join (
            select family, list(run_key order by cohort_size desc, run_key)[:{MOST_NAMED}] as open_kernels
            from runs where rank = 1 and code_sha256 is not null group by family
        ) using (family)
        """,
    )
    return {row.pop("family"): row for row in found}


def advised_model(
    connection: Connection, config: Config, gpus: str | Sequence[str], library: str | None, **options: Any
) -> tuple[Deployment, list[Row]]:
    """What `kwh model` answers: the priced rows, each with `worth_writing`. The options are `deployment_of`'s."""
    estimator = Estimator(connection, for_serving=True)
    deployment = deployment_of(config, estimator, **options)
    priced = price_model(estimator, deployment, [gpus] if isinstance(gpus, str) else gpus, library)
    earlier, kept = earlier_work(connection), ("name", "phase", "family", "to_bound_ns", "to_best_ns", "best_library")
    for row in priced:
        row["worth_writing"] = [
            {key: gain[key] for key in kept}
            | {key: earlier.get(gain["family"], {}).get(key) or [] for key in ("boards", "open_kernels")}
            for gain in worth_writing(row)
        ]
    return deployment, priced
