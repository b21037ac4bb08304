"""Making a server's deployments match the timetable, and clearing what an earlier serve left there."""

import contextlib
import hashlib
import secrets
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import State
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags, FlowRunFilter, TaskRunFilter
from prefect.client.schemas.responses import FlowRunResponse
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule
from prefect.exceptions import ObjectNotFound
from prefect.states import Crashed, Scheduled

from flows.refresh import refresh
from flows.serve.timetable import Job, due_at_start, is_due, last_checked
from flows.snapshot import snapshot
from warehouse import journal
from warehouse.core import disk
from warehouse.errors import WarehouseError
from warehouse.home import Home

SCHEDULER_ROUND_SECONDS = 2
PAUSING_SECONDS = 10
CATCH_UP = "catch-up"
"""The tag of a run that was due at start-up."""


def label_of(state: Path) -> str:
    """Tells this home's deployments from others' on a shared server: a copy's, or those of the same path elsewhere."""
    file = state / "id"
    if not file.exists():
        disk.replace_text(file, secrets.token_hex(16))
    return hashlib.sha256(file.read_bytes() + bytes(state.resolve())).hexdigest()[:8]


def register(
    client: SyncPrefectClient, home: Home, jobs: Sequence[Job], label: str | None, now: datetime
) -> dict[UUID, Job]:
    """One deployment a job and no others, with one waiting run for each job that is due."""
    suffix = f"-{label}" if label else ""
    ours = DeploymentFilter(tags=DeploymentFilterTags(all_=[f"kwh-serve{suffix}"]))
    _close_abandoned(client, ours)
    deployed = {_deploy(client, home, job, suffix, now): job for job in jobs}
    for deployment in client.read_deployments(deployment_filter=ours):
        if deployment.id not in deployed:
            client.delete_deployment(deployment.id)
    # The journal says what is due, not the runs that Prefect made ahead for a timetable that may have changed.
    # Deploying removed those that lay ahead at that moment, so this needs a later time than `now`.
    keys, until = list(deployed), datetime.now(UTC)
    while missed := list(filter(is_routine, client.get_scheduled_flow_runs_for_deployments(keys, until))):
        for run in missed:
            client.delete_flow_run(run.id)
    ids = {job: key for key, job in deployed.items()}
    for job in due_at_start(home, jobs, now):
        client.create_flow_run_from_deployment(ids[job], state=Scheduled(), tags=[CATCH_UP])
    return deployed


def pause(client: SyncPrefectClient, deployed: Mapping[UUID, Job]) -> None:
    """Otherwise the server would go on making runs from this timetable, now or at its next start."""
    # Pausing deletes the runs made ahead, but a round of the scheduler that had begun adds its runs whenever it ends.
    # So it is done again until they have stayed away for a while.
    far_ahead, quiet_since = datetime.now(UTC) + timedelta(days=36_500), time.monotonic()
    deadline = quiet_since + PAUSING_SECONDS
    for deployment_id in deployed:
        client.pause_deployment(deployment_id)
    while time.monotonic() < min(quiet_since + SCHEDULER_ROUND_SECONDS, deadline):
        time.sleep(0.2)
        for run in filter(is_routine, client.get_scheduled_flow_runs_for_deployments(list(deployed), far_ahead)):
            with contextlib.suppress(ObjectNotFound):
                client.delete_flow_run(run.id)
            quiet_since = time.monotonic()


def is_routine(run: FlowRunResponse) -> bool:
    """Nobody asked for this run in particular, so another of its deployment can stand for it."""
    return run.auto_scheduled or CATCH_UP in run.tags


def _deploy(client: SyncPrefectClient, home: Home, job: Job, suffix: str, now: datetime) -> UUID:
    flow, sources = (snapshot, {}) if job.name == journal.SNAPSHOT else (refresh, {"sources": [job.name]})
    return client.create_deployment(
        flow_id=client.create_flow_from_name(flow.name),
        name=job.name + suffix,
        description=flow.description,
        tags=[f"kwh-serve{suffix}"],
        schedules=_schedules(job, last_checked(home, job), now),
        paused=False,
        parameters={"home": str(home.path), **sources},
        parameter_openapi_schema=flow.parameters.model_dump_for_openapi(),
        entrypoint=f"{flow.fn.__module__}.{flow.fn.__name__}",
    )


def _schedules(job: Job, checked_at: datetime | None, now: datetime) -> list[DeploymentScheduleCreate]:
    if job.timing is None:
        return []
    if isinstance(job.timing, timedelta):
        # Counted from the last check, so that a restart does not put off the next one.
        anchor = now if checked_at is None or is_due(job.timing, checked_at, now) else checked_at
        schedule = IntervalSchedule(interval=job.timing, anchor_date=anchor, timezone="UTC")
        return [DeploymentScheduleCreate(schedule=schedule, active=True)]
    try:
        return [DeploymentScheduleCreate(schedule=CronSchedule(cron=job.timing, timezone="UTC"), active=True)]
    except ValueError:
        raise WarehouseError(
            f'Prefect cannot read the cron of {job.name}, "{job.timing}". Change it in kwh.toml.'
        ) from None


def _close_abandoned(client: SyncPrefectClient, ours: DeploymentFilter) -> None:
    """One serve holds a home at a time, so nothing is running these."""
    started = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": ["PENDING", "RUNNING", "PAUSED", "CANCELLING"]}}}
    )
    for run in client.read_flow_runs(deployment_filter=ours, flow_run_filter=started):
        close(client, run.id, Crashed(message="kwh serve ended during this run."))


def close(client: SyncPrefectClient, run_id: UUID, state: State[Any]) -> None:
    """End a run whose process is gone, and its unfinished tasks with it."""
    unfinished = TaskRunFilter.model_validate(
        {"flow_run_id": {"any_": [run_id]}, "state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
    )
    for task in client.read_task_runs(task_run_filter=unfinished):
        client.set_task_run_state(task.id, state, force=True)
    client.set_flow_run_state(run_id, state, force=True)
