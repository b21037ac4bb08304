"""What has changed lately?"""

from collections.abc import Sequence
from datetime import UTC, datetime

from warehouse.api.answer import Answer, Place, opened
from warehouse.contests.changes import KINDS, changes_between
from warehouse.core.database import Row
from warehouse.core.units import parse_time, readable_time
from warehouse.errors import UsageError


def changes(
    since: str,
    until: str | None = None,
    *,
    upstream_time: bool = False,
    limit: int | None = None,
    boards: Sequence[str] = (),
    kinds: Sequence[str] = (),
    home: Place = None,
) -> Answer[Row]:
    """Rows of `changes` with their flags: the latest `limit` of each kind. By default, of all boards and kinds."""
    now = datetime.now(UTC)
    start, end = parse_time(since, now), parse_time(until, now) if until else now
    if start > end:
        raise UsageError("--since is later than --until.")
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise UsageError(f'--kind takes {", ".join(KINDS)}, and not "{unknown[0]}".')
    with opened(home) as connection:
        counts, rows = changes_between(connection, start, end, upstream_time, limit, boards, kinds or list(KINDS))
    totals = ", ".join(f"{count:,} {KINDS[kind]}" for kind, count in reversed(counts.items()))
    some = [f"Only the latest {limit:,} of each kind are shown."] if len(rows) < sum(counts.values()) else []
    return Answer(dict, rows, some, [f"From {readable_time(start)} to {readable_time(end)} UTC: {totals}."])
