"""Runs whose process died. When a worker dies with its run, Prefect shows that run as Running for ever."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import get_client
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from warehouse.home import Home


@contextmanager
def present(home: Home) -> Iterator[None]:
    """Leave a marker for as long as this run lasts, beside a lock that dies with its process."""
    marker = _folder(home) / f"{flow_run.id}.run"
    with ExitStack() as held:
        with suppress(OSError):  # On a full disk the run must go on, to report it.
            home.create()
            marker.parent.mkdir(exist_ok=True)
            held.enter_context(FileLock(marker.with_suffix(".lock")))
            held.callback(_remove, marker)
            marker.touch()
        yield


def mark_the_dead(home: Home, note: Callable[[str], None]) -> None:
    """Mark as Crashed each run that left its marker and no longer holds its lock."""
    for marker in _folder(home).glob("*.run"):
        if marker.stem == flow_run.id:
            continue
        with suppress(Timeout), FileLock(marker.with_suffix(".lock"), blocking=False):
            if marker.exists():
                _crash(UUID(marker.stem), note)
            _remove(marker)


def _crash(run_id: UUID, note: Callable[[str], None]) -> None:
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        run = client.read_flow_run(run_id)
        if run.state and not run.state.is_final():
            client.set_flow_run_state(run_id, Crashed(message="Its process died. A later run found it so."), force=True)
            note(f"The run {run.name} died, and is now marked Crashed.")


def _remove(marker: Path) -> None:
    marker.unlink(missing_ok=True)
    marker.with_suffix(".lock").unlink(missing_ok=True)


def _folder(home: Home) -> Path:
    return home.path / ".runs"
