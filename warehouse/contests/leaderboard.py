"""Boards and their standings."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypedDict, cast

from warehouse.contests.flags import Flag, flags_by
from warehouse.core.database import Connection, Row, rows
from warehouse.core.wording import suggestion
from warehouse.errors import WarehouseError
from warehouse.rights import ATTEMPT_RIGHTS, with_rights


class Board(TypedDict):
    source: str
    board: str
    divisions: list[str]
    authors: int
    attempts: int
    deadline: datetime | None
    private_attempts: int
    is_unlicensed: bool


class Standing(TypedDict):
    """With the other columns of `standings`."""

    source: str
    board: str
    division: str
    rank: int
    author: str
    submission_id: str | None
    latency_ns: float | None
    sol_score: float | None
    submitted_at: datetime
    standing_score: float | None
    ranked_by: str
    is_private: bool | None
    deadline: datetime | None
    flags: list[Flag]
    caveats: list[str]


def boards(connection: Connection) -> list[Board]:
    found = rows(
        connection,
        f"""
        select
            source, board,
            coalesce(list(distinct division order by division) filter (division is not null), []) as divisions,
            count(distinct author_key) as authors, attempt_count as attempts, deadline,
            coalesce(any_value(private_attempts), 0) as private_attempts,
            coalesce(any_value(is_unlicensed), false) as is_unlicensed
        from dim_boards
        left join (select distinct source, board, division, author_key from fact_attempts where is_eligible)
            using (source, board)
        left join (
            select source, board, count(*) filter (is_private) as private_attempts, max(is_unlicensed) as is_unlicensed
            from {ATTEMPT_RIGHTS} group by source, board
        ) using (source, board)
        where ranking_rule is not null
        group by source, board, attempt_count, deadline
        order by source, board
        """,
    )
    return cast(list[Board], found)


def standings(
    connection: Connection, name: str, at: datetime | None = None, division: str | None = None
) -> list[Standing]:
    """The standings of every division of the board."""
    board = ranked_board(connection, name)
    found = rows(
        connection,
        "from standings_at(coalesce($at, '9999-01-01')) "
        "where source = $source and board = $board order by division, rank",
        {"at": at.isoformat() if at else None, "source": board["source"], "board": board["board"]},
    )
    chosen = [row for row in found if division is None or row["division"].casefold() == division.casefold()]
    if found and not chosen:
        divisions = ", ".join(sorted({row["division"] for row in found}))
        raise WarehouseError(f'{board["board"]} has no division "{division}". It has: {divisions}.')
    flags = flags_by(connection, "attempt_key", [row["attempt_key"] for row in chosen])
    known = caveats(connection)
    return [
        cast(
            Standing,
            row
            | {"deadline": board["deadline"], "flags": flags[row["attempt_key"]], "caveats": caveats_on(known, row)},
        )
        for row in with_rights(connection, chosen)
    ]


def boards_named(connection: Connection, name: str) -> list[Row]:
    """Their rows of dim_boards, those that rank authors first. The name may be written `source:board`."""
    known, wanted = rows(connection, "from dim_boards order by ranking_rule is null, source"), name.casefold()
    named = [row for row in known if wanted in (row["board"].casefold(), f"{row['source']}:{row['board']}".casefold())]
    if not named:
        hint = suggestion(name, [row["board"] for row in known], "`kwh list boards` lists them.")
        raise WarehouseError(f'No board is called "{name}". {hint}')
    return named


def ranked_board(connection: Connection, name: str) -> Row:
    named = boards_named(connection, name)
    if named[0]["ranking_rule"] is None:
        raise WarehouseError(
            f"{named[0]['source']} ranks no authors. For its fastest kernels: kwh find {named[0]['board']}"
        )
    return named[0]


def caveats(connection: Connection, kind: str | None = None) -> list[Row]:
    """Reasons to doubt standings. One without a division is about the whole board."""
    return rows(
        connection,
        "select source, board, division, explanation from board_caveats where caveat = coalesce(?, caveat) "
        "order by source, board, division nulls first, caveat, explanation",
        [kind],
    )


def caveats_on(known: Sequence[Row], place: Row) -> list[str]:
    """The explanations that bear on a row's source, board and division, each once."""
    own = [(place["source"], place["board"], division) for division in (place["division"], None)]
    return list(dict.fromkeys(c["explanation"] for c in known if (c["source"], c["board"], c["division"]) in own))
