"""Talking to a Prefect server that may be starting, busy or gone."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar

import tenacity
from prefect.client.orchestration import SyncPrefectClient
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import get_current_settings, temporary_settings

from flows.serve.processes import Stop
from flows.serve.server import Server
from warehouse.errors import WarehouseError, first_line

REQUEST_SECONDS = 15
RETRY_SECONDS = 60

T = TypeVar("T")


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, PrefectHTTPStatusError) and error.response.status_code == HTTPStatus.SERVICE_UNAVAILABLE


class Client(SyncPrefectClient):
    @tenacity.retry(
        retry=tenacity.retry_if_exception(_is_busy),
        wait=tenacity.wait_exponential(multiplier=0.05),
        stop=tenacity.stop_after_attempt(6),
        reraise=True,
    )
    def request(self, *arguments: Any, **options: Any) -> Any:
        """On SQLite a write gets 503 if it meets one that the previous request left running, so ask again soon."""
        return super().request(*arguments, **options)


@dataclass(frozen=True)
class ServerSession:
    client: SyncPrefectClient
    server: Server
    stop: Stop

    def with_retries(self, call: Callable[[], T], seconds: float = RETRY_SECONDS) -> T:
        """Repeat a call while the server is starting, busy or restarting."""
        deadline = time.monotonic() + seconds
        while True:
            self.server.check_alive()
            try:
                return call()
            except WarehouseError:
                raise
            except Exception as error:
                self.server.check_alive()
                if time.monotonic() > deadline:
                    raise self.server.unreachable(first_line(error)) from None
            self.stop.pause(1)


@contextmanager
def connected(server: Server, stop: Stop) -> Iterator[ServerSession]:
    api = get_current_settings().api
    key, auth = (secret.get_secret_value() if secret else None for secret in (api.key, api.auth_string))
    # Prefect's own retries would take a minute to notice that the server has died.
    with (
        temporary_settings({"client.max_retries": 0, "api.request_timeout": REQUEST_SECONDS}),
        Client(server.api_url, api_key=key, auth_string=auth) as client,
    ):
        yield ServerSession(client, server, stop)
