"""Running one step as a Prefect task, with its time-out and retries."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from prefect import State, Task

from flows.reporting import outcome_in
from warehouse import journal
from warehouse.home import Home
from warehouse.ingest.fetch.http import redacted
from warehouse.journal import Outcome
from warehouse.sources.registry import load_settings

BACK_OFF = 4


def run_step(task: Task[..., Any], name: str, home: Path, *arguments: Any, may_retry: bool = True) -> Outcome:
    """However the task ends, the journal has its outcome, so that `kwh status` and the alerts know of it."""
    settings, started = load_settings(Home(home)), datetime.now(UTC)
    retries = settings.task_retries if may_retry else 0
    configured = task.with_options(
        timeout_seconds=settings.task_timeout,
        retries=retries,
        retry_delay_seconds=[settings.task_retry_seconds * BACK_OFF**number for number in range(max(retries, 1))],
        retry_condition_fn=_may_pass,
    )
    state = configured(home, *arguments, return_state=True)
    if outcome := outcome_in(state):
        return outcome
    message = state.message or "it ended without an outcome."
    if state.name == "TimedOut":
        message = f"stopped after {settings.task_timeout:,g} s. If it needs longer, raise task_timeout in kwh.toml."
    address = redacted(own.address) if (own := settings.sources.get(name)) else None
    return journal.record(Home(home), Outcome(name, "failed", started, message, address))


def _may_pass(task: Task[..., Any], run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, Outcome) and state.data.retry == "soon"
