"""Which rows their source's terms do not cover: private ones, and those of a live board that the dataset lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from warehouse.core.database import Connection, Row, column, rows
from warehouse.core.wording import counted, joined

PRIVATE = "Private: landed from elsewhere than the public upstream, so the source's terms do not cover it."
UNLICENSED = "Its terms are not known: the board is not in the dataset that the source's licence covers."
UNRECORDED = "An older version wrote this, and did not record which rows are private."
ATTEMPT_RIGHTS = """(
    select attempt_key, source, board, is_private, is_private is not true and source || ':' || board in (
        select source || ':' || board from dim_boards join dim_sources using (source)
        where dim_sources.is_redistributable and not dim_boards.is_redistributable
    ) is true as is_unlicensed
    from fact_attempts
)"""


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
        private = counted(self.private_results, "private result") if self.private_results else "private rows"
        boards = f"{counted(len(self.unlicensed_boards), 'board')} whose terms are not known"
        return joined(private if self.has_private else None, boards if self.unlicensed_boards else None, by=" and ")


def records_rights(connection: Connection) -> bool:
    """False of what release 0.1.0 wrote."""
    return not column(connection, "select 1 from load_report where is_private is null limit 1")


def with_rights(connection: Connection, found: Sequence[Row]) -> list[Row]:
    """Rows with an attempt_key gain is_private, which is None if nothing tells, and is_unlicensed."""
    query = f"select * exclude (source, board) from {ATTEMPT_RIGHTS} where attempt_key in (select unnest(?::varchar[]))"
    rights = {row["attempt_key"]: row for row in rows(connection, query, [[row["attempt_key"] for row in found]])}
    return [row | rights[row["attempt_key"]] for row in found]


def terms_of(row: Row, source: Row) -> Row:
    """The terms of a row from `with_rights`, given its row of dim_sources. The view author_attempts says the same."""
    terms = {name: source[name] for name in ("url", "licence", "attribution", "rights")}
    if row["is_private"]:
        return dict.fromkeys(terms) | {"rights": PRIVATE}
    return terms | ({"licence": "unknown", "rights": UNLICENSED} if row["is_unlicensed"] else {})


def label(row: Mapping[str, Any]) -> str:
    """What to print beside a row from `with_rights`."""
    return "private" if row.get("is_private") else "terms not known" if row.get("is_unlicensed") else ""


def uncovered(connection: Connection, sources: Sequence[str] | None = None) -> Uncovered:
    """Among these sources' rows, or all."""
    picked, parameters = "($1::varchar[] is null or list_contains($1::varchar[], source))", [sources]
    serving = "(from serving_results where project is null)"  # One's own runs are counted as timings.
    tables = ("fact_attempts", serving, "fact_published_standings", "dim_boards", "load_report")
    counts = [
        column(connection, f"select count(*) from {table} where is_private and {picked}", parameters)[0]
        for table in tables
    ]
    boards = column(
        connection,
        f"select distinct source || ':' || board from {ATTEMPT_RIGHTS} where is_unlicensed and {picked} order by 1",
        parameters,
    )
    private_timings = f"select coalesce(sum(timings), 0) from timing_coverage where is_private and {picked}"
    return Uncovered(sum(counts[:2]) + column(connection, private_timings, parameters)[0], any(counts), boards)
