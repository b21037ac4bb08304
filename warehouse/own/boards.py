"""Which board a local run belongs to, and its cases beside the board's."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from warehouse.answers.leaderboard import suggestion
from warehouse.database import Connection, Row, rows
from warehouse.errors import UsageError, WarehouseError
from warehouse.sources.local.case import Case
from warehouse.sources.local.formats.sol import REPEAT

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


@dataclass(frozen=True)
class Matched:
    board: Row
    """Its row of dim_boards."""
    cases: list[tuple[Row, Case | None]]
    """The board's cases, each with the run's. Empty if the board's are not known."""
    others: list[Case]
    """The run's cases that the board does not have."""


def match(connection: Connection, cases: Sequence[Case], name: str | None) -> Matched:
    boards = rows(connection, "from dim_boards where ranking_rule is not null order by source, board")
    if name:
        wanted = name.casefold()
        named = [b for b in boards if wanted in (b["board"].casefold(), f"{b['source']}:{b['board']}".casefold())]
        if not named:
            hint = suggestion(name, [board["board"] for board in boards], "`kwh leaderboard` lists them.")
            raise WarehouseError(f'The warehouse has no board "{name}". {hint}')
        boards = named[:1]
    known = defaultdict(list)
    for row in rows(connection, CASES, {"board": boards[0]["board"] if name else None}):
        known[row["source"], row["board"]].append(row | {"axes": json.loads(row["axes"])})
    found = [_matched(board, known[board["source"], board["board"]], cases) for board in boards]
    if name:
        return found[0]
    # A run on a board has no case that the board lacks. Of several such boards, the one that it covers is meant.
    fitting = [each for each in found if each.cases and not each.others]
    fitting = [each for each in fitting if all(case for _, case in each.cases)] or fitting
    if len(fitting) != 1:
        which = ", ".join(each.board["board"] for each in fitting[:6])
        problem = (
            f"Several boards have these cases: {which}" if fitting else "No board in the warehouse has these cases"
        )
        raise (UsageError if fitting else WarehouseError)(f"{problem}. Name one with --board.")
    return fitting[0]


def _matched(board: Row, known: Sequence[Row], cases: Sequence[Case]) -> Matched:
    """In order, since sizes can repeat. The board's axes include constants that a run leaves out."""
    left, pairs = list(cases), list[tuple[Row, Case | None]]()
    for row in known:
        index = next((n for n, case in enumerate(left) if case.axes and _fits(case, row)), None)
        pairs.append((row, None if index is None else left.pop(index)))
    return Matched(board, pairs, [case for case in left if not any(case.axes and _fits(case, row) for row in known)])


def _fits(case: Case, row: Row) -> bool:
    return all(
        str(row["axes"].get(name)).lower() == str(size).lower() for name, size in case.axes.items() if name != REPEAT
    )
