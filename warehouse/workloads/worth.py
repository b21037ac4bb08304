"""Which of a model's kernels are worth writing, and where others have tried."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from warehouse.core.database import Connection, Row, rows
from warehouse.kernels.ties import estimates_tie
from warehouse.workloads.kernel_rows import KernelRow

MOST_NAMED = 3


class Gain(TypedDict):
    """What each output token would gain if a kernel ran at the bound, or as fast as the best library's."""

    name: str
    phase: str | None
    family: str
    to_bound_ns: float | None
    to_best_ns: float | None
    best_library: str | None
    boards: list[str]
    open_kernels: list[str]


def worth_writing(kernels: Sequence[KernelRow], earlier: Mapping[str, Row]) -> list[Gain]:
    """The largest gain first."""
    gains = []
    for kernel in kernels:
        ns, family, calls = kernel["latency_ns"], kernel["family"], kernel["calls_per_token"]
        bound, best, best_high, low = kernel["bound_ns"], kernel["best_ns"], kernel["best_high_ns"], kernel["low_ns"]
        if not (ns and family and calls and best and best_high and low):
            continue
        is_beaten = best < ns and not estimates_tie(best, best_high, ns, low)
        gain = Gain(
            name=kernel["name"],
            phase=kernel["phase"],
            family=family,
            to_bound_ns=max(ns - bound, 0) * calls if bound else None,
            to_best_ns=(ns - best) * calls if is_beaten else None,
            best_library=kernel["best_library"],
            boards=earlier.get(family, {}).get("boards") or [],
            open_kernels=earlier.get(family, {}).get("open_kernels") or [],
        )
        gains.append(gain)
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
