"""Making a server's deployments match the timetable."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.runner import Runner
from prefect.schedules import Cron, Interval, Schedule
from prefect.states import Scheduled
from prefect.types.entrypoint import EntrypointType

from flows.refresh import refresh
from flows.serve.timetable import Job, due_at_start, is_due, last_checked
from flows.snapshot import snapshot
from warehouse import journal
from warehouse.core import disk
from warehouse.errors import WarehouseError
from warehouse.home import Home

CATCH_UP = "catch-up"
"""The tag of a run that was due at start-up."""
ONE_AT_A_TIME = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)


def label_of(state: Path) -> str:
    """Tells this home's deployments from others' on a shared server: a copy's, or those of the same path elsewhere."""
    file = state / "id"
    if not file.exists():
        disk.replace_text(file, secrets.token_hex(16))
    return hashlib.sha256(file.read_bytes() + bytes(state.resolve())).hexdigest()[:8]


async def register(
    runner: Runner, home: Home, jobs: Sequence[Job], label: str | None, now: datetime
) -> dict[Job, UUID]:
    """One deployment a job and no others, with a waiting run for each job that is due."""
    suffix = f"-{label}" if label else ""
    ids = {job: await _add(runner, home, job, suffix, now) for job in jobs}
    ours = DeploymentFilter(tags=DeploymentFilterTags(all_=[f"kwh-serve{suffix}"]))
    async with get_client() as client:
        for deployment in await client.read_deployments(deployment_filter=ours):
            if deployment.id not in ids.values():
                await client.delete_deployment(deployment.id)
            elif (limit := deployment.global_concurrency_limit) and limit.active_slots:
                # A run that was killed never gave its slot back.
                await client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))
        for job in due_at_start(home, jobs, now):
            await client.create_flow_run_from_deployment(ids[job], state=Scheduled(), tags=[CATCH_UP])
    return ids


async def _add(runner: Runner, home: Home, job: Job, suffix: str, now: datetime) -> UUID:
    """As an object. By its import path, a package called flows in the working directory would stand in for it."""
    flow, sources = (snapshot, {}) if job.name == journal.SNAPSHOT else (refresh, {"sources": [job.name]})
    try:
        return await runner.aadd_flow(
            flow,
            name=job.name + suffix,
            tags=[f"kwh-serve{suffix}"],
            schedules=_schedules(job, last_checked(home, job), now),
            parameters={"home": str(home.path), **sources},
            concurrency_limit=ONE_AT_A_TIME,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
    except ValueError:
        raise WarehouseError(
            f'Prefect cannot read the cron of {job.name}, "{job.timing}". Change it in kwh.toml.'
        ) from None


def _schedules(job: Job, checked_at: datetime | None, now: datetime) -> list[Schedule]:
    if isinstance(job.timing, timedelta):
        # Counted from the last check, so that a restart does not put off the next one.
        anchor = now if checked_at is None or is_due(job.timing, checked_at, now) else checked_at
        return [Interval(job.timing, anchor_date=anchor, timezone="UTC")]
    return [Cron(job.timing, timezone="UTC")] if job.timing else []
