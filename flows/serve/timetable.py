"""What `kwh serve` runs and when. Nothing here needs Prefect."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise

from cronsim import CronSim

from flows.checks import last_check
from warehouse import journal
from warehouse.build.last_build import is_up_to_date
from warehouse.core.settings import Settings
from warehouse.errors import UsageError
from warehouse.home import Home
from warehouse.ingest.raw.loads import landed_sources
from warehouse.sources import SOURCES, source_names

DAY = timedelta(days=1)
LONGEST_INTERVAL_SECONDS = 366 * 24 * 3600

Timing = str | timedelta | None
"""A cron in UTC, an interval, or turned off."""


@dataclass(frozen=True)
class Job:
    name: str
    """A source, or the snapshot."""
    timing: Timing
    is_slowed: bool = False
    """More was asked for than the source's terms allow."""

    def __str__(self) -> str:
        if self.timing is None:
            return f"{self.name}: turned off"
        when = f"{self.timing} (UTC)" if isinstance(self.timing, str) else f"every {self.timing.total_seconds():.0f} s"
        why = ", since its terms allow one fetch a day" if self.is_slowed else ""
        return f"{self.name}: {when}{why}"


def timetable(settings: Settings, sources: Sequence[str] | None, every: int | None) -> list[Job]:
    """The sources, then the snapshot. `every` replaces each cron, but turns on only a source that was named."""
    if every is not None and not 0 < every <= LONGEST_INTERVAL_SECONDS:
        raise UsageError(f"--every takes 1 to {LONGEST_INTERVAL_SECONDS} seconds (a year), not {every}.")
    interval = timedelta(seconds=every) if every else None
    jobs = []
    for name in source_names(sources):
        own = settings.sources[name]
        timing = interval if interval and own.is_enabled and (own.cron or sources) else own.cron
        if SOURCES[name].is_limited_at(own.address) and _is_more_than_daily(timing):
            daily = own.cron if own.cron and not _is_more_than_daily(own.cron) else SOURCES[name].cron
            jobs.append(Job(name, daily, is_slowed=True))
        else:
            jobs.append(Job(name, timing))
    return [*jobs, Job(journal.SNAPSHOT, (interval or settings.snapshot_cron) if settings.snapshot_cron else None)]


def last_checked(home: Home, job: Job) -> datetime | None:
    last = last_check(home, job.name)
    return last.started_at if last else None


def is_due(timing: Timing, checked_at: datetime | None, now: datetime) -> bool:
    if timing is None or checked_at is None:
        return timing is not None
    if isinstance(timing, timedelta):
        return checked_at + timing <= now
    return next(CronSim(timing, checked_at.astimezone(UTC))) <= now


def due_at_start(home: Home, jobs: Sequence[Job], now: datetime) -> list[Job]:
    due = [job for job in jobs if is_due(job.timing, last_checked(home, job), now)]
    sources = [job for job in jobs if job.timing and job.name in SOURCES]
    if sources and not set(sources) & set(due) and landed_sources(home) and not is_up_to_date(home):
        # A run was stopped between landing and building. Any source's run builds, so repeat the latest.
        due.insert(0, max(sources, key=lambda job: last_checked(home, job) or now))
    return due


def _is_more_than_daily(timing: Timing) -> bool:
    if isinstance(timing, str):
        # A cron fires at the same times on each of its days, so its first day tells.
        times = islice(CronSim(timing, datetime(2000, 1, 1, tzinfo=UTC)), 3)
        return any(later - earlier < DAY for earlier, later in pairwise(times))
    return timing is not None and timing < DAY
