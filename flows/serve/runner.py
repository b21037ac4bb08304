"""Running the deployments on Prefect's runner, for as long as the server lives."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from prefect import get_client
from prefect.runner import Runner
from prefect.settings import get_current_settings, temporary_settings

from flows.serve import deployments
from flows.serve.server import Server
from flows.serve.timetable import Job
from warehouse.errors import WarehouseError, first_line
from warehouse.home import Home
from warehouse.ingest.fetch.http import redacted

START_SECONDS = 300
POLL_SECONDS = 2


async def run_schedules(home: Home, jobs: Sequence[Job], server: Server, say: Callable[[str], None]) -> None:
    await _wait_for(server)
    runner = Runner(query_seconds=POLL_SECONDS, prefetch_seconds=0, limit=None)
    label = None if server.process else deployments.label_of(home.path / "prefect")
    await deployments.register(runner, home, jobs, label, datetime.now(UTC))
    for job in jobs:
        say(str(job))
    print(f"Prefect UI: {redacted(get_current_settings().ui_url or server.api_url)}", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # The runner prints the runs' logs.

    signal.signal(signal.SIGINT, runner.handle_sigterm)
    running = asyncio.create_task(runner.start())
    try:
        while not running.done():
            server.check_alive()
            await asyncio.wait([running], timeout=1)
        await running
    except WarehouseError:
        runner.pause_on_shutdown = False  # There is nobody to tell.
        raise
    except Exception as error:
        server.check_alive()
        raise server.unreachable(first_line(error)) from None


async def _wait_for(server: Server) -> None:
    """Its own server's socket takes requests from the start, and answers them once it is ready."""
    with temporary_settings({"client.max_retries": 0, "api.request_timeout": START_SECONDS if server.process else 15}):
        try:
            async with get_client() as client:
                await client.hello()
        except Exception as error:
            server.check_alive()
            raise server.unreachable(first_line(error)) from None
