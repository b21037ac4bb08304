"""Which home a flow run works in, and its lock on it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prefect.runtime import deployment

from flows.presence import mark_the_dead, present
from flows.reporting import LoggedProgress
from warehouse.errors import UsageError
from warehouse.home import Home


@contextmanager
def locked_home(path: str | Path | None) -> Iterator[Path]:
    """Hold the home for a whole run. Prefect's own limits cover one deployment, and outlive a killed holder."""
    if deployment.id and not Path(path or os.environ.get("KWH_HOME", "")).expanduser().is_absolute():
        # A worker starts each run in a temporary folder, where ./data would vanish with everything landed.
        raise UsageError("A deployed run needs an absolute home. Set KWH_HOME for the worker, or the home parameter.")
    home = Home.at(path)
    with present(home), home.lock("flow", LoggedProgress().note):
        mark_the_dead(home, LoggedProgress().note)
        yield home.path
