"""Records that fell on a watched board, and leaders that were disqualified."""

from typing import Any

from warehouse.alerts.memory import Message
from warehouse.contests.changes import board_condition
from warehouse.contests.flags import flags_by
from warehouse.core.database import Connection, Row, rows
from warehouse.core.units import readable_value
from warehouse.errors import WarehouseError

LEADERS = """
    select
        standings.*, starts_with(ranking_rule, 'highest_') as is_highest_best,
        first_seen_at = (select min(loaded_at) from load_report where load_report.source = origin) as is_of_first_load
    from standings
    join (select source, board, ranking_rule, is_private as is_board_private from dim_boards) using (source, board)
    join (select attempt_key, first_seen_at, is_private as is_entry_private from fact_attempts) using (attempt_key)
    where (is_board_private or not is_entry_private) and ({board})
    qualify rank = min(rank) over (partition by source, board, division)
"""
"""Whoever watches a public board has not asked for private rows to be sent anywhere."""


def news(connection: Connection, name: str, seen: dict[str, Any]) -> list[Message]:
    """Brings `seen` up to date: for each division, its leader and everything that is no news any more."""
    is_named = board_condition(connection, name)
    ranked = rows(connection, f"select source, board from dim_boards where ranking_rule is not null and ({is_named})")
    if not ranked:
        raise WarehouseError(f"{name} ranks nobody, so it has no leader to watch.")
    leaders, messages = rows(connection, LEADERS.format(board=is_named)), []
    for board in ranked:
        now = {row["division"] or "": row for row in leaders if board.items() <= row.items()}
        divisions = seen.setdefault(f"{board['source']}:{board['board']}", {})
        for division in sorted({*now, *divisions}):
            before = divisions.get(division, {"leader": None, "known": []})
            place = " ".join(filter(None, [board["board"], division and f"({division})"]))
            found, divisions[division] = _compared(connection, place, before, now.get(division))
            messages += found
    return messages


def _compared(connection: Connection, place: str, before: Row, leader: Row | None) -> tuple[list[Message], Row]:
    former, known, messages = before["leader"], set(before["known"]), []
    if former:
        (attempt,) = rows(connection, "from fact_attempts where attempt_key = ?", [former["attempt_key"]]) or [{}]
        if attempt.get("is_disqualified") and (event := f"disqualified {former['id']}") not in known:
            known.add(event)
            lines = [
                f"{former['text']} was disqualified: {attempt['disqualification_reason'] or 'no reason was given'}.",
                f"{_described(leader)} leads now." if leader else "Nobody is ranked now.",
            ]
            messages.append(Message("warning", f"the leader of {place} was disqualified", lines))
        # A board may score all of its entries again, so the old leader counts with today's score.
        score = attempt.get("standing_score") or former["score"]
        if leader and _id(leader) not in known and not leader["is_of_first_load"] and _beats(leader, score):
            lines = [f"{_described(leader)} beats {former['text']}."]
            lines += [
                f"Flagged {flag['flag']}: {flag['explanation']}"
                for flag in flags_by(connection, "attempt_key", [leader["attempt_key"]])[leader["attempt_key"]]
            ]
            messages.append(Message("info", f"a new record on {place}", lines))
    if not leader:
        return messages, {"leader": former, "known": sorted(known)}
    kept = {"attempt_key": leader["attempt_key"], "score": leader["standing_score"], "text": _described(leader)}
    return messages, {"leader": kept | {"id": _id(leader)}, "known": sorted({*known, _id(leader)})}


def _id(leader: Row) -> str:
    """The same whichever source the submission was seen through."""
    return str(leader["submission_id"] or leader["attempt_key"])


def _beats(leader: Row, score: float) -> bool:
    return bool(leader["standing_score"] > score if leader["is_highest_best"] else leader["standing_score"] < score)


def _described(leader: Row) -> str:
    figures = [readable_value(leader["latency_ns"], "ns")] if leader["latency_ns"] else []
    if leader["ranked_by"] != "time":
        figures.append(f"{leader['ranked_by']} {leader['standing_score']:.6g}")
    if leader["submission_id"]:
        figures.append(f"{leader['source']}:{leader['submission_id']}")
    return f"{leader['author']} ({', '.join(figures)})"
