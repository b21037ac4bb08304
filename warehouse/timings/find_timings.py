"""The timings' side of `kwh find`. There are millions, so DuckDB does the choosing."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from warehouse.core.database import Connection, Row, column, identifier, literal, rows
from warehouse.kernels.families import FAMILIES, axes_of
from warehouse.kernels.gpus import is_named
from warehouse.kernels.names import COLUMNS, TEXT_AXES, folded, meaning_of
from warehouse.kernels.ties import DEFAULT_NOISE
from warehouse.timings.search import NO_WINDOW, OTHER_AXIS, Search, values_in

SPEEDS = "(latency_ns is not null or unit in ('TFLOP/s', 'GB/s'))"
RANKED_WHOLE = 5_000
"""With more matches than this, some workloads are picked first."""
IN_ANY_HARNESS = "workload_digest, environment_digest, metric, statistic, timer"
"""Among a library's timings that agree in these, only its newest version's count."""
RANKED_OR_DISTRUSTED = "(is_eligible or ineligible_reason in ('IMPOSSIBLE', 'SUSPECT_TABLE'))"
SWEPT = ", ".join(f'"{family.sweep}"' for family in FAMILIES.values() if family.sweep in COLUMNS - {"q_len"})
SPLIT = "coalesce(tp, 1) * coalesce(ep, 1)"


@dataclass(frozen=True)
class Timings:
    """The timings that pass a search's filters and ranges, whatever their other axes."""

    connection: Connection
    search: Search
    is_named: bool
    """Whether any timing has that name."""
    families: tuple[str, ...] = ()
    condition: str = "false"

    @classmethod
    def of(cls, connection: Connection, search: Search) -> "Timings":
        meaning, name = meaning_of(search.operation), folded(search.operation)
        covered = rows(
            connection,
            "select distinct source, family, operation, gpu, architecture, library "
            "from timing_coverage join dim_gpus using (gpu)",
        )
        named = [
            row
            for row in covered
            if (row["family"] in meaning.families if meaning else name in folded(f"{row['family']}|{row['operation']}"))
        ]
        licensed = licensed_sources(connection, search)
        fitting = [
            row
            for row in named
            if is_named(row, search.gpu) and search.library in (None, row["library"]) and row["source"] in licensed
        ]
        if not fitting:
            return cls(connection, search, bool(named))
        conditions = [
            f"{key} in ({', '.join(map(literal, sorted({row[key] for row in fitting})))})"
            for key in ("source", "family", "operation", "gpu")
        ]
        conditions += ["run_key is null", *shared_conditions(search)]
        return cls(connection, search, True, tuple({row["family"] for row in fitting}), " and ".join(conditions))

    def tally(self, axes: Mapping[str, str]) -> tuple[int, list[Row]]:
        """How many are ranked, and for each version and GPU how many were set aside, with the key of one."""
        if not self.families:
            return 0, []
        tallied = rows(
            self.connection,
            f"""
            select
                is_eligible, library, version, gpu, count(*) as timings,
                count(*) filter (ineligible_reason = 'IMPOSSIBLE') as impossible,
                min(case when not is_eligible then timing_key end) as timing_key
            from timings where {self._where(axes, RANKED_OR_DISTRUSTED)}
            group by all order by timings desc, library, version, gpu
            """,
        )
        ranked = sum(row["timings"] for row in tallied if row["is_eligible"])
        return ranked, [row for row in tallied if not row.pop("is_eligible")]

    def values(self, expression: str) -> list[Any]:
        if not self.families:
            return []
        return [value for (value,) in self._select(f"distinct {expression}", {}, "order by 1") if value is not None]

    def exist(self) -> bool:
        return bool(self.families and self._select("1", {}, "limit 1"))

    def axis_values(self, axes: Mapping[str, str]) -> dict[str, dict[str, list[Any]]]:
        """For each of the vocabulary's families, the values that its other axes take. None stands for no window."""
        names = sorted({name for family in self.families for name in axes_of(family)} & COLUMNS - set(axes))
        if not names:
            return {}
        selected = ", ".join(map(identifier, names))
        found = rows(
            self.connection,
            f"select family, list(distinct columns(* exclude (family))) "
            f"from (select distinct family, {selected} from timings where {self._where(axes)}) group by family",
        )
        return {row["family"]: {n: row[n] for n in axes_of(row["family"]) if n in row} for row in found}

    def leaders(self, axes: Mapping[str, str], count: int) -> list[Row]:
        """The best of each cohort with these axes: each library's best first, so that three rows are not one's.

        `older` counts the rows that a newer version in the cohort hides, those of an earlier harness too.
        `faster_version` is one in the cohort that was faster beyond the noise.
        """
        if not count:
            return []
        where = self._where(axes)
        if count > RANKED_WHOLE:
            order = f"{SPLIT}, cohort_size desc, coalesce({SWEPT}), workload_digest"
            listed = self._select("workload_digest", axes, f"order by {order} limit {200 * self.search.cohorts}")
            picked = list(dict.fromkeys(digest for (digest,) in listed))[: self.search.cohorts]
            where += f" and workload_digest in ({', '.join(map(literal, picked))})"
        found = rows(
            self.connection,
            f"""
            with matching as materialized (from timings where {where}),

            versioned as (
                select
                    *, $all_versions or age = max(age) over any_harness as is_shown,
                    case when is_shown then comparison_key else arg_max(comparison_key, age) over any_harness end
                        as shown_in,
                    case when min(latency_ns) over own / min(latency_ns) over library - 1 > {DEFAULT_NOISE}
                        and not $all_versions then arg_min(version, latency_ns) over library
                    end as faster_version,
                    case when faster_version is not null then min(latency_ns) over library end as faster_version_ns
                from matching
                join (
                    select version as known, row_number() over (order by version_key(version)) as age
                    from (select distinct version from matching)
                ) on known is not distinct from version
                window library as (partition by comparison_key, library),
                    own as (partition by comparison_key, library, age),
                    any_harness as (partition by {IN_ANY_HARNESS}, library)
            ),

            placed as (
                select
                    * exclude (known, age, is_shown, shown_in),
                    count(*) filter (not is_shown) over (partition by shown_in) as older,
                    row_number() over (partition by comparison_key, library, age order by rank, timing_key) as turn
                from versioned
                qualify is_shown
            ),

            best as (
                select *, min(latency_ns) over cohort as least_ns
                from placed
                window cohort as (partition by comparison_key)
                qualify row_number() over (cohort order by turn, rank, timing_key) <= $top
            )

            select * exclude (turn, least_ns) from best
            qualify dense_rank() over (partition by family, axes order by least_ns, comparison_key) <= $cohorts
                or project is not null
            order by rank, timing_key
            """,
            {"top": self.search.top, "cohorts": self.search.cohorts, "all_versions": self.search.all_versions},
        )
        return [row | {"axes": json.loads(row["axes"])} for row in found]

    def neighbours(self, wanted: Mapping[str, str]) -> list[Row]:
        """For each side of the wanted shape, the values of its axes in the nearest one."""
        unwindowed = {name: value for name, value in wanted.items() if (name, value) == NO_WINDOW}
        wanted = {name: value for name, value in wanted.items() if name not in unwindowed}
        if not (self.families and wanted):
            return []
        names = [f"a{number}" for number in range(len(wanted))]
        steps = [
            f"log2(greatest(try_cast({name} as double), 0) + 1) - log2({value}::double + 1)"
            if value.isdecimal() and value.isascii()
            else "null::double"
            for name, value in zip(names, wanted.values(), strict=True)
        ]
        apart = [
            f"coalesce(case when try_cast({name} as double) >= 0 "
            f"then abs({step}) + {OTHER_AXIS} * ({step} <> 0)::integer end, "
            f"(lower({name}::varchar) <> {literal(value.lower())})::integer * {OTHER_AXIS})"
            for name, value, step in zip(names, wanted.values(), steps, strict=True)
        ]
        points = ", ".join(f"{axis_of(axis)} as {name}" for axis, name in zip(wanted, names, strict=True))
        nearest = self.connection.execute(
            f"""
            select {", ".join(names)} from (select distinct {points} from timings where {self._where(unwindowed)})
            where {" and ".join(f"{name} is not null" for name in names)}
            qualify row_number() over (
                partition by sign({" + ".join(f"coalesce({step}, 0)" for step in steps)})
                order by {" + ".join(apart)}, {", ".join(names)}
            ) = 1
            """
        ).fetchall()
        return [dict(zip(wanted, values, strict=True)) for values in nearest]

    def axis_names(self) -> set[str]:
        """Those of the user's own and of a sample of the others, leaving the filters aside."""
        if not self.families:
            return set()
        families = ", ".join(map(literal, self.families))
        named = f"select axes from timings where family in ({families}) and run_key is null"
        sample = f"({named} limit 2000) union all ({named} and project is not null)"
        return set(column(self.connection, f"select distinct unnest(json_keys(axes)) from ({sample})"))

    def _where(self, axes: Mapping[str, str], standing: str = "is_eligible") -> str:
        return " and ".join([standing, self.condition, *(equals(name, value) for name, value in axes.items())])

    def _select(self, what: str, axes: Mapping[str, str], rest: str = "") -> list[tuple[str, ...]]:
        return self.connection.execute(f"select {what} from timings where {self._where(axes)} {rest}").fetchall()


def licensed_sources(connection: Connection, search: Search) -> list[str]:
    return [
        source
        for source, licence in connection.execute("select source, licence from dim_sources").fetchall()
        if search.source in (None, source) and (search.licence or "").lower() in (licence or "").lower()
    ]


def shared_conditions(search: Search) -> list[str]:
    """On `timings`, for all of a search but its name, GPU, source and exact axes. Ineligible rows pass too."""
    meaning = meaning_of(search.operation)
    conditions = [SPEEDS, *(equals(*axis) for axis in (meaning.axes if meaning else {}).items())]
    conditions += [f"try_cast({axis_of(r.axis)} as double) {r.comparison} {r.limit}" for r in search.ranges]
    optional = {
        "library = {}": search.library,
        "version = {}": search.version,
        "contains(dtype, {})": search.dtype,
        "scaling = {}": search.scaling,
        "not is_private": search.licence,
    }
    return conditions + [form.format(literal(value)) for form, value in optional.items() if value]


def axis_of(name: str) -> str:
    """A typed column is far quicker to filter on."""
    return identifier(name) if name in COLUMNS else f"(axes ->> {_path(name)})"


def equals(name: str, value: str) -> str:
    if len(values := values_in(value)) > 1:
        return f"({' or '.join(equals(name, each) for each in values)})"
    if (name, value) == NO_WINDOW:
        return 'coalesce("window", 0) = 0'
    value = values[0]
    is_size = value.isascii() and value.isdecimal() and int(value) < 2**63
    if name in COLUMNS and is_size != (name in TEXT_AXES):
        return (
            f"{identifier(name)} = {value}"
            if is_size
            else f"lower({identifier(name)}::varchar) = {literal(value.lower())}"
        )
    return f"lower(axes ->> {_path(name)}) = {literal(value.lower())}"


def _path(name: str) -> str:
    return literal("/" + name.replace("~", "~0").replace("/", "~1"))
