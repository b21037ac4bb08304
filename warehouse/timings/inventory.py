"""What there is to ask about: GPUs, operations, dtypes, libraries, boards, models and tables, and the timed sizes."""

from collections import defaultdict
from typing import Any, Literal, NotRequired, TypedDict, get_args

from warehouse.core.database import Connection, Row, identifier, literal, rows
from warehouse.kernels.families import axes_of
from warehouse.kernels.names import COLUMNS, TEXT_AXES
from warehouse.timings.candidates import Candidates
from warehouse.timings.left_out import DTYPE_AS_TYPED, dtypes_of, why_nothing
from warehouse.timings.search import Search

PUBLISHED = """
    select name, max(comment) as comment from (
        select database_name, schema_name, table_name as name, comment from duckdb_tables()
        union all select database_name, schema_name, view_name, comment from duckdb_views() where not internal
    )
    where database_name in ('warehouse', 'memory') and schema_name in ('main', 'adapted')
    group by name order by name
"""
SIZES = COLUMNS - TEXT_AXES
Kind = Literal["gpus", "operations", "dtypes", "libraries", "boards", "models", "tables"]


class Entry(TypedDict):
    """With the counts and other columns of its kind."""

    name: str
    kind: NotRequired[Kind]
    axes: NotRequired[dict[str, list[int]] | None]


class Inventory:
    """`timings` counts the libraries' and the user's ranked timings, and `runs` the contests' ranked runs."""

    def __init__(self, connection: Connection, gpu: str | None = None, operation: str | None = None) -> None:
        search = Search(operation or "", gpu=gpu)
        self.connection, self.is_narrowed = connection, bool(gpu or operation)
        self.found = Candidates(connection, search)
        if self.is_narrowed and not self.found.exist():
            raise why_nothing(self.found, search)
        self.cohorts = list({case["comparison_key"]: case for case in self.found.cases}.values())

    def of_kind(self, kind: Kind) -> list[Entry]:
        found: list[Entry] = getattr(self, kind)()
        return found

    def overview(self) -> list[Entry]:
        kinds = get_args(Kind)
        return [
            Entry(kind=kind, name=row["name"], axes=row.get("axes")) for kind in kinds for row in self.of_kind(kind)
        ]

    def gpus(self) -> list[Row]:
        return self._counted("gpu", [(cohort["gpu"], cohort) for cohort in self.cohorts])

    def operations(self) -> list[Row]:
        """Each with the least and the greatest of every size, where it is one of the vocabulary's families."""
        known: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for family in self.found.timings.families:
            if names := [identifier(name) for name in axes_of(family) if name in SIZES]:
                ranges = ", ".join(f"[min({name}), max({name})] as {name}" for name in names)
                (limits,) = self._timings(ranges, f"is_eligible and family = {literal(family)}")
                known[family] |= {name: sizes for name, sizes in limits.items() if None not in sizes}
        for case in self.found.cases:
            for name, size in case["shape"].items():
                if type(size) is int:
                    known[case["family"]][name].append(size)
        found = self._counted("family", [(cohort["family"], cohort) for cohort in self.cohorts])
        for row in found:
            sizes = known[row["name"]]
            row["axes"] = {n: [min(sizes[n]), max(sizes[n])] for n in axes_of(row["name"]) if sizes[n]}
        return found

    def dtypes(self) -> list[Row]:
        return self._counted(DTYPE_AS_TYPED, [(name, cohort) for cohort in self.cohorts for name in dtypes_of(cohort)])

    def libraries(self) -> list[Row]:
        """Versions are in their makers' order."""
        return rows(
            self.connection,
            f"""
            select
                library as name, sum(timings)::bigint as timings, sum(runs)::bigint as runs,
                coalesce(list(version order by version_key(version)) filter (version is not null), []) as versions
            from (
                select library, version, count(*) - count(run_key) as timings, count(run_key) as runs
                from (
                    select library, version, run_key from timings where is_eligible and {self.found.timings.condition}
                    union all
                    select library, version, run_key from fact_runs
                    join run_ranks using (run_key) join dim_implementations using (implementation_digest)
                    where is_eligible and fact_runs.comparison_key in (select unnest(?::varchar[]))
                )
                where library is not null group by library, version
            )
            group by name order by name
            """,
            [[cohort["comparison_key"] for cohort in self.cohorts]],
        )

    def boards(self) -> list[Row]:
        gpus = defaultdict(set)
        for cohort in self.cohorts:
            gpus[cohort["source"], cohort["board"]].add(cohort["gpu"])
        boards = rows(self.connection, "select board as name, source, attempt_count as attempts from dim_boards")
        found = [board | {"gpus": sorted(gpus[board["source"], board["name"]])} for board in boards]
        found.sort(key=lambda board: (board["source"], board["name"]))
        return [board for board in found if board["gpus"] or not self.is_narrowed]

    def models(self) -> list[Row]:
        """The landed configs, whichever GPU or operation is asked about."""
        return rows(self.connection, "select model as name, model_type from dim_models order by lower(model)")

    def tables(self) -> list[Row]:
        """The warehouse's own or, for a GPU or an operation, the upstreams' files that have its timings."""
        if not self.is_narrowed:
            return rows(self.connection, PUBLISHED)
        return self._timings(
            "input as name, source, count(*) as timings, count(rank) as ranked", "withdrawn_at is null"
        )

    def _timings(self, selected: str, standing: str = "is_eligible") -> list[Row]:
        if not self.found.timings.families:
            return []
        where = f"{standing} and {self.found.timings.condition}"
        return rows(self.connection, f"select {selected} from timings where {where} group by all order by all")

    def _counted(self, expression: str, cohorts: list[tuple[Any, Row]]) -> list[Row]:
        counts: dict[str, Row] = defaultdict(lambda: {"timings": 0, "runs": 0})
        for row in self._timings(f"{expression} as name, count(*) as timings"):
            counts[row["name"]]["timings"] = row["timings"]
        for name, cohort in cohorts:
            counts[name]["runs"] += cohort["cohort_size"]
        return [{"name": name, **counts[name]} for name in sorted(filter(None, counts))]
