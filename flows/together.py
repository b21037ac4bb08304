"""Which sources a deployed run fetches, so that those that are due together share one build."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from prefect import get_client
from prefect.client.schemas.filters import DeploymentFilter, FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.sorting import FlowRunSort
from prefect.context import FlowRunContext

from flows.checks import last_check
from warehouse.home import Home
from warehouse.journal import Outcome
from warehouse.sources import source_names

SECOND_CHANCE = timedelta(hours=1)


@dataclass(frozen=True)
class Plan:
    due: list[str]
    """The run's own sources first, then those of other runs that are waiting."""
    covered: list[Outcome] = field(default_factory=list)
    """Of its own sources, the ones that another run has fetched since this one fell due."""
    again: list[str] = field(default_factory=list)
    """Sources that an outage cost their last turn."""


def plan(home: Home, names: list[str], with_code: bool) -> Plan:
    """For a caller that holds the home."""
    context = FlowRunContext.get()
    run = context.flow_run if context else None
    if not (context and run and run.deployment_id) or with_code:
        return Plan(names)
    covered = [outcome for name in names if (outcome := _since(home, name, run))]
    own = [name for name in names if name not in {outcome.source for outcome in covered}]
    if not own:
        return Plan([], covered)
    alike, waiting = _neighbours(run)
    due = [name for other in waiting for name in _sources(other) if not _since(home, name, other)]
    due = list(dict.fromkeys([*own, *(name for name in due if name not in names)]))
    scheduled = {name for each in alike if _is_scheduled(each) for name in _sources(each)}
    return Plan(due, covered, [name for name in sorted(scheduled - {*due, *names}) if _awaits_retry(home, name)])


def _neighbours(run: FlowRun) -> tuple[list[DeploymentResponse], list[FlowRun]]:
    """The deployments of this flow for the same home, and their unfinished runs whose time has come."""
    with get_client(sync_client=True) as client:
        deployments = client.read_deployments(flow_filter=FlowFilter.model_validate({"id": {"any_": [run.flow_id]}}))
        groups = {each.id: (each.work_pool_name, sorted(each.tags)) for each in deployments}
        alike = [
            each
            for each in deployments
            if run.deployment_id and groups[each.id] == groups.get(run.deployment_id) and _is_like(each, run)
        ]
        if not alike:
            return [], []
        unfinished = {
            "state": {"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING"]}},
            "expected_start_time": {"before_": datetime.now(UTC)},
        }
        runs = client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate({"id": {"any_": [each.id for each in alike]}}),
            flow_run_filter=FlowRunFilter.model_validate(unfinished),
            sort=FlowRunSort.EXPECTED_START_TIME_DESC,
        )
    return alike, [other for other in reversed(runs) if _is_like(other, run)]


def _is_like(other: FlowRun | DeploymentResponse, run: FlowRun) -> bool:
    return other.parameters.get("home") == run.parameters.get("home") and not other.parameters.get("with_code")


def _is_scheduled(deployment: DeploymentResponse) -> bool:
    return not deployment.paused and any(schedule.active for schedule in deployment.schedules)


def _sources(other: FlowRun | DeploymentResponse) -> list[str]:
    """A name that is wrong is left for its own run to report."""
    return [name for name in source_names(None) if name in (other.parameters.get("sources") or [name])]


def _since(home: Home, name: str, run: FlowRun) -> Outcome | None:
    last = last_check(home, name)
    return last if last and run.expected_start_time and last.started_at >= run.expected_start_time else None


def _awaits_retry(home: Home, name: str) -> bool:
    last = last_check(home, name)
    return bool(last and last.retry and datetime.now(UTC) - last.started_at >= SECOND_CHANCE)
