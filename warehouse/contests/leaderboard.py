"""Boards and their standings."""

import difflib
from collections.abc import Sequence
from datetime import datetime

from warehouse.contests.flags import flags_by
from warehouse.core.database import Connection, Row, column, rows
from warehouse.errors import WarehouseError
from warehouse.rights import uncovered_attempts, with_rights


def boards(connection: Connection) -> list[Row]:
    return rows(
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
            from {uncovered_attempts(connection)} group by source, board
        ) using (source, board)
        where ranking_rule is not null
        group by source, board, attempt_count, deadline
        order by source, board
        """,
    )


def leaderboard(
    connection: Connection, name: str, at: datetime | None = None, division: str | None = None
) -> list[Row]:
    """The standings of every division of the board."""
    board = ranked_board(connection, name)
    standings = rows(
        connection,
        "from standings_at(coalesce($at, '9999-01-01')) "
        "where source = $source and board = $board order by division, rank",
        {"at": at and at.isoformat(), "source": board["source"], "board": board["board"]},
    )
    chosen = [row for row in standings if division is None or row["division"].casefold() == division.casefold()]
    if standings and not chosen:
        divisions = ", ".join(sorted({row["division"] for row in standings}))
        raise WarehouseError(f'{board["board"]} has no division "{division}". It has: {divisions}.')
    flags = flags_by(connection, "attempt_key", [row["attempt_key"] for row in chosen])
    return [
        row | {"deadline": board["deadline"], "flags": flags[row["attempt_key"]]}
        for row in with_rights(connection, chosen)
    ]


def ranked_board(connection: Connection, name: str) -> Row:
    """Its row of dim_boards. The name may be written `source:board`."""
    known = rows(connection, "from dim_boards order by ranking_rule is null, source")
    named = [
        row
        for row in known
        if name.casefold() in (row["board"].casefold(), f"{row['source']}:{row['board']}".casefold())
    ]
    if not named:
        raise WarehouseError(
            f'No board is called "{name}". '
            + suggestion(name, [row["board"] for row in known], "`kwh leaderboard` lists them.")
        )
    if named[0]["ranking_rule"] is None:
        raise WarehouseError(
            f"{named[0]['source']} ranks no authors. For its fastest kernels: kwh find {named[0]['board']}"
        )
    return named[0]


def caveats(connection: Connection, kind: str | None = None) -> list[Row]:
    """Reasons to doubt standings. One without a division is about the whole board. Older databases have none."""
    if "board_caveats" not in column(connection, "show tables"):
        return []
    return rows(
        connection,
        "select source, board, division, explanation from board_caveats where caveat = coalesce(?, caveat) "
        "order by source, board, division nulls first, caveat, explanation",
        [kind],
    )


def caveats_on(known: Sequence[Row], standings: Sequence[Row]) -> list[str]:
    """The explanations that bear on these standings, each once."""
    shown = {(row["source"], row["board"], division) for row in standings for division in (row["division"], None)}
    return list(dict.fromkeys(c["explanation"] for c in known if (c["source"], c["board"], c["division"]) in shown))


def suggestion(name: str, known: Sequence[str], otherwise: str) -> str:
    containing = sorted(
        (other for other in set(known) if name.casefold() in other.casefold()), key=lambda o: (len(o), o)
    )
    close = list(dict.fromkeys([*difflib.get_close_matches(name.lower(), sorted(set(known)), 3), *containing]))[:5]
    return f"Did you mean {' or '.join(close)}?" if close else otherwise
