"""The steps that the commands and the Prefect flows share: ingest, build, refresh, retract.

Each takes the write lock, and reports a failure in its Outcome rather than raising, so that one source never stops
the others. Only a wrong call or a mistake in the settings raises.
"""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse import journal
from warehouse.build.last_build import is_up_to_date
from warehouse.core import disk
from warehouse.core.progress import SILENT, Progress
from warehouse.core.settings import Settings
from warehouse.core.stopping import reraise_stop
from warehouse.core.wording import counted
from warehouse.errors import EmptiedError, HeldError, OutageError, ShrunkError, UsageError, explained
from warehouse.home import Home
from warehouse.ingest.fetch.http import Http, RateLimitError, redacted
from warehouse.ingest.raw.loads import Load, is_ahead, landed_sources, load_ids
from warehouse.ingest.raw.retraction import retracted_ids, set_retracted
from warehouse.journal import Outcome
from warehouse.sources import SOURCES, source_names
from warehouse.sources.job import Fetch
from warehouse.sources.registry import load_settings, plug_in_warnings, sources_to_refresh
from warehouse.sources.source import Source

if TYPE_CHECKING:
    from warehouse.ingest.raw.landing import Landing

# A little under a day, or a daily schedule that starts a moment earlier than yesterday would skip every other day.
DAY = timedelta(hours=23, minutes=50)


def refreshing(
    home: Home,
    sources: Iterable[str] | None = None,
    *,
    with_code: bool = False,
    accept_shrink: bool = False,
    gpus: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Iterator[Outcome]:
    """Ingest the sources (default: the enabled ones), then build if anything changed, yielding each outcome."""
    names = sources_to_refresh(home, sources)
    _check_gpus_apply(gpus, names)
    for name in names:
        own_gpus = gpus if SOURCES[name].is_split_by_gpu else ()
        yield ingest(home, name, with_code=with_code, accept_shrink=accept_shrink, gpus=own_gpus, progress=progress)
    yield build(home, only_if_changed=True, progress=progress)


def ingest(
    home: Home,
    source: str,
    address: str | None = None,
    *,
    with_code: bool = False,
    accept_shrink: bool = False,
    scheduled: bool = False,
    mirror: bool = False,
    gpus: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Outcome:
    """Land one source from `address`, or from its configured one.

    What comes from `address` is private, unless `mirror` says that it is a copy of the public upstream.
    `gpus` takes the place of the source's setting.
    """
    _check_gpus_apply(gpus, source_names([source]))
    if mirror and not address:
        raise UsageError("--mirror says what the address after --from is, so it needs --from.")
    home.refuse_if_demo()
    settings = load_settings(home)
    own = settings.sources[source]
    http = Http(settings.request_interval, settings.request_timeout, settings.retries, on_wait=progress.note)
    with home.writing(progress.note), http.session:
        where = _normalised(address or own.address)
        if scheduled and not own.is_enabled:
            return Outcome(source, "skipped", datetime.now(UTC), f"not fetched: {home.settings_file} turns it off.")
        if waiting := _too_soon(home, SOURCES[source], where, scheduled):
            return waiting
        is_known = redacted(where) in (redacted(_normalised(known)) for known in (own.address, SOURCES[source].address))
        return land(
            home,
            SOURCES[source],
            where,
            http,
            is_configured=address is None,
            with_code=with_code or own.with_code,
            accept_shrink=accept_shrink,
            is_mirror=bool(address) and (mirror or is_known),
            gpus=gpus or own.gpus or (),
            are_gpus_typed=bool(gpus),
            progress=progress,
            vet=None if SOURCES[source].is_api else partial(_vet, home, settings, SOURCES[source]),
        )


def land(
    home: Home,
    source: Source,
    address: str,
    http: Http,
    *,
    is_configured: bool = True,
    with_code: bool = False,
    accept_shrink: bool = False,
    is_mirror: bool = False,
    gpus: Sequence[str] = (),
    are_gpus_typed: bool = False,
    vet: Callable[[Sequence[Load]], None] | None = None,
    progress: Progress = SILENT,
) -> Outcome:
    """One ingest, for a caller that holds the write lock."""
    from warehouse.ingest.raw.landing import Landing

    started, name, public = datetime.now(UTC), source.name, redacted(address)
    again = f"kwh ingest {name}{'' if is_configured else ' --from ...'}{' --mirror' if is_mirror else ''}"
    accepting = f"If that is right, run `{again} --accept-shrink`."
    try:
        landing = Landing(home, name, public, is_configured, is_mirror)
        if source.keeps_rows:
            landing.part_of = lambda entry: None  # Its folders may be nights that come and go.
        try:
            source.fetch(Fetch(address, with_code, http, landing, progress, gpus))
            landing.refuse_if_emptied(is_accepted=accept_shrink)
            load = landing.commit(datetime.now(UTC), accept_shrink or source.keeps_rows, vet)
            outcome = _outcome(landing, load, started)
        finally:
            with contextlib.suppress(OSError):
                landing.close()
    except HeldError as error:
        message = f"held back: {error}. {accepting}" if isinstance(error, ShrunkError) else f"held back: {error}"
        outcome = Outcome(name, "held", started, message, public)
    except Exception as error:
        reraise_stop(error)
        message = f"{explained(error)} Nothing was landed; the warehouse is unchanged."
        if isinstance(error, EmptiedError):
            message += f" {accepting}"
        outcome = Outcome(name, "failed", started, message, public)
        if isinstance(error, UsageError) and are_gpus_typed:
            is_configured = False  # A misspelt --gpu says nothing of the upstream, so it changes no status.
        if isinstance(error, OutageError | RateLimitError) and not source.is_limited_at(address):
            outcome = replace(outcome, retry="soon" if isinstance(error, OutageError) else "later")
    return journal.record(home, replace(outcome, is_configured=is_configured))


def build(
    home: Home,
    *,
    only_if_changed: bool = False,
    fresh: bool = False,
    accept_loss: bool = False,
    progress: Progress = SILENT,
    select: Sequence[str] = (),
) -> Outcome:
    """Raw to warehouse. `fresh` ignores what earlier builds cached; `accept_loss` drops rows whose raw is gone.

    `select` rebuilds these models and what reads them, without verifying all of raw first.
    """
    settings = load_settings(home)
    with home.writing(progress.note):
        started = datetime.now(UTC)
        warnings = list(plug_in_warnings(home, settings).values())
        if not landed_sources(home) and not home.database.exists():
            message = f"nothing has been landed in {home.path}. Run `kwh refresh` or `kwh ingest SOURCE`."
            return Outcome(
                journal.BUILD, "skipped" if only_if_changed else "failed", started, message, problems=warnings
            )
        # After a failure everything is verified and built, which shows whether its cause is gone.
        is_routine = only_if_changed and all(last.ok for last in journal.outcomes(home, journal.BUILD)[-1:])
        if is_routine and not select and is_up_to_date(home):
            return Outcome(journal.BUILD, "unchanged", started, "the warehouse is up to date.", problems=warnings)

        from warehouse.build.build import build_warehouse

        try:
            verify = not (is_routine or select)
            built = build_warehouse(
                home, settings, progress, verify_code=verify, fresh=fresh, accept_loss=accept_loss, select=select
            )
        except UsageError:
            raise
        except Exception as error:
            reraise_stop(error)
            outcome = Outcome(journal.BUILD, "failed", started, f"{explained(error)} The warehouse is unchanged.")
        else:
            _save_timings(home, built.cpu_seconds)
            outcome = Outcome(
                journal.BUILD,
                "failed" if built.failures else "built",
                started,
                " ".join(built.failures) or _contents(home),
                problems=warnings + built.warnings,
                failed_sources=built.failed_sources,
            )
        return journal.record(home, outcome)


def retract(home: Home, source: str, load_id: str, *, undo: bool = False, progress: Progress = SILENT) -> None:
    """From the next build on, go on as if that load had not landed, or with `undo` use it again. Raw keeps it."""
    if source not in SOURCES:
        source_names([source])
    with home.writing(progress.note):
        if load_id not in (known := load_ids(home, source)):
            newest = f"Its newest are {', '.join(known[-3:])}." if known else "Nothing of it has been landed."
            raise UsageError(f'{source} has no load "{load_id}". {newest}')
        set_retracted(home, source, load_id, not undo)


def _check_gpus_apply(gpus: Sequence[str], sources: Sequence[str]) -> None:
    split = [name for name, source in SOURCES.items() if source.is_split_by_gpu]
    if gpus and set(split).isdisjoint(sources):
        raise UsageError(f"--gpu chooses among the tables of {' and '.join(split)}, which this would not fetch.")


def _normalised(address: str) -> str:
    """One spelling for one place, since loads are compared by address."""
    address = address.removeprefix("file://")
    return address.rstrip("/") if "://" in address else str(Path(address).expanduser().resolve())


def _too_soon(home: Home, source: Source, address: str, scheduled: bool) -> Outcome | None:
    """A person may retry a fetch that failed or was held; a schedule may not."""
    if not source.is_limited_at(address):
        return None
    public, now = _normalised(source.address), datetime.now(UTC)
    fetches = [
        outcome.started_at
        for outcome in journal.outcomes(home, source.name)
        if source.is_limited_at(outcome.address or "")
        and (outcome.ok or scheduled)
        and not is_ahead(outcome.started_at, now)
    ]
    if not fetches or now - max(fetches) >= DAY:
        return None
    message = f"not fetched: its terms allow once a day, so next at {max(fetches) + DAY:%Y-%m-%d %H:%M} UTC."
    return Outcome(source.name, "skipped", now, message, public)


def _vet(home: Home, settings: Settings, source: Source, loads: Sequence[Load]) -> None:
    from warehouse.build.cache import Cache
    from warehouse.build.session import BuildContext
    from warehouse.build.trial import refuse_if_unusable

    context = BuildContext(home.scratch, Cache(home.cache), settings, SILENT)
    refuse_if_unusable(context, source, retracted_ids(home, source.name), loads)


def _outcome(landing: "Landing", load: Load | None, started: datetime) -> Outcome:
    problems = landing.problems[:10] + ([f"And {len(landing.problems) - 10} more."] if landing.problems[10:] else [])
    if load is None:
        return Outcome(landing.source, "unchanged", started, "unchanged.", landing.address, problems=problems)
    if load.new_fields:
        problems.append(f"New fields, kept in raw and not yet used: {', '.join(load.new_fields)}.")
    if not (load.is_configured or load.is_mirror):
        rights = " They are private; if this is a copy of the public upstream, land it with --mirror."
    else:
        rights = ""
    changed = [entry for entry in load.inputs if entry.state != "not_read"]
    rows = sum(entry.rows for entry in changed)
    message = f"landed {rows:,} rows from {counted(len(changed), 'changed input')}.{rights}"
    return Outcome(
        landing.source, "landed", started, message, landing.address, load.load_id, len(changed), rows, problems
    )


def _contents(home: Home) -> str:
    from warehouse.core.database import open_warehouse

    with open_warehouse(home) as connection:
        runs, serving, timings, rejected, out_of_scope = connection.execute(
            "select (select count(*) from fact_runs), (select count(*) from serving_results), "
            "(select sum(timings) from timing_coverage), "
            "count(*) filter (reason <> 'OUT_OF_SCOPE'), count(*) filter (reason = 'OUT_OF_SCOPE') from rejected_rows"
        ).fetchall()[0]
    parts = [f"{runs:,} runs", *([f"{serving:,} serving runs"] if serving else [])]
    if timings:
        parts.append(f"{timings:,} timings")
    if out_of_scope:
        parts.append(f"{out_of_scope:,} rows out of scope")
    if rejected:
        parts.append(f"{rejected:,} rejected rows (see the table rejected_rows)")
    return f"{', '.join(parts)} in {home.database}"


def _save_timings(home: Home, cpu_seconds: Mapping[str, float]) -> None:
    with contextlib.suppress(OSError):
        rounded = {step: round(seconds, 3) for step, seconds in cpu_seconds.items()}
        disk.replace_text(home.path / "log" / "build-cpu-seconds.json", json.dumps(rounded, indent=1))
