"""Running what the server has scheduled: one run at a time, the longest waiting first.

Prefect's own runner takes every late run in turn, and its concurrency limits cancel the new run, so that under them
either runs pile up or a source starves. Here each deployment keeps one waiting run, and its place in the line.
"""

import contextlib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, NoReturn
from uuid import UUID

from prefect import State
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import StateType
from prefect.client.schemas.responses import FlowRunResponse, SetStateStatus
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled, Crashed, Pending

from flows.serve.deployments import close, is_routine
from flows.serve.processes import Child, child
from flows.serve.session import ServerSession
from flows.serve.timetable import Job

POLL_SECONDS = 2
CALLED_OFF = (None, StateType.CANCELLING, StateType.CANCELLED)


def dispatch(session: ServerSession, deployed: Mapping[UUID, Job]) -> NoReturn:
    while True:
        line = session.with_retries(lambda: _waiting(session.client, deployed))
        if line:
            _run(session, deployed, line[0])
        session.stop.pause(0 if line else POLL_SECONDS)


def surplus(line: Iterable[FlowRunResponse]) -> list[FlowRunResponse]:
    """The routine runs that wait behind another of the same deployment."""
    first: dict[UUID | None, UUID] = {}
    return [run for run in filter(is_routine, line) if first.setdefault(run.deployment_id, run.id) != run.id]


def _waiting(client: SyncPrefectClient, deployed: Mapping[UUID, Job]) -> list[FlowRunResponse]:
    """The runs that are due, oldest first, once the surplus is deleted."""
    now = datetime.now(UTC)
    while extra := surplus(line := client.get_scheduled_flow_runs_for_deployments(list(deployed), now)):
        for run in extra:
            with contextlib.suppress(ObjectNotFound):
                client.delete_flow_run(run.id)
    return line


def _run(session: ServerSession, deployed: Mapping[UUID, Job], run: FlowRunResponse) -> None:
    client, job = session.client, next(job for key, job in deployed.items() if key == run.deployment_id)
    if not session.with_retries(lambda: _claim(client, run.id)):
        session.stop.pause(POLL_SECONDS)
        return
    try:
        with child("flows.serve.execute", job.name, str(run.id)) as process:
            ending = _watch(session, deployed, run.id, process)
    except KeyboardInterrupt:
        with contextlib.suppress(Exception):  # Otherwise the next start does it.
            _settle(client, run.id, Crashed(message="kwh serve was stopped during this run."))
        raise
    session.with_retries(lambda: _settle(client, run.id, ending))


def _watch(session: ServerSession, deployed: Mapping[UUID, Job], run_id: UUID, process: Child) -> State[Any]:
    """Keep the line short until the run ends or is called off. Gives its state, should it not report one itself."""
    while process.poll() is None:
        if session.with_retries(lambda: _state_of(session.client, run_id)) in CALLED_OFF:
            return Cancelled()
        session.with_retries(lambda: _waiting(session.client, deployed))
        session.stop.pause(POLL_SECONDS, unless_ended=process)
    return Crashed(message=f"Its process ended with status {process.returncode}.")


def _claim(client: SyncPrefectClient, run_id: UUID) -> bool:
    with contextlib.suppress(ObjectNotFound):
        is_accepted = client.set_flow_run_state(run_id, Pending()).status is SetStateStatus.ACCEPT
        # An earlier try may have been accepted and its reply lost.
        return is_accepted or _state_of(client, run_id) is StateType.PENDING
    return False


def _settle(client: SyncPrefectClient, run_id: UUID, ending: State[Any]) -> None:
    if _state_of(client, run_id) not in (None, StateType.COMPLETED, StateType.FAILED):
        close(client, run_id, ending)


def _state_of(client: SyncPrefectClient, run_id: UUID) -> StateType | None:
    """None if someone deleted the run."""
    try:
        return client.read_flow_run(run_id).state_type
    except ObjectNotFound:
        return None
