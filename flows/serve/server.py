"""The Prefect server that `kwh serve` talks to: its own on loopback, or the one at PREFECT_API_URL."""

import errno
import os
import re
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import tenacity
from sqlalchemy import URL

from flows.serve.processes import Child, child, die_with_parent
from warehouse.errors import WarehouseError
from warehouse.ingest.fetch.http import redacted

LOOPBACK = "127.0.0.1"
SERVER_LOGIN, CLIENT_LOGIN = "PREFECT_SERVER_API_AUTH_STRING", "PREFECT_API_AUTH_STRING"

DEFAULTS = {
    # Prefect keeps finished runs for ever unless told otherwise. This removes them after 90 days.
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
    # Fewer runs made ahead, more often: enough for --every 1.
    "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "10",
    "PREFECT_SERVER_SERVICES_SCHEDULER_MAX_RUNS": "20",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}


@dataclass(frozen=True)
class Server:
    api_url: str
    process: Child | None = None
    """None if the server is someone else's."""
    log: Path | None = None
    credential: Path | None = None
    """The file, if the login is not the user's own."""

    def check_alive(self) -> None:
        if self.process and self.process.poll() is not None:
            raise WarehouseError(
                f"The Prefect server stopped (exit status {self.process.returncode}). "
                f"See {self.log}, then start `kwh serve` again."
            )

    def unreachable(self, cause: str) -> WarehouseError:
        step = f"See {self.log}." if self.process else "Check it, or unset PREFECT_API_URL to have kwh start its own."
        message = f"The Prefect server at {self.api_url} does not answer ({cause}). {step}"
        return WarehouseError(message.replace(self.api_url, redacted(self.api_url)))


@contextmanager
def prefect_server(state: Path, port: int) -> Iterator[Server]:
    """Points this process and its children at the server, so enter it before importing Prefect."""
    state.mkdir(exist_ok=True)
    state.chmod(0o700)  # Whoever can write the server's database can have it run anything.
    if url := os.environ.get("PREFECT_API_URL"):
        yield Server(url)
        return
    log_path = state / "server.log"
    with _listen(port) as listener, log_path.open("wb") as log:
        origin = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        _configure(state, origin)
        credential = _require_login(state)
        # Handing over the open socket leaves no moment in which another program could take the port.
        with child("flows.serve.server", str(listener.fileno()), log=log, files=[listener.fileno()]) as process:
            listener.close()
            yield Server(f"{origin}/api", process, log_path, credential)


def _listen(port: int) -> socket.socket:
    # The server of a serve that was just killed needs a moment to follow it.
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_taken),
        wait=tenacity.wait_fixed(0.1),
        stop=tenacity.stop_after_delay(1),
        reraise=True,
    )
    try:
        return retrying(socket.create_server, (LOOPBACK, port))
    except OSError as error:
        cause = "is taken" if _is_taken(error) else f"cannot be opened ({error.strerror})"
        raise WarehouseError(f"Port {port} {cause}. Choose another with --port; 0 picks a free one.") from None


def _is_taken(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno == errno.EADDRINUSE


def _configure(state: Path, origin: str) -> None:
    os.environ.pop("PREFECT_PROFILE", None)  # Profiles live in the user's Prefect home, which this is not.
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    if not any(re.fullmatch(r"PREFECT_(SERVER|API)_DATABASE_(CONNECTION_URL|DRIVER)", name) for name in os.environ):
        # Prefect's default does not escape the path, and would put the file outside a home whose name has a "?".
        database = URL.create("sqlite+aiosqlite", database=str(state / "prefect.db"))
        os.environ["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = database.render_as_string()
    unproxied = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), LOOPBACK]))
    os.environ.update(
        PREFECT_HOME=str(state),
        PREFECT_API_URL=f"{origin}/api",
        PREFECT_UI_URL=origin,
        PREFECT_SERVER_UI_API_URL="/api",
        # By default Prefect unpacks its UI into site-packages, which may be read-only.
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(state / "ui"),
        # By default any web page that the user opens may call the API.
        PREFECT_SERVER_CORS_ALLOWED_ORIGINS=origin,
        NO_PROXY=unproxied,
        no_proxy=unproxied,
    )


def _require_login(state: Path) -> Path | None:
    """Every user of the machine can reach a port on loopback."""
    file, login = None, os.environ.get(SERVER_LOGIN)
    if not login:
        file = state / "credential"
        file.touch(0o600)
        if not (login := file.read_text().strip()):
            file.write_text(login := f"kwh:{secrets.token_hex(16)}")
    os.environ.update({SERVER_LOGIN: login, CLIENT_LOGIN: login})
    return file


def _run(listener: socket.socket) -> None:
    """What `prefect server start` runs, on a socket that is already open."""
    import uvicorn
    from prefect.server.api.server import create_app

    config = uvicorn.Config(create_app(final=True), log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    die_with_parent()
    _run(socket.socket(fileno=int(sys.argv[1])))
