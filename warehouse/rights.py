"""Which rows their source's terms do not cover: private ones, and those of a live board that the dataset lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from warehouse.core import older
from warehouse.core.database import Connection, Row, column, literal, rows
from warehouse.home import Home

PRIVATE = "Private: landed from elsewhere than the public upstream, so the source's terms do not cover it."
UNLICENSED = "Its terms are not known: the board is not in the dataset that the source's licence covers."
UNRECORDED = "An older version wrote this, and did not record which rows are private."


@dataclass(frozen=True)
class Uncovered:
    """What a warehouse or a snapshot holds outside its sources' terms."""

    private_results: int
    has_private: bool
    """Also true where a private load brought only boards, standings or rejected rows."""
    unlicensed_boards: list[str]

    @property
    def phrase(self) -> str:
        """Empty if there is nothing."""
        private, boards = self.private_results, len(self.unlicensed_boards)
        parts = [f"{private:,} private result{'s' * (private != 1)}" if private else "private rows"] * self.has_private
        parts += [f"{boards:,} board{'s' * (boards != 1)} whose terms are not known"] * bool(boards)
        return " and ".join(parts)


def records_rights(connection: Connection) -> bool:
    """False of what the first release wrote. Its snapshots are opened with `is_private` added, as null."""
    has_column = "is_private" in connection.sql("from load_report").columns
    return has_column and not column(connection, "select 1 from load_report where is_private is null limit 1")


def uncovered_attempts(connection: Connection) -> str:
    """A subquery of attempt_key, source, board, is_private and is_unlicensed, for the attempts that are either."""
    if records_rights(connection):
        private = "is_private"
        unlicensed = """source || ':' || board in (
            select source || ':' || board from dim_boards join dim_sources using (source)
            where dim_sources.is_redistributable and not dim_boards.is_redistributable
        )"""
    else:
        loads = ", ".join(map(literal, _private_loads(connection) or []))
        private = f"list_contains([{loads}]::varchar[], origin || '/' || load_id)"
        unlicensed = older.is_unlicensed(private)
    return f"""(
        select attempt_key, source, board, {private} as is_private, not {private} as is_unlicensed
        from fact_attempts where {private} or ({unlicensed})
    )"""


def _private_loads(connection: Connection) -> list[str] | None:
    """For a database that does not say, from the raw beside it. None for a snapshot, which has no raw."""
    from warehouse.ingest.raw.history import public_upstreams
    from warehouse.ingest.raw.loads import landed_sources, readable_loads

    files = column(connection, "select path from duckdb_databases() where database_name = 'warehouse'")
    if not files or not (home := Home(Path(files[0]).parent)).raw.is_dir():
        return None
    found = []
    for source in landed_sources(home):
        loads, _ = readable_loads(home, source)
        public = public_upstreams(loads)
        found += [f"{source}/{load.load_id}" for load in loads if load.upstream_id not in public]
    return found


def with_rights(connection: Connection, found: Sequence[Row]) -> list[Row]:
    """Rows with an attempt_key gain is_private, which is None if nothing tells, and is_unlicensed."""
    uncovered_by_key = {
        row.pop("attempt_key"): row
        for row in rows(
            connection,
            f"select attempt_key, is_private, is_unlicensed from {uncovered_attempts(connection)} "
            "where attempt_key in (select unnest(?::varchar[]))",
            [[row["attempt_key"] for row in found]],
        )
    }
    is_known = records_rights(connection) or _private_loads(connection) is not None
    covered = {"is_private": False if is_known else None, "is_unlicensed": False}
    return [{**row, **uncovered_by_key.get(row["attempt_key"], covered)} for row in found]


def terms_of(row: Row, source: Row) -> Row:
    """The terms of a row from `with_rights`, given its row of dim_sources. The view author_attempts says the same."""
    terms = {name: source[name] for name in ("url", "licence", "attribution", "rights")}
    if row["is_private"]:
        return dict.fromkeys(terms) | {"rights": PRIVATE}
    return terms | ({"licence": "unknown", "rights": UNLICENSED} if row["is_unlicensed"] else {})


def label(row: Row) -> str:
    """What to print beside a row from `with_rights`."""
    return "private" if row.get("is_private") else "terms not known" if row.get("is_unlicensed") else ""


def uncovered(connection: Connection, sources: Sequence[str] | None = None) -> Uncovered:
    """Among these sources' rows, or all."""
    picked, parameters = "($1::varchar[] is null or list_contains($1::varchar[], source))", [sources]
    tables = ("fact_attempts", "fact_serving_runs", "fact_published_standings", "dim_boards", "load_report")
    counts = [
        column(connection, f"select count(*) from {table} where is_private and {picked}", parameters)[0]
        for table in tables
    ]
    boards = column(
        connection,
        f"select distinct source || ':' || board from {uncovered_attempts(connection)} "
        f"where is_unlicensed and {picked} order by 1",
        parameters,
    )
    private_timings = f"select coalesce(sum(timings), 0) from timing_coverage where is_private and {picked}"
    return Uncovered(sum(counts[:2]) + column(connection, private_timings, parameters)[0], any(counts), boards)
