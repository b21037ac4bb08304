"""`kwh serve`: a Prefect server, this home's deployments, and their runs, until a signal ends it."""

import contextlib
import os
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from flows.serve.processes import Stop
from flows.serve.server import Server, prefect_server
from flows.serve.timetable import Job, timetable
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.ingest.fetch.http import redacted
from warehouse.sources.registry import load_settings, plug_in_warnings

START_SECONDS = 300


def serve(home: Home, sources: list[str] | None, every: int | None, port: int, say: Callable[[str], None]) -> None:
    """Returns after SIGTERM or Ctrl-C. Call it in the main thread, before anything has imported Prefect."""
    settings = load_settings(home)
    jobs = timetable(settings, sources, every)
    for warning in plug_in_warnings(home, settings).values():
        say(warning)
    home.refuse_if_demo()
    if os.name != "posix":
        raise WarehouseError("`kwh serve` needs Linux or macOS. Elsewhere, use a Prefect work pool.")

    def refuse_to_wait(_: str) -> None:
        raise WarehouseError(f"Another `kwh serve` is already running for {home.path}. Stop that one first.")

    state = home.path / "prefect"
    with Stop() as stop, home.lock("serve", refuse_to_wait), prefect_server(state, port) as server:
        if server.process:
            say(f"Starting a Prefect server, with its state in {state}.")
        _run_schedules(home, state, jobs, server, stop, say)
    say("Stopped.")


def _run_schedules(
    home: Home, state: Path, jobs: Sequence[Job], server: Server, stop: Stop, say: Callable[[str], None]
) -> None:
    # Imported only now, since Prefect reads the server's address on import.
    from prefect.settings import get_current_settings

    from flows.serve import deployments
    from flows.serve.dispatch import dispatch
    from flows.serve.session import connected

    with connected(server, stop) as session:
        client = session.client
        session.with_retries(client.hello, START_SECONDS if server.process else 0)
        label = None if server.process else deployments.label_of(state)
        deployed = session.with_retries(lambda: deployments.register(client, home, jobs, label, datetime.now(UTC)))
        try:
            for job in jobs:
                say(str(job))
            print(f"Prefect UI: {redacted(get_current_settings().ui_url or server.api_url)}", flush=True)
            dispatch(session, deployed)
        finally:
            with contextlib.suppress(Exception):  # The server may be gone.
                deployments.pause(client, deployed)
