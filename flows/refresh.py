"""The main job as a flow: one task for each source, then the build."""

from pathlib import Path
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE

from flows.checks import last_check
from flows.locking import locked_home
from flows.reporting import LoggedProgress, attempt, report
from flows.steps import run_step
from flows.together import Plan, plan
from warehouse import journal, pipeline
from warehouse.alerts import send_alerts
from warehouse.home import Home
from warehouse.journal import Outcome
from warehouse.sources import source_names


@task(task_run_name="ingest-{source}", cache_policy=NO_CACHE, persist_result=False)
def ingest(home: Path, source: str, with_code: bool) -> State[Any]:
    progress = LoggedProgress()
    return attempt(
        source, lambda: pipeline.ingest(Home(home), source, with_code=with_code, scheduled=True, progress=progress)
    )


@task(task_run_name="build", cache_policy=NO_CACHE, persist_result=False)
def build(home: Path) -> State[Any]:
    return attempt(journal.BUILD, lambda: pipeline.build(Home(home), only_if_changed=True, progress=LoggedProgress()))


@flow(name="kwh-refresh", persist_result=False)
def refresh(sources: list[str] | None = None, home: str | Path | None = None, with_code: bool = False) -> State[Any]:
    """Ingest the sources (default: all), then build if anything changed. One that fails does not stop the others."""
    names = source_names(sources)
    with locked_home(home) as path:
        todo = plan(Home(path), names, with_code)
        for outcome in todo.covered:
            LoggedProgress().note(f"{outcome.source}: another run has fetched it since this one fell due.")
        fetched = [run_step(ingest, name, path, name, with_code) for name in todo.due]
        fetched += [run_step(ingest, name, path, name, with_code, may_retry=False) for name in todo.again]
        built = _built_since(Home(path), todo) or run_step(build, journal.BUILD, path)
        send_alerts(Home(path), [*fetched, built], LoggedProgress().note)
    key = "-".join(["refresh", *(names if len(names) < len(source_names(None)) else [])]).replace("_", "-")
    own = [outcome for outcome in (*todo.covered, *fetched) if outcome.source in names]
    return report(key, [*own, built], [outcome for outcome in fetched if outcome.source not in names])


def _built_since(home: Home, todo: Plan) -> Outcome | None:
    """A run with nothing left to fetch does not repeat a build that failed."""
    last = last_check(home, journal.BUILD)
    is_recent = last and not todo.due and all(last.started_at >= outcome.started_at for outcome in todo.covered)
    return last if last and is_recent and not last.ok else None
