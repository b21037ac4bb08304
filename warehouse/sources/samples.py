"""Serving a source's built-in sample as if it were its upstream."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from requests import PreparedRequest, Response
from requests.adapters import BaseAdapter

from warehouse.core.database import Connection, column
from warehouse.ingest.fetch.http import Http
from warehouse.sources.source import Source

SAMPLE_API = "http://sample.invalid"


class _SampleApi(BaseAdapter):
    """Answers from memory, where the real transport would open a socket."""

    def __init__(self, replies: Mapping[str, bytes]) -> None:
        super().__init__()
        self.replies = replies

    def send(self, request: PreparedRequest, *args: Any, **kwargs: Any) -> Response:
        response = Response()
        response.request, response.url = request, str(request.url)
        response.status_code = 200 if request.path_url in self.replies else 404
        response.raw = io.BytesIO(self.replies.get(request.path_url, b""))
        return response

    def close(self) -> None:
        pass


def holds_sample(connection: Connection) -> bool:
    """A snapshot has no demo marker, but it remembers where its rows came from."""
    return SAMPLE_API in column(connection, "select address from load_report")


def served_sample(source: Source, folder: Path) -> tuple[str, Http]:
    """The address to fetch the sample from, and a client that reaches it. Its files are written into `folder`."""
    http = Http(interval=0, timeout=1, retries=0)
    if source.is_api:
        http.session.mount(SAMPLE_API, _SampleApi(source.sample()))
        return SAMPLE_API, http
    for name, content in source.sample().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder), http
