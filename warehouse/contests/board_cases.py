"""Which board a local run belongs to, and its cases beside the board's."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from warehouse.contests.leaderboard import ranked_board
from warehouse.core.database import Connection, Row, rows
from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.gpus import is_same_gpu
from warehouse.sources.local.case import Case
from warehouse.sources.local.formats.kernelbot import parse_spec
from warehouse.sources.local.formats.sol import REPEAT

CONTEST_FORMATS = ("sol", "kernelbot", "popcorn")
"""Any other file may have a board's sizes by chance."""
# A board's cases are those of its newest suite or, where each case is timed by itself, all of those.
CASES = """
    with workloads as (
        select source, operation as board, workload_digest, kind, max(observed_at) as newest_at
        from dim_cohorts
        join dim_workloads using (workload_digest)
        join (select comparison_key, run_key from leads) using (comparison_key)
        join (select run_key, observed_at from fact_runs) using (run_key)
        where is_curated and case_count > 0 and ($board is null or operation = $board)
        group by source, operation, workload_digest, kind
        qualify case
            when kind = 'suite' then row_number() over (partition by source, board, kind order by newest_at desc) = 1
            else not bool_or(kind = 'suite') over (partition by source, board)
        end
    )
    select source, board, workload_digest, kind, axes, baseline_ns, bound_ns
    from workloads join workload_cases using (workload_digest)
    semi join (from dim_boards where ranking_rule is not null) using (source, board)
    order by source, board, case_position, axes
"""


class NoBoardError(Exception):
    """The cases belong to no board."""


@dataclass(frozen=True)
class Matched:
    board: Row
    """Its row of dim_boards."""
    cases: list[tuple[Row, Case | None]]
    """The board's cases, each with the run's. Empty if the board's are not known."""
    others: list[Case]
    """The run's cases that the board does not have."""
    twins: Sequence[str] = ()
    """Other boards with the same cases."""


def match(connection: Connection, cases: Sequence[Case], name: str | None, gpu: str | None) -> Matched:
    ranked = "from dim_boards where ranking_rule is not null order by source, board"
    boards = [ranked_board(connection, name)] if name else rows(connection, ranked)
    known = defaultdict(list)
    for row in rows(connection, CASES, {"board": boards[0]["board"] if name else None}):
        known[row["source"], row["board"]].append(row | {"axes": json.loads(row["axes"])})
    found = [_matched(board, _todays(board, known[board["source"], board["board"]]), cases) for board in boards]
    if name:
        return found[0]
    # A run on a board has no case that the board lacks. Of several such boards, the one that it covers is meant.
    fitting = [each for each in found if each.cases and not each.others]
    twins = fitting = [each for each in fitting if all(case for _, case in each.cases)] or fitting
    if gpu and fitting[1:]:
        divisions = connection.execute("select distinct board, division from standings").fetchall()
        on_gpu = {board for board, division in divisions if is_on(gpu, division)}
        fitting = [each for each in fitting if each.board["board"] in on_gpu] or fitting
    # A board that was opened again or on another runner is described only once, under its main name.
    fitting = [each for each in fitting if known[each.board["source"], each.board["board"]]] or fitting
    if not fitting and (absent := [name for name in kernelbot_cases() if _has_all(name, cases)]):
        raise WarehouseError(f"These are cases of {' or '.join(absent)}, which the warehouse lacks. Run `kwh refresh`.")
    if not fitting:
        raise NoBoardError
    if fitting[1:]:
        which = ", ".join(each.board["board"] for each in fitting[:6])
        raise UsageError(f"Several boards have these cases: {which}. Name one with --board.")
    return replace(fitting[0], twins=[each.board["board"] for each in twins if each is not fitting[0]])


def is_on(gpu: str, division: str) -> bool:
    """A division starts with its GPU, as in `B200 v1.1`, `MI300` or `B200_Nebius`. NVIDIA's own fleet is B200s."""
    name = re.split(r"[ _]", division)[0]
    return gpu == division or is_same_gpu(gpu, "B200" if name == "NVIDIA" else name)


@cache
def kernelbot_cases() -> dict[str, list[Row]]:
    specs = tomllib.loads(Path(__file__).with_name("kernelbot_cases.toml").read_text(encoding="utf-8"))
    return {board: [{"axes": parse_spec(spec)} for spec in specs[board]] for board in specs}


def _has_all(board: str, cases: Sequence[Case]) -> bool:
    return all(case.axes and any(_fits(case.axes, row) for row in kernelbot_cases()[board]) for case in cases)


def _todays(board: Row, known: Sequence[Row]) -> Sequence[Row]:
    """The warehouse's cases leave out what is no size, and include those that a board has dropped."""
    if board["source"] != "kernelbot" or board["board"] not in kernelbot_cases():
        return known
    blank: Row = {"axes": {}, **dict.fromkeys(("workload_digest", "kind", "baseline_ns", "bound_ns"))}
    todays = []
    for case in kernelbot_cases()[board["board"]]:
        alike = (row for row in known if _fits({n: v for n, v in case["axes"].items() if n in row["axes"]}, row))
        row = next(alike, blank)
        todays.append(row | {"axes": row["axes"] | case["axes"]})
    return todays


def _matched(board: Row, known: Sequence[Row], cases: Sequence[Case]) -> Matched:
    """In order, since sizes can repeat. The board's axes include constants that a run leaves out."""
    left, pairs = list(cases), list[tuple[Row, Case | None]]()
    for row in known:
        index = next((n for n, case in enumerate(left) if case.axes and _fits(case.axes, row)), None)
        pairs.append((row, None if index is None else left.pop(index)))
    others = [case for case in left if not any(case.axes and _fits(case.axes, row) for row in known)]
    if board["statistic"] == "last_case":  # Its ranked runs time no other.
        pairs = [pair for pair in pairs[:-1] if pair[1]] + pairs[-1:]
    return Matched(board, pairs, others)


def _fits(axes: Mapping[str, object], row: Row) -> bool:
    return all(_plain(row["axes"].get(name)) == _plain(size) for name, size in axes.items() if name != REPEAT)


def _plain(size: object) -> str:
    """A list may be printed as a tuple."""
    return re.sub(r"[][() ]", "", str(size).lower())
