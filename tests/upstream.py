"""A loopback server that speaks the upstreams' protocols, over data that each test sets."""

import hashlib
import json
import re
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests import given, served
from tests.sweeps import DATASET_ROOT, table

KERNELBOT, FLASHINFER = "GPUMODE/kernelbot-data", "flashinfer-ai/flashinfer-trace"
AISIM = "ai-dynamo/aisim-data"
PAUSE_SECONDS = 0.02


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut_short: bool = False
    slow_headers: bool = False
    """Sent a byte at a time."""
    body_step: int | None = None
    """The body is sent in steps of this many bytes."""


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    sent: int = 0


def json_reply(value):
    return Reply(body=json.dumps(value).encode())


class Upstream(ThreadingHTTPServer):
    """Set its attributes, and it serves them. `intercept(request)` may return a Reply to send instead."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.kernels = {1: given.kernel(1)}
        self.submissions = defaultdict(list)
        self.sol_boards = {}
        self.page_size = 3
        self.gpumode_boards = {}
        self.hub = {KERNELBOT: {}, FLASHINFER: {}}
        # The dataset must have a table, and this kind gives no timing.
        self.hub[AISIM] = table("computescale", {"m": 1, "latency": 0.1}, root=DATASET_ROOT)
        self.dataset = self.hub[KERNELBOT]
        self.files = {}
        self.github = defaultdict(dict)
        """Each repository's files. Every branch has the same."""
        self.served = []
        """InferenceX's runs, of all dates."""
        self.requests = []
        self.intercept = lambda request: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""

    def environment(self):
        """Points every source at this server."""
        return {
            "KWH_SOL_URL": f"{self.url}/sol",
            "KWH_GPUMODE_URL": f"{self.url}/gpumode",
            "KWH_INFERENCEX_URL": f"{self.url}/inferencex",
            "KWH_LIGER_URL": f"{self.url}/files/liger/",
            "KWH_MLPERF_URL": f"{self.url}/files/mlperf/summary_results.json",
            "KWH_KERNELINDEX_URL": f"{self.url}/files/kernelindex/latest.json",
            **{f"KWH_{name}_URL": self.url for name in ("AICONFIGURATOR", "AITER", "CUDNN", "KERNELBENCH", "XLA")},
            "HF_ENDPOINT": self.url,
        }

    def add(self, *submissions):
        """List SOL submissions, newest first."""
        for submission in submissions:
            self.submissions[submission["kernel_id"]].insert(0, submission)

    def paths(self, part=""):
        return [request.path for request in self.requests if part in request.path]

    def answer(self, request):
        path, query = request.path, request.query
        if path == "/sol/kernels":
            return json_reply({"data": {"kernels": [{"id": key, "gpu_types": ["B200"]} for key in self.kernels]}})
        if found := re.fullmatch(r"/sol/kernels/(\d+)", path):
            return json_reply({"data": self.kernels[int(found[1])]})
        if path == "/sol/submissions":
            rows, offset = self.submissions[int(query["kernel_id"])], int(query["offset"])
            return json_reply({"data": {"submissions": rows[offset : offset + self.page_size], "total": len(rows)}})
        if found := re.fullmatch(r"/sol/leaderboard/kernel/(\d+)/B200", path):
            return json_reply({"data": {"rankings": self.sol_boards[int(found[1]), query["evaluation_stack_version"]]}})
        if path.startswith("/gpumode/"):
            ticking = {"now": len(self.requests), "time_left": f"{len(self.requests)} s"}
            if path.endswith("-summaries"):
                return json_reply({"data": {"leaderboards": [{"id": key} for key in self.gpumode_boards], **ticking}})
            return json_reply({"data": {**self.gpumode_boards[int(path.rpartition("/")[2])], **ticking}})
        if path.startswith("/inferencex/"):
            return json_reply(served.reply(self.served, path.removeprefix("/inferencex"), query))
        if found := re.fullmatch(r"/api/v3/repos/([^/]+/[^/]+)/(commits|git/trees)/\w+", path):
            tree = self._tree(found[1])
            return json_reply(tree if found[2] == "git/trees" else {"sha": tree["sha"]})
        if found := re.fullmatch(r"/raw/([^/]+/[^/]+)/(\w+)/(.+)", path):
            if found[2] != self._tree(found[1])["sha"]:
                raise KeyError(found[2])
            return Reply(body=self.github[found[1]][found[3]])
        if path.startswith("/api/datasets/"):
            return self._describe(path.removeprefix("/api/datasets/"))
        if found := re.fullmatch(r"/datasets/([^/]+/[^/]+)/resolve/(\w+)/(.+)", path):
            if found[2] != self._revision(found[1]):
                raise KeyError(found[2])
            # Another host name, as the Hub's CDN is.
            return Reply(302, headers={"Location": f"http://localhost:{self.server_port}/cdn/{found[1]}/{found[3]}"})
        if found := re.fullmatch(r"/cdn/([^/]+/[^/]+)/(.+)", path):
            return _file(self.hub[found[1]][found[2]], request)
        return _file(self.files[path.removeprefix("/files/")], request)

    def _tree(self, repository):
        tree = [
            {
                "path": path,
                "type": "blob",
                "size": len(body),
                "sha": hashlib.sha1(b"blob %d\0%b" % (len(body), body)).hexdigest(),
            }
            for path, body in self.github[repository].items()
        ]
        return {"sha": hashlib.sha1(json.dumps(tree).encode()).hexdigest(), "tree": tree, "truncated": False}

    def _revision(self, repository):
        return hashlib.sha1(b"".join(self.hub[repository].values())).hexdigest()

    def _describe(self, repository):
        siblings = []
        for name, content in self.hub[repository].items():
            lfs = {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 1}
            sibling = {"rfilename": name, "size": len(content), "blobId": hashlib.sha1(content).hexdigest()}
            siblings.append(sibling | ({"lfs": lfs} if name.endswith(".parquet") else {}))
        return json_reply({"id": repository, "sha": self._revision(repository), "siblings": siblings})


def _file(content, request):
    if span := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", "")):
        headers = {"Content-Range": f"bytes {span[1]}-{span[2]}/{len(content)}"}
        return Reply(206, content[int(span[1]) : int(span[2]) + 1], headers)
    etag = f'"{hashlib.sha1(content).hexdigest()}"'
    return Reply(304) if request.headers.get("If-None-Match") == etag else Reply(200, content, {"ETag": etag})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        request = Request(unquote(url.path), dict(parse_qsl(url.query)), dict(self.headers))
        self.server.requests.append(request)
        try:
            reply = self.server.intercept(request) or self.server.answer(request)
        except KeyError:
            reply = Reply(404)
        body = reply.body[: len(reply.body) // 2] if reply.cut_short else reply.body
        request.sent = len(body)
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            self.send_header(name, str(value))
        if reply.slow_headers:
            self.flush_headers()
            self._trickle(b"X-Padding: " + b"x" * 1000 + b"\r\n\r\n", 1)
        else:
            self.end_headers()
        if reply.body_step:
            self._trickle(body, reply.body_step)
        else:
            self.wfile.write(body)
        self.close_connection = reply.cut_short

    def _trickle(self, content, step):
        for start in range(0, len(content), step):
            self.wfile.write(content[start : start + step])
            time.sleep(PAUSE_SECONDS)
