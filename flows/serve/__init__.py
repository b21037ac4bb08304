"""`kwh serve`: a Prefect server, this home's deployments, and their runs, until a signal ends it."""

import asyncio
import os
from collections.abc import Callable

from flows.serve.processes import Stop
from flows.serve.server import prefect_server
from flows.serve.timetable import timetable
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.sources.registry import load_settings, plug_in_warnings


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
    with Stop(), home.lock("serve", refuse_to_wait), prefect_server(state, port) as server:
        if server.process:
            say(f"Starting a Prefect server, with its state in {state}.")
        if server.credential:
            say(f"Its UI asks for a password, which is the content of {server.credential}.")
        # Imported only now, since Prefect reads the server's address on import.
        from flows.serve.runner import run_schedules

        asyncio.run(run_schedules(home, jobs, server, say))
    say("Stopped.")
