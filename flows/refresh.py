"""The main job as a flow: one task for each source, then the build."""

from pathlib import Path
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE

from flows.locking import locked_home
from flows.reporting import LoggedProgress, attempt, conclude
from warehouse import journal, pipeline
from warehouse.home import Home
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
        steps = [ingest(path, name, with_code, return_state=True) for name in names]
        steps.append(build(path, return_state=True))
    return conclude(
        "-".join(["refresh", *(names if len(names) < len(source_names(None)) else [])]).replace("_", "-"), steps
    )
