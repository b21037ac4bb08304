"""Whether each source is healthy, from the journal, raw and the warehouse."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, pairwise

from cronsim import CronSim

from warehouse import journal
from warehouse.database import connect
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.raw.loads import read_loads
from warehouse.settings import load_settings
from warehouse.units import readable_age

GRACE = timedelta(hours=1)


@dataclass(frozen=True)
class Status:
    source: str
    state: str
    """ok, stale, failed, held, unbuilt (landed, but not in the warehouse yet) or never."""
    ok: bool
    checked_at: datetime | None = None
    age_seconds: int | None = None
    """Since the last ingest that succeeded, whether or not it found a change."""
    loaded_at: datetime | None = None
    last_load_id: str | None = None
    loads: int | None = None
    runs: int | None = None
    rejected: int | None = None
    problems: tuple[str, ...] = ()


def statuses(home: Home, now: datetime) -> list[Status]:
    """One for each source, and one for the build or the scheduled snapshot if its last run failed."""
    built = _built(home)
    found = [_status(home, name, own.cron, now, built.get(name)) for name, own in load_settings(home).sources.items()]
    for step in (journal.BUILD, journal.SNAPSHOT):
        for last in journal.outcomes(home, step)[-1:]:
            if not last.ok:
                found.append(Status(step, "failed", False, last.started_at, problems=(last.message,)))
    return found


def _status(home: Home, source: str, cron: str | None, now: datetime, built: tuple[str, int, int] | None) -> Status:
    try:
        loads = read_loads(home, source)
    except WarehouseError as error:
        return Status(source, "failed", False, problems=(str(error),))
    outcomes = journal.outcomes(home, source)
    if not loads and not outcomes:
        return Status(source, "never", True)
    last = loads[-1] if loads else None
    latest = outcomes[-1] if outcomes else None
    # A one-off --from says nothing about the configured upstream, either way.
    usual = [outcome for outcome in outcomes if outcome.is_configured]
    troubled = [outcome for outcome in [*usual[-1:], *outcomes[-1:]] if not outcome.ok]
    usual_loads = [load for load in loads if load.is_configured]
    successes = [o.started_at for o in usual or outcomes if o.ok] + [load.loaded_at for load in usual_loads or loads]
    fresh_at = max(successes, default=None)
    problems = [*dict.fromkeys(outcome.message for outcome in troubled), *(latest.problems if latest else [])]

    is_scheduled = bool(usual or usual_loads) and not home.demo_marker.exists()
    if troubled:
        state: str = troubled[0].state
    elif cron and is_scheduled and fresh_at and now - fresh_at > 2 * _longest_gap(cron, now) + GRACE:
        state = "stale"
        problems.append(f"last read {readable_age(fresh_at, now)}, which misses two runs of its schedule ({cron}).")
    elif last and (built is None or built[0] < last.load_id):
        state = "unbuilt"
        problems.append("its last load is not in the warehouse yet. Run `kwh build`.")
    else:
        state = "ok"
    return Status(
        source=source,
        state=state,
        ok=state in ("ok", "unbuilt"),
        checked_at=latest.started_at if latest else fresh_at,
        age_seconds=round((now - fresh_at).total_seconds()) if fresh_at else None,
        loaded_at=last.loaded_at if last else None,
        last_load_id=last.load_id if last else None,
        loads=len(loads),
        runs=built[1] if built else None,
        rejected=built[2] if built else None,
        problems=tuple(problems),
    )


def _longest_gap(cron: str, now: datetime) -> timedelta:
    return max(later - earlier for earlier, later in pairwise(islice(CronSim(cron, now), 200)))


def _built(home: Home) -> dict[str, tuple[str, int, int]]:
    """For each source in the warehouse: its last load, its runs, and the rejects in its inputs' latest contents."""
    if not home.database.exists():
        return {}
    with connect(home.path) as connection:
        counts = connection.execute(
            """
            with runs as (
                select origin as source, count(*) as runs
                from (select origin from fact_runs union all select origin from fact_serving_runs) group by origin
            ),
            inputs as (
                select source, max(load_id) as load_id,
                    arg_max(rows_rejected, load_id) filter (state in ('changed', 'gone')) as rejected
                from load_report group by source, address, input
            )
            select source, max(load_id), coalesce(max(runs), 0), coalesce(sum(rejected), 0)
            from inputs left join runs using (source) group by source
            """
        ).fetchall()
    return {source: (load_id, runs, rejected) for source, load_id, runs, rejected in counts}
