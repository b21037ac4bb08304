"""Whether each source is healthy, from the journal, raw and the warehouse."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice, pairwise

from cronsim import CronSim

from warehouse import journal
from warehouse.build.loss import refuse_lost_raw
from warehouse.build.older import open_database
from warehouse.build.own_models import broken_models
from warehouse.core import disk
from warehouse.core.database import Connection
from warehouse.core.units import readable_age
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.ingest.raw.history import standing_loads
from warehouse.ingest.raw.loads import is_ahead, read_loads
from warehouse.ingest.raw.retraction import retracted_ids
from warehouse.sources.registry import load_settings, plug_in_warnings

GRACE = timedelta(hours=1)


@dataclass(frozen=True)
class Status:
    source: str
    state: str
    """ok, stale, failed, held, unbuilt (landed, but not in the warehouse yet), missing (its plug-in), off or never."""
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
    out_of_scope: int | None = None
    """Rows that are merely not what the source collects. They are not counted in `rejected`."""
    retracted: int | None = None
    raw_bytes: int | None = None
    cache_bytes: int | None = None
    warehouse_bytes: int | None = None
    """The whole file, which the sources share."""
    timings: int | None = None


@dataclass(frozen=True)
class _Built:
    """What the warehouse has of a source. The rejects are those in its inputs' latest contents."""

    load_ids: list[str]
    runs: int
    rejected: int
    out_of_scope: int
    boards_with_gaps: int
    timings: int


def statuses(home: Home, now: datetime) -> list[Status]:
    """One for each source and each broken model, and for the build or the scheduled snapshot if its last run failed."""
    built, broken, settings = {}, {}, load_settings(home)
    if home.database.exists():
        with open_database(home) as connection:
            built, broken = _built(connection), broken_models(connection)
    build, snapshot = (next(reversed(journal.outcomes(home, step)), None) for step in (journal.BUILD, journal.SNAPSHOT))
    failures = build.failed_sources if build else {}
    found = [
        _status(home, name, own.cron, now, built.get(name), failures.get(name))
        for name, own in settings.sources.items()
    ]
    # How a source that is turned off last fared is no fault, unless what it landed no longer builds.
    found = [
        each
        if settings.sources[each.source].is_enabled or each.source in failures or (each.loads is None and not each.ok)
        else replace(each, state="off", ok=True, problems=())
        for each in found
    ]
    for name, warning in plug_in_warnings(home, settings).items():
        if name not in settings.sources:
            found.append(Status(name, "missing", True, problems=(warning,)))
    for last in (build, snapshot if settings.snapshot_cron else None):
        if last and not last.ok:
            found.append(Status(last.source, "failed", False, last.started_at, problems=(last.message,)))
    return found + [Status(f"models/{name}", "failed", False, problems=(why,)) for name, why in broken.items()]


def disk_use(home: Home) -> dict[str, int]:
    parts = {"raw": home.raw, "warehouse": home.database, "cache": home.cache, "snapshots": home.snapshots}
    return {name: disk.size_of(path) for name, path in parts.items()}


def _status(
    home: Home, source: str, cron: str | None, now: datetime, built: _Built | None, build_failure: str | None
) -> Status:
    try:
        landed, retracted = read_loads(home, source), retracted_ids(home, source)
        refuse_lost_raw(home, {source: built.load_ids} if built else {})
    except WarehouseError as error:
        return Status(source, "failed", False, problems=(str(error),))
    loads, outcomes = standing_loads(landed, retracted), journal.outcomes(home, source)
    # A one-off --from says nothing about the configured upstream, either way.
    usual = [outcome for outcome in outcomes if outcome.is_configured]
    usual_loads = [load for load in loads if load.is_configured]
    if not landed and not usual:
        return Status(source, "never", True)
    latest = next(reversed(usual or [outcome for outcome in outcomes if outcome.ok]), None)
    successes = [o.started_at for o in usual or outcomes if o.ok] + [load.loaded_at for load in usual_loads or loads]
    fresh_at = max((moment for moment in successes if not is_ahead(moment, now)), default=None)
    problems = [*([latest.message] if latest and not latest.ok else []), *(latest.problems if latest else [])]

    is_scheduled = bool(usual or usual_loads) and not home.demo_marker.exists()
    if latest and not latest.ok:
        state: str = latest.state
    elif build_failure:
        state = "failed"
        problems.append(build_failure)
    elif cron and is_scheduled and (not fresh_at or now - fresh_at > 2 * _longest_gap(cron, now) + GRACE):
        state = "stale"
        when = readable_age(fresh_at, now) or "at an unknown time"
        problems.append(f"last read {when}, which misses two runs of its schedule ({cron}).")
    elif {load.load_id for load in loads} != set(built.load_ids if built else []):
        state = "unbuilt"
        problems.append("the warehouse does not have its loads as raw has them. Run `kwh build`.")
    else:
        state = "ok"
    if loads and is_ahead(loads[-1].loaded_at, now):
        problems.append(f"its load {loads[-1].load_id} is dated ahead of the clock, so it does not count as a reading.")
    if built and built.boards_with_gaps:
        problems.append(f"the history of {built.boards_with_gaps:,} of its boards may have gaps. See history_gaps.")
    return Status(
        source=source,
        state=state,
        ok=state in ("ok", "unbuilt"),
        checked_at=latest.started_at if latest and not is_ahead(latest.started_at, now) else fresh_at,
        age_seconds=round((now - fresh_at).total_seconds()) if fresh_at else None,
        loaded_at=next((load.loaded_at for load in reversed(loads) if not is_ahead(load.loaded_at, now)), None),
        last_load_id=loads[-1].load_id if loads else None,
        loads=len(landed),
        runs=built.runs if built else None,
        rejected=built.rejected if built else None,
        problems=tuple(problems),
        out_of_scope=built.out_of_scope if built else None,
        retracted=len(retracted),
        raw_bytes=disk.size_of(home.raw / source),
        cache_bytes=sum(map(disk.size_of, home.cache.glob(f"*/{source}-*"))),
        warehouse_bytes=disk.size_of(home.database),
        timings=built.timings if built else None,
    )


def _longest_gap(cron: str, now: datetime) -> timedelta:
    return max(later - earlier for earlier, later in pairwise(islice(CronSim(cron, now), 200)))


def _built(connection: Connection) -> dict[str, _Built]:
    timings = dict(connection.execute("select source, sum(timings) from timing_coverage group by source").fetchall())
    counts = connection.execute(
        """
        with runs as (
            select origin as source, count(*) as runs
            from (select origin from fact_runs union all select origin from serving_results) group by origin
        ),
        loads as (select source, list(distinct load_id) as load_ids from load_report group by source),
        latest as (
            select source, input, arg_max(load_id, loaded_at) as load_id
            from load_report where state in ('changed', 'gone') group by source, address, input
        ),
        rejects as (
            select
                source, count(*) filter (reason <> 'OUT_OF_SCOPE') as rejected,
                count(*) filter (reason = 'OUT_OF_SCOPE') as out_of_scope
            from rejected_rows semi join latest using (source, load_id, input) group by source
        ),
        gaps as (select source, count(distinct board) as boards from history_gaps group by source)
        select source, load_ids, coalesce(columns('^(runs|rejected|out_of_scope|boards)$'), 0)
        from loads left join runs using (source) left join rejects using (source) left join gaps using (source)
        """
    ).fetchall()
    return {
        source: _Built(ids, runs, rejected, unused, gaps, timings.get(source, 0))
        for source, ids, runs, rejected, unused, gaps in counts
    }
