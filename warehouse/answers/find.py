"""The fastest known kernels for an operation, cohort by cohort."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from warehouse.answers.leaderboard import suggestion
from warehouse.answers.lookup import rows_by
from warehouse.database import Connection, Row, column, rows
from warehouse.errors import WarehouseError
from warehouse.models import sql_path
from warehouse.rights import uncovered_attempts, with_rights

LICENSED = """
    ($licence is null or contains(lower(case
        when attempt_key in (select attempt_key from {uncovered} where is_private) then null
        when attempt_key in (select attempt_key from {uncovered} where is_unlicensed) then 'unknown'
        else concat_ws(' ', dim_implementations.licence, dim_sources.licence)
    end), lower($licence)))
"""


@dataclass(frozen=True)
class Search:
    operation: str
    """A family, or part of an operation's or a board's name."""
    axes: Mapping[str, str] = field(default_factory=dict)
    gpu: str | None = None
    dtype: str | None = None
    source: str | None = None
    licence: str | None = None
    top: int = 3
    cohorts: int = 10


@dataclass(frozen=True)
class Found:
    runs: list[Row]
    """Each has a `match`: exact, in_suite (the time is the whole suite's) or nearest."""
    cohorts_left_out: int


def find(connection: Connection, search: Search) -> Found:
    search = replace(search, dtype=search.dtype and dtype_name(connection, search.dtype))
    cases = [case for case in _cases(connection, search) if _fits(case, search)]
    if not cases:
        raise WarehouseError(f'No "{search.operation}" result passes these filters. Try fewer of them.')
    best: dict[str, Row] = {}
    for case in cases:
        case["axes"] = json.loads(case["axes"])
        case["distance"] = _distance(case["axes"], search.axes)
    for case in sorted(
        cases, key=lambda c: (c["distance"], c["kind"] != "case", -c["cohort_size"], c["comparison_key"])
    ):
        best.setdefault(case["comparison_key"], case)
    least = min(case["distance"] for case in best.values())
    if least == math.inf:
        axes = ", ".join(sorted({axis for case in cases for axis in case["axes"]})[:30]) or "none"
        raise WarehouseError(
            f'No "{search.operation}" result has the axes {", ".join(search.axes)}. They have: {axes}.'
        )
    chosen = [case for case in best.values() if case["distance"] == 0 or 0 < least <= case["distance"] < math.inf]
    shown = chosen[: search.cohorts if least == 0 else min(search.cohorts, 3)]

    leaders = column(
        connection,
        f"""
        select run_key
        from fact_runs
        join run_ranks using (run_key)
        join dim_implementations using (implementation_digest)
        join dim_sources using (source)
        where comparison_key in (select unnest($cohorts)) and is_eligible
            and ($licence is not null or rank <= $top) and {_licensed(connection, search)}
        qualify row_number() over (partition by comparison_key order by rank, observed_at, run_key) <= $top
        """,
        {"cohorts": [case["comparison_key"] for case in shown], "licence": search.licence, "top": search.top},
    )
    runs = with_rights(connection, rows_by(connection, "results", "run_key", leaders))
    runs.sort(key=lambda run: (run["rank"], run["observed_at"], run["run_key"]))
    return Found(
        [
            {
                "match": _match(case, search),
                "axes": case["axes"] if search.axes or case["kind"] == "case" else None,
                **run,
            }
            for case in shown
            for run in runs
            if run["comparison_key"] == case["comparison_key"]
        ],
        len(chosen) - len(shown) if least == 0 else 0,
    )


def dtype_name(connection: Connection, text: str) -> str:
    """As the warehouse spells it. float8 stands for any of its kinds."""
    connection.execute(
        sql_path("macros", "15_names.sql").read_text("utf-8").replace("create temp", "create or replace temp")
    )
    return str(column(connection, "select replace(dtype_name(?), 'float8', 'fp8')", [text])[0])


def _licensed(connection: Connection, search: Search) -> str:
    """A condition on runs. A private one has no licence."""
    return "true" if search.licence is None else LICENSED.format(uncovered=uncovered_attempts(connection))


def _cases(connection: Connection, search: Search) -> list[Row]:
    name = search.operation.lower()
    named = """
        lower(family) = $name
        or contains(replace(lower(concat_ws(' ', family, leads.operation, board)), '-', '_'), replace($name, '-', '_'))
    """
    cohorts = f"leads join dim_cohorts using (comparison_key) where latency_ns is not null and ({named})"
    if not column(connection, f"select 1 from {cohorts} limit 1", {"name": name}):
        known = column(
            connection, "select distinct unnest([family, operation]) from dim_operations where family is not null"
        )
        raise WarehouseError(
            f'No operation is called "{search.operation}". {suggestion(name, known, "See the table dim_operations.")}'
        )
    return rows(
        connection,
        f"""
        with cohorts as (
            select
                comparison_key, workload_digest, cohort_size, dtypes, dim_cohorts.gpu, gpu_architecture,
                dim_cohorts.source
            from {cohorts}
        )
        select cohorts.*, kind, coalesce(axes, '{{}}') as axes
        from cohorts join dim_workloads using (workload_digest) left join workload_cases using (workload_digest)
        where $licence is null or comparison_key in (
            select comparison_key
            from fact_runs join dim_implementations using (implementation_digest) join dim_sources using (source)
            where $licence is not null and {_licensed(connection, search)}
        )
        order by case_position
        """,
        {"name": name, "licence": search.licence},
    )


def _fits(case: Row, search: Search) -> bool:
    # From the start of a word, so that b200 is no GB200 and mi300 is an MI300X.
    gpu = re.search(
        rf"\b{re.escape(search.gpu or '')}(?!\d)", f"{case['gpu']} {case['gpu_architecture']}", re.IGNORECASE
    )
    has_dtype = not search.dtype or any(search.dtype in name for name in case["dtypes"])
    return bool(gpu) and has_dtype and (search.source or case["source"]) == case["source"]


def _distance(axes: Mapping[str, Any], wanted: Mapping[str, str]) -> float:
    """Summed over the axes, how many doublings apart the sizes are."""
    total = 0.0
    for name, value in wanted.items():
        if name not in axes:
            return math.inf
        if str(axes[name]).lower() != value.lower():
            is_size = value.isdecimal() and type(axes[name]) is int and axes[name] >= 0
            total += abs(math.log2(axes[name] + 1) - math.log2(int(value) + 1)) if is_size else 1
    return total


def _match(case: Row, search: Search) -> str:
    if case["distance"]:
        return "nearest"
    return "in_suite" if search.axes and case["kind"] == "suite" else "exact"
