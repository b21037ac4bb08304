"""The whole pipeline on each source's built-in sample, with no network."""

import io
import shutil
from collections.abc import Iterator, Mapping
from typing import Any

from requests import PreparedRequest, Response
from requests.adapters import BaseAdapter

from warehouse import pipeline
from warehouse.database import Connection, column
from warehouse.errors import WarehouseError
from warehouse.fetch.http import Http
from warehouse.home import Home
from warehouse.journal import Outcome
from warehouse.progress import SILENT, Progress
from warehouse.raw.loads import landed_sources
from warehouse.snapshots import PACKAGE
from warehouse.sources import SOURCES
from warehouse.sources.source import Source

BOARD = "matmul_v2"
QUERY = (
    "select division, set_at, author, readable_ns(latency_ns) as time, kind from records "
    f"where board = '{BOARD}' order by all"
)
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


def run_demo(home: Home, progress: Progress = SILENT) -> Iterator[Outcome]:
    """Fill `home` with the sample, yielding each step's outcome. A home with real data is refused."""
    _refuse_real_data(home)
    with home.writing(progress.note):
        _refuse_real_data(home)  # Again, in case another process landed some while this one waited.
        home.demo_marker.write_text("This folder holds the made-up sample of `kwh demo`. It is safe to delete.\n")
        for folder in (home.raw, home.path / "sample"):
            shutil.rmtree(folder, ignore_errors=True)
        for source in SOURCES.values():
            yield _land_sample(home, source)
    yield pipeline.build(home, accept_loss=True, progress=progress)


def holds_sample(connection: Connection) -> bool:
    """A snapshot has no demo marker, but it remembers where its rows came from."""
    return SAMPLE_API in column(connection, "select address from load_report")


def _refuse_real_data(home: Home) -> None:
    is_in_use = landed_sources(home) or home.database.exists() or (home.path / PACKAGE).exists()
    is_occupied = any((home.path / name).exists() and any((home.path / name).iterdir()) for name in ("raw", "sample"))
    if (is_in_use or is_occupied) and not home.demo_marker.exists():
        raise WarehouseError(f"{home.path} holds real data, so the demo will not write there. Give it another --home.")


def _land_sample(home: Home, source: Source) -> Outcome:
    http = Http(interval=0, timeout=1, retries=0)
    if source.is_api:
        http.session.mount(SAMPLE_API, _SampleApi(source.sample()))
        return pipeline.land(home, source, SAMPLE_API, http)
    folder = home.path / "sample" / source.name
    for name, content in source.sample().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return pipeline.land(home, source, str(folder), http, with_code=True)
