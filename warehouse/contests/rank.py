"""Where a local run would stand on its board, by that board's own rule."""

import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypedDict

from warehouse.contests.board_cases import Matched, is_on, match
from warehouse.contests.leaderboard import caveats, caveats_on, standings
from warehouse.core.database import Connection, Row, rows
from warehouse.core.units import NS_PER_UNIT
from warehouse.errors import UsageError, WarehouseError
from warehouse.sources.local.case import Case
from warehouse.sources.local.formats.kernelbot import RUN_FAILED
from warehouse.sources.local.formats.popcorn import RANKED, SCORE
from warehouse.sources.local.units import parse_unit

ESTIMATE = "This is an estimate: the board times every submission itself, on its own machines."
FLATTERED = " Local times on SOL-ExecBench were 4% to 23% better than the board's, which locks its clocks."
NEIGHBOURS = 2
NO_RANKED_RUN = "It has no ranked benchmark, and those have been up to 21% slower."
BEHIND_ALL = "It is behind every entry that we hold, so its true place may be far lower."
STANDING = ("rank", "author", "latency_ns", "sol_score", "submission_id", "is_private")


class BoardCase(TypedDict):
    axes: dict[str, Any]
    status: str
    latency_ns: float | None
    best_ns: float | None
    times_best: float | None
    baseline_ns: float | None
    bound_ns: float | None
    sol_score: float | None


class BoardPlace(TypedDict):
    source: str
    board: str
    division: str | None
    implementation: str | None
    latency_ns: float | None
    sol_score: float | None
    rank: int | None
    of: int | None
    why_no_rank: str | None
    times_leader: float | None
    score_behind_leader: float | None
    neighbours: list[Row]
    cases: list[BoardCase]
    estimate: str
    is_partial: bool
    copy: str
    """How complete our copy of the board is."""
    warnings: list[str]


def rank_runs(connection: Connection, cases: Sequence[Case], board: str | None, gpu: str | None) -> list[BoardPlace]:
    """A row for each run in a file and each division that it could enter, the newest division first."""
    runs = defaultdict(list)
    for case in cases:
        runs[case.operation, case.implementation].append(case)
    found = []
    for (operation, _), own in runs.items():
        ranked = [case for case in own if case.protocol.get("mode") == RANKED]
        names_board = own[0].timer == "sol_execbench" or own[0].statistic == SCORE
        matched = match(connection, ranked or own, board or (operation if names_board else None), gpu or own[0].gpu)
        unranked = [NO_RANKED_RUN] if "mode" in own[0].protocol and not ranked else []
        found += _ranked(connection, matched, ranked or own, gpu or own[0].gpu, unranked)
    return found


def notes_on_places(places: Sequence[BoardPlace]) -> list[str]:
    notes = [BEHIND_ALL for row in places if row["is_partial"] and row["rank"] and row["rank"] == row["of"]]
    notes += [warning for row in places for warning in row["warnings"]]
    return list(dict.fromkeys([*notes, *(row["estimate"] for row in places)]))


def workload_score(latency_ns: float, baseline_ns: float, bound_ns: float) -> float:
    """SOL-ExecBench's: 0.5 at the baseline and 1 at the bound. No published score is above 1."""
    if latency_ns <= bound_ns or baseline_ns <= bound_ns:
        return float(latency_ns <= bound_ns)
    return 1 / (1 + (latency_ns - bound_ns) / (baseline_ns - bound_ns))


def _ranked(
    connection: Connection, matched: Matched, cases: Sequence[Case], gpu: str | None, warnings: list[str]
) -> list[BoardPlace]:
    board, is_scored = matched.board, matched.board["ranking_rule"] == "highest_sol_score"
    latency_ns, score, why_not = _result(matched, cases, is_scored)
    why_not = why_not or next(filter(None, (case.labels.get(RUN_FAILED) for case in cases)), None)
    if matched.twins:
        warnings.append(f"These are also the cases of {', '.join(matched.twins)}. --board names the one that is meant.")
    if not matched.cases and cases[0].statistic != SCORE:
        warnings.append("The board's cases are not known, so the run's could not be checked against them.")
    elif matched.others and cases[0].statistic != SCORE:
        warnings.append(f"{len(matched.others)} of the run's cases are not the board's, and were left out.")
    by_division = defaultdict(list)
    for standing in standings(connection, f"{board['source']}:{board['board']}"):
        by_division[standing["division"]].append(standing)
    if not by_division:
        raise WarehouseError(f"The warehouse has no standings of {board['board']}. Run `kwh refresh`.")
    divisions = [name for name in sorted(by_division, key=_natural, reverse=True) if not gpu or is_on(gpu, name)]
    if not (divisions or why_not):
        why_not = f"it ran on {gpu}, and the board's divisions are {', '.join(by_division)} (--gpu overrides)"
    found = []
    for division in list[str | None](divisions) or [None]:
        others = [] if why_not or not division else by_division[division]
        if is_scored:
            ahead = sum((other["sol_score"] or 0) >= (score or 0) for other in others)
        else:
            ahead = sum((other["latency_ns"] or 0) <= (latency_ns or 0) for other in others)
        leader_ns, leader_score = (others[0]["latency_ns"], others[0]["sol_score"]) if others else (None, None)
        near = others[:1] + others[max(ahead - NEIGHBOURS, 1) : ahead + NEIGHBOURS]
        is_partial, copy = _completeness(connection, board, division)
        place = BoardPlace(
            source=board["source"],
            board=board["board"],
            division=division,
            implementation=cases[0].implementation,
            latency_ns=latency_ns,
            sol_score=score,
            rank=ahead + 1 if others else None,
            of=len(others) + 1 if others else None,
            why_no_rank=why_not,
            times_leader=latency_ns / leader_ns if latency_ns and leader_ns else None,
            score_behind_leader=None if leader_score is None or score is None else leader_score - score,
            neighbours=[{key: other.get(key) for key in STANDING} for other in near],
            cases=_cases(connection, matched, cases, division),
            estimate=ESTIMATE + FLATTERED if is_scored else ESTIMATE,
            is_partial=is_partial,
            copy=copy,
            warnings=warnings,
        )
        found.append(place)
    return found


def _result(matched: Matched, cases: Sequence[Case], is_scored: bool) -> tuple[float | None, float | None, str | None]:
    """The time, the score, and why there is neither."""
    if cases[0].statistic == SCORE:
        return _ns(cases[0]), None, None if cases[0].value else "the run failed"
    own = [case for _, case in matched.cases] or list(cases)
    times = [time for case in own if (time := _ns(case))]
    if missing := sum(case is None for case in own):
        lacks, failed = f"it lacks {missing} of the board's {len(own)} cases", len(own) - missing - len(times)
        return None, None, f"{lacks}, and {failed} failed" if failed else lacks
    if len(times) < len(own):
        return None, None, f"{len(own) - len(times)} of its {len(own)} cases failed"
    if is_scored:
        if not (matched.cases and all(row["baseline_ns"] and row["bound_ns"] is not None for row, _ in matched.cases)):
            return statistics.geometric_mean(times), None, "the board's baselines and bounds are not in the warehouse"
        scores = [
            workload_score(t, row["baseline_ns"], row["bound_ns"])
            for t, (row, _) in zip(times, matched.cases, strict=True)
        ]
        return statistics.geometric_mean(times), statistics.fmean(scores), None
    if matched.board["statistic"] == "last_case":
        return times[-1], None, None
    if matched.board["statistic"] or len(times) == 1:
        return statistics.geometric_mean(times), None, None
    return None, None, "it is not known how the board scores"


def _cases(connection: Connection, matched: Matched, cases: Sequence[Case], division: str | None) -> list[BoardCase]:
    """The costliest first: by lost score, else by the ratio to the best known time, else by time."""
    query = (
        "select workload_digest, min(latency_ns) from results "
        "where board = ? and division = ? and is_eligible group by all"
    )
    has_own_times = any(row["kind"] == "case" for row, _ in matched.cases)
    bests = dict(connection.execute(query, [matched.board["board"], division]).fetchall()) if has_own_times else {}
    names = {name for case in cases for name in case.axes}
    found = []
    for row, case in matched.cases or [({}, case) for case in cases]:
        time, best = _ns(case), bests.get(row.get("workload_digest"))
        baseline, bound = row.get("baseline_ns"), row.get("bound_ns")
        compared = BoardCase(
            axes=case.axes if case else {name: size for name, size in row["axes"].items() if name in names},
            status=case.status if case else "missing",
            latency_ns=time,
            best_ns=best,
            times_best=time / best if time and best else None,
            baseline_ns=baseline,
            bound_ns=bound,
            sol_score=workload_score(time, baseline, bound) if time and baseline and bound is not None else None,
        )
        found.append(compared)
    return sorted(
        found,
        key=lambda c: (c["latency_ns"] is None, c["sol_score"] or 0, -(c["times_best"] or 0), -(c["latency_ns"] or 0)),
    )


def _completeness(connection: Connection, board: Row, division: str | None) -> tuple[bool, str]:
    key = [board["source"], board["board"], division]
    (reading,) = rows(
        connection,
        "select count(*) as entries, max(last_seen_at) as read_at from fact_published_standings "
        "where source = ? and board = ? and division = ? and is_current",
        key,
    )
    doubts = caveats_on(caveats(connection), board | {"division": division})
    if reading["entries"]:
        copy = f"Our copy has every entry that the site showed on {reading['read_at']:%Y-%m-%d}."
    else:
        copy = "Our copy of this board may be partial: the site's own standings were never read."
    return bool(doubts) or not reading["entries"], " ".join([copy, *doubts])


def _ns(case: Case | None) -> float | None:
    if case is None or case.value is None:
        return None
    unit = parse_unit(case.unit or "")
    if not unit or unit.metric != "latency":
        raise UsageError(f"{case.place}: a board ranks times, and this value is in {case.unit or 'no unit'}.")
    return case.value * NS_PER_UNIT[unit.name]


def _natural(division: str) -> list[tuple[int, str]]:
    return [(int(part), "") if part.isdecimal() else (0, part) for part in re.split(r"(\d+)", division)]
