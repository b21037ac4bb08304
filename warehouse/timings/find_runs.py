"""The contests' side of `kwh find`: their cohorts, by their own names and axes or by the vocabulary's."""

import json
from collections.abc import Sequence

from warehouse.contests.flags import flags_by
from warehouse.contests.lookup import rows_by
from warehouse.core.database import Connection, Row, column, literal, rows
from warehouse.kernels.families import axes_of
from warehouse.kernels.gpus import is_named
from warehouse.kernels.names import Meaning, folded, meaning_of
from warehouse.rights import ATTEMPT_RIGHTS, with_rights
from warehouse.timings.search import Search, offset

LICENSED = """
    contains(lower(case
        when attempt_key in (select attempt_key from {rights} where is_private) then null
        when attempt_key in (select attempt_key from {rights} where is_unlicensed) then 'unknown'
        else concat_ws(' ', dim_implementations.licence, dim_sources.licence)
    end), lower({licence}))
"""
RUNS = "fact_runs join dim_implementations using (implementation_digest) join dim_sources using (source)"
RATED = ("dtype", "input_dtype", "scaling", "library", "version", "tflops", "gb_per_s", "share_of_peak", "beats_peak")


def named_cases(connection: Connection, search: Search) -> list[Row]:
    """Each case of each cohort that has this name. `axes` are its own, `shape` the vocabulary's and `known` both."""
    meaning = meaning_of(search.operation) or Meaning(())
    conditions = _on_runs(connection, search)
    cases = rows(
        connection,
        f"""
        with canonical as (from canonical_cases),

        cohorts as (
            select
                comparison_key, workload_digest, protocol_digest, cohort_size, latency_ns, dtypes, dim_cohorts.gpu,
                gpu_architecture as architecture, dim_cohorts.source, board, family,
                contains(regexp_replace(lower(concat_ws('|', family, leads.operation, board)), '[-_ ]', '', 'g'), $name)
                    as is_named
            from leads join dim_cohorts using (comparison_key)
            where latency_ns is not null and (is_named or workload_digest in (
                select workload_digest from canonical where list_contains($families::varchar[], family)
            ))
        )

        select
            cohorts.* replace (coalesce(canonical.family, cohorts.family) as family), kind,
            coalesce(own.axes, '{{}}') as axes, canonical.axes as shape, canonical.dtype, scaling,
            case when dim_protocols.mode in ('forward', 'backward', 'full') then dim_protocols.mode end as pass,
            {f"comparison_key in (select comparison_key from {RUNS} where {conditions})" if conditions else "true"}
                as has_wanted_run
        from cohorts
        join dim_workloads using (workload_digest)
        join dim_protocols using (protocol_digest)
        left join workload_cases as own using (workload_digest)
        left join canonical using (workload_digest, case_position)
        order by case_position
        """,
        {"name": folded(search.operation), "families": list(meaning.families)},
    )
    for case in cases:
        case["axes"], case["shape"] = json.loads(case["axes"]), json.loads(case["shape"] or case["axes"])
        case["shape"] |= {"pass": case["pass"]} if case["pass"] else {}
        case["known"] = case["axes"] | case["shape"]
    return [case for case in cases if case["is_named"] or not offset(case["shape"], meaning.axes).distance]


def fits(case: Row, search: Search) -> bool:
    # In the vocabulary's families one dtype names the arithmetic. Elsewhere any input's will do.
    dtypes = [case["dtype"]] if case["dtype"] and axes_of(case["family"]) else case["dtypes"]
    return (
        case["has_wanted_run"]
        and is_named(case, search.gpu)
        and (not search.dtype or any(search.dtype in name for name in dtypes))
        and search.scaling in (None, case["scaling"])
        and search.source in (None, case["source"])
        and all(each.holds(case["known"]) for each in search.ranges)
    )


def leaders(connection: Connection, search: Search, cases: Sequence[Row]) -> list[Row]:
    """The best runs of these cases' cohorts, as rows of `results` with what the vocabulary adds."""
    if not cases:
        return []
    conditions = _on_runs(connection, search)
    keys = column(
        connection,
        f"""
        select run_key from {RUNS} join run_ranks using (run_key)
        where comparison_key in (select unnest($cohorts)) and is_eligible and {conditions or "rank <= $top"}
        qualify row_number() over (partition by comparison_key order by rank, observed_at, run_key) <= $top
        """,
        {"cohorts": [case["comparison_key"] for case in cases], "top": search.top},
    )
    runs = with_rights(connection, rows_by(connection, "results", "run_key", keys))
    rated = {}
    if keys and any(case["kind"] == "case" for case in cases):
        selected = f"(select run_key, {', '.join(RATED)} from timings)"
        rated = {row["run_key"]: row for row in rows_by(connection, selected, "run_key", keys)}
    runs.sort(key=lambda run: (run["rank"], run["observed_at"], run["run_key"]))
    flags = flags_by(connection, "run_key", keys)
    return [
        {**run, "timing_key": run["run_key"], "flags": flags[run["run_key"]], **rated.get(run["run_key"], {})}
        for run in runs
    ]


def _on_runs(connection: Connection, search: Search) -> str:
    """What single runs must meet, if anything. A private one has no licence."""
    conditions = []
    if search.licence is not None:
        conditions.append(LICENSED.format(rights=ATTEMPT_RIGHTS, licence=literal(search.licence)))
    for name, value in {"library": search.library, "version": search.version}.items():
        if value is not None:
            conditions.append(f"dim_implementations.{name} = {literal(value)}")
    return " and ".join(conditions)
