"""The upstreams, served on loopback. A server counts what it sends."""

import json
import os
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks.live_sites import LiveSites
from warehouse.core.disk import sha256_of


class Server(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = self.bytes_sent = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *args: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client hangs up on a 404 without reading it."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def environment(self) -> dict[str, str]:
        """For a process that fetches from here, without the caller's own settings."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("KWH_")}
        return inherited | {"HF_ENDPOINT": self.url, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}

    def document(self, path: str) -> Any:
        """The JSON at a path, or None if there is none."""
        raise NotImplementedError


class LiveServer(Server):
    """SOL and gpumode, as they are at one poll."""

    def __init__(self, port: int) -> None:
        self.sites = LiveSites()
        super().__init__(port)

    def document(self, path: str) -> Any:
        return self.sites.document(path)


class FolderSource(Server):
    """Serves nothing: the source reads a local folder."""

    def __init__(self, source: str, folder: Path) -> None:
        super().__init__()
        self.source, self.folder = source, folder

    def environment(self) -> dict[str, str]:
        return super().environment() | {f"KWH_{self.source.upper()}_URL": str(self.folder)}


class HubServer(Server):
    """A folder served as the Hub serves a dataset, beside one live board."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.siblings = [
            {"rfilename": path.name, "size": size, "lfs": {"sha256": sha256_of(path), "size": size, "pointerSize": 1}}
            for path in sorted(folder.iterdir())
            if (size := path.stat().st_size)
        ]
        self.live_entries = 1

    def environment(self) -> dict[str, str]:
        own = {"KWH_KERNELBOT_URL": "hf://datasets/made/up", "KWH_GPUMODE_URL": self.url, "KWH_REQUEST_INTERVAL": "0"}
        return super().environment() | own

    def document(self, path: str) -> Any:
        if path.startswith("/api/datasets/"):
            return {"id": "made-up", "sha": "0" * 40, "siblings": self.siblings}
        if path.endswith("summaries"):
            return {"data": {"leaderboards": [{"id": 595}]}}
        entries = [
            {"rank": n, "score": 1e-5 + n * 1e-7, "user_name": f"made-up {n}", "submission_id": 20_000_000 + n,
             "submission_time": "2026-04-01T00:00:00Z"}
            for n in range(1, self.live_entries + 1)
        ]  # fmt: skip
        return {"data": {"name": "nvfp4_gemv", "rankings": {"NVIDIA": entries}}}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def log_message(self, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        span = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if span is None or not isinstance(self.server, HubServer):
            document = self.server.document(self.path)
            body = json.dumps(document).encode()
            self._begin(404 if document is None else 200, len(body), {})
            self.wfile.write(body)
            return
        start, size = int(span[1]), int(span[2]) - int(span[1]) + 1
        self._begin(206, size, {"Content-Range": f"bytes {span[1]}-{span[2]}/*"})
        with (self.server.folder / Path(self.path).name).open("rb") as file:
            self.connection.sendfile(file, start, size)

    def _begin(self, status: int, size: int, headers: dict[str, str]) -> None:
        self.server.requests += 1
        self.server.bytes_sent += size
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(size)}.items():
            self.send_header(name, value)
        self.end_headers()
