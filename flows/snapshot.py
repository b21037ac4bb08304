"""The scheduled snapshot as a flow."""

from pathlib import Path
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE

from flows.locking import locked_home
from flows.reporting import LoggedProgress, attempt, report
from flows.steps import run_step
from warehouse import journal
from warehouse.alerts import send_alerts
from warehouse.home import Home
from warehouse.snapshots.export import scheduled_snapshot


@task(task_run_name="export", cache_policy=NO_CACHE, persist_result=False)
def export(home: Path) -> State[Any]:
    return attempt(journal.SNAPSHOT, lambda: scheduled_snapshot(Home(home), LoggedProgress()))


@flow(name="kwh-snapshot", persist_result=False)
def snapshot(home: str | Path | None = None) -> State[Any]:
    """Publish a snapshot as kwh.toml describes it, and keep only the newest scheduled ones."""
    with locked_home(home) as path:
        outcome = run_step(export, journal.SNAPSHOT, path)
        send_alerts(Home(path), [outcome], LoggedProgress().note)
    return report(journal.SNAPSHOT, [outcome])
