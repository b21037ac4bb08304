"""Where a local run would stand on its board, by that board's own rule."""

import re
import statistics
from collections import defaultdict
from collections.abc import Sequence

from warehouse.contests.board_cases import Matched, is_on, match
from warehouse.contests.leaderboard import caveats, leaderboard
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
STANDING = ("rank", "author", "latency_ns", "sol_score", "submission_id", "is_private")


def rank_runs(connection: Connection, cases: Sequence[Case], board: str | None, gpu: str | None) -> list[Row]:
    """A row for each run in a file and each division that it could enter, the newest division first."""
    runs = defaultdict(list)
    for case in cases:
        runs[case.operation, case.implementation].append(case)
    found = []
    for (operation, _), own in runs.items():
        ranked = [case for case in own if case.protocol.get("mode") == RANKED]
        names_board = own[0].timer == "sol_execbench" or own[0].statistic == SCORE
        matched = match(connection, ranked or own, board or (operation if names_board else None), gpu or own[0].gpu)
        unranked = ["It has no ranked benchmark, and those have been up to 21% slower."] * (
            own[0].protocol.get("mode") is not None and not ranked
        )
        found += _ranked(connection, matched, ranked or own, gpu or own[0].gpu, unranked)
    return found


def workload_score(latency_ns: float, baseline_ns: float, bound_ns: float) -> float:
    """SOL-ExecBench's: 0.5 at the baseline and 1 at the bound. No published score is above 1."""
    if latency_ns <= bound_ns or baseline_ns <= bound_ns:
        return float(latency_ns <= bound_ns)
    return 1 / (1 + (latency_ns - bound_ns) / (baseline_ns - bound_ns))


def _ranked(
    connection: Connection, matched: Matched, cases: Sequence[Case], gpu: str | None, warnings: list[str]
) -> list[Row]:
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
    for standing in leaderboard(connection, f"{board['source']}:{board['board']}"):
        by_division[standing["division"]].append(standing)
    if not by_division:
        raise WarehouseError(f"The warehouse has no standings of {board['board']}. Run `kwh refresh`.")
    divisions = [name for name in sorted(by_division, key=_natural, reverse=True) if not gpu or is_on(gpu, name)]
    if not divisions:
        why_not = (
            why_not or f"it ran on {gpu}, and the board's divisions are {', '.join(by_division)} (--gpu overrides)"
        )
    found = []
    for division in divisions or [None]:
        standings = by_division[division] if division else []
        if why_not:
            ahead = None
        elif is_scored:
            ahead = sum(standing["sol_score"] >= score for standing in standings)
        else:
            ahead = sum(standing["latency_ns"] <= latency_ns for standing in standings)
        near = [] if ahead is None else standings[:1] + standings[max(ahead - NEIGHBOURS, 1) : ahead + NEIGHBOURS]
        leader = standings[0] if ahead is not None else {}
        found.append(
            {
                "source": board["source"], "board": board["board"], "division": division,
                "implementation": cases[0].implementation, "latency_ns": latency_ns, "sol_score": score,
                "rank": None if ahead is None else ahead + 1, "of": None if ahead is None else len(standings) + 1,
                "why_no_rank": why_not,
                "times_leader": latency_ns / leader["latency_ns"] if latency_ns and leader.get("latency_ns") else None,
                "score_behind_leader": leader["sol_score"] - score if leader and is_scored else None,
                "neighbours": [{key: standing[key] for key in STANDING} for standing in near],
                "cases": _cases(connection, matched, cases, division),
                "estimate": ESTIMATE + FLATTERED * is_scored, **_completeness(connection, board, division),
                "warnings": warnings,
            }
        )  # fmt: skip
    return found


def _result(matched: Matched, cases: Sequence[Case], is_scored: bool) -> tuple[float | None, float | None, str | None]:
    """The time, the score, and why there is neither."""
    if cases[0].statistic == SCORE:
        return _ns(cases[0]), None, None if cases[0].value else "the run failed"
    own = [case for _, case in matched.cases] or list(cases)
    times = [time for case in own if (time := _ns(case))]
    if missing := sum(case is None for case in own):
        failed = len(own) - missing - len(times)
        return (
            None,
            None,
            f"it lacks {missing} of the board's {len(own)} cases" + f", and {failed} failed" * bool(failed),
        )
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
    is_known = matched.board["statistic"] or len(times) == 1
    return (
        (statistics.geometric_mean(times), None, None)
        if is_known
        else (None, None, "it is not known how the board scores")
    )


def _cases(connection: Connection, matched: Matched, cases: Sequence[Case], division: str | None) -> list[Row]:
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
        time, best, baseline, bound = (
            _ns(case),
            bests.get(row.get("workload_digest")),
            row.get("baseline_ns"),
            row.get("bound_ns"),
        )
        found.append(
            {
                "axes": case.axes if case else {name: size for name, size in row["axes"].items() if name in names},
                "status": case.status if case else "missing", "latency_ns": time, "best_ns": best,
                "times_best": time and best and time / best, "baseline_ns": baseline, "bound_ns": bound,
                "sol_score": workload_score(time, baseline, bound) if time and baseline and bound is not None else None,
            }
        )  # fmt: skip
    return sorted(
        found,
        key=lambda c: (c["latency_ns"] is None, c["sol_score"] or 0, -(c["times_best"] or 0), -(c["latency_ns"] or 0)),
    )


def _completeness(connection: Connection, board: Row, division: str | None) -> Row:
    key = [board["source"], board["board"], division]
    (reading,) = rows(
        connection,
        "select count(*) as entries, max(last_seen_at) as read_at from fact_published_standings "
        "where source = ? and board = ? and division = ? and is_current",
        key,
    )
    doubts = [
        c["explanation"] for c in caveats(connection) if [c["source"], c["board"], c["division"] or division] == key
    ]
    if reading["entries"]:
        copy = f"Our copy has every entry that the site showed on {reading['read_at']:%Y-%m-%d}."
    else:
        copy = "Our copy of this board may be partial: the site's own standings were never read."
    return {"is_partial": bool(doubts) or not reading["entries"], "copy": " ".join([copy, *dict.fromkeys(doubts)])}


def _ns(case: Case | None) -> float | None:
    if case is None or case.value is None:
        return None
    unit = parse_unit(case.unit or "")
    if not unit or unit.metric != "latency":
        raise UsageError(f"{case.place}: a board ranks times, and this value is in {case.unit or 'no unit'}.")
    return case.value * NS_PER_UNIT[unit.name]


def _natural(division: str) -> list[tuple[int, str]]:
    return [(int(part), "") if part.isdecimal() else (0, part) for part in re.split(r"(\d+)", division)]
