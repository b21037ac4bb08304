"""Serving results, such as MLPerf's, as boards: one for each model."""

from datetime import datetime
from typing import TypedDict, cast

from warehouse.contests.leaderboard import Board
from warehouse.core.database import Connection, rows
from warehouse.errors import WarehouseError


class ServingResult(TypedDict):
    source: str
    board: str
    division: str
    round: str
    rank: int
    cohort_size: int
    submitter: str
    accelerator: str
    total_accelerators: int
    value: float
    entry_id: str


def serving_boards(connection: Connection) -> list[Board]:
    found = rows(
        connection,
        """
        select
            source, model as board, list(distinct scenario order by scenario) as divisions,
            count(distinct submitter) as authors, count(*) as attempts, null as deadline,
            count(*) filter (is_private) as private_attempts, false as is_unlicensed
        from fact_serving_runs group by source, model order by source, model
        """,
    )
    return cast(list[Board], found)


def serving_standings(
    connection: Connection, name: str, at: datetime | None, division: str | None
) -> list[ServingResult] | None:
    """A model's results, or all of a source's, the newest round first. None if the name is neither."""
    found = rows(
        connection,
        """
        select
            source, model as board, scenario as division, round, rank, cohort_size, submitter, accelerator,
            total_accelerators, value, unit, entry_id, observed_at, run_key, cohort_key, is_private
        from fact_serving_runs
        where is_eligible and lower(?) in (source, lower(model), lower(source || ':' || model))
        order by source, model, round desc, scenario, value desc, run_key
        """,
        [name],
    )
    if not found:
        return None
    chosen = [row for row in found if division is None or row["division"] == division.lower()]
    if not chosen:
        known = ", ".join(sorted({row["division"] for row in found}))
        raise WarehouseError(f'{name} has no division "{division}". It has: {known}.')
    return [cast(ServingResult, row) for row in chosen if at is None or row["observed_at"] <= at]
