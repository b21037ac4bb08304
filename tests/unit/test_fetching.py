"""Deadlines, rate limits, resumed downloads and what is asked for."""

import io
import json
import time
from dataclasses import replace

import pytest

from tests.given import definition, json_lines, mlperf_row, trace
from tests.upstream import FLASHINFER, Reply
from warehouse.core import limits
from warehouse.errors import WarehouseError
from warehouse.ingest.fetch.http import Http
from warehouse.ingest.fetch.hub import hub_dataset
from warehouse.ingest.raw.loads import read_loads
from warehouse.sources import SOURCES

CALLS = {
    "get": lambda http, url: http.get(f"{url}/files/a", limits.MIB),
    "range": lambda http, url: http.copy_range(f"{url}/files/a", {}, range(1000), io.BytesIO(), lambda size: None),
    "hub": lambda http, url: hub_dataset(http, FLASHINFER),
}
TRICKLES = {
    "headers": Reply(slow_headers=True),
    "body": Reply(206, b" " * 1000, {"Content-Range": "bytes 0-999/1000", "Connection": "close"}, body_step=1),
    "redirect": Reply(302, b" " * 1000, {"Location": "/elsewhere"}, body_step=1),
}
LATER_FORMAT = json.dumps({"0": {"MlperfModel": "x", "Result": 1}})


@pytest.fixture
def http():
    client = Http(interval=0, timeout=5, retries=1)
    with client.session:
        yield client


def landed(kwh, source):
    return sorted(entry.name for entry in read_loads(kwh.home, source)[-1].inputs)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("reply", TRICKLES.values(), ids=TRICKLES)
def test_a_reply_that_trickles_meets_its_deadline(upstream, http, monkeypatch, call, reply):
    monkeypatch.setattr(limits, "REPLY_SECONDS", 0.15)
    upstream.intercept = lambda request: reply
    started = time.monotonic()
    with pytest.raises(WarehouseError, match=r"took over 0\.15 s"):
        call(http, upstream.url)
    assert time.monotonic() - started < 3
    upstream.intercept, upstream.files["a"] = lambda request: None, b" " * 1000
    monkeypatch.setattr(limits, "REPLY_SECONDS", 10)
    call(http, upstream.url)


def test_a_long_range_that_makes_progress_outlasts_the_deadline(upstream, http, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_SECONDS", 0.5)
    content, target = bytes(20 * limits.MIB), io.BytesIO()
    upstream.intercept = lambda request: Reply(206, content, {"Content-Range": "bytes 0-"}, body_step=limits.MIB // 2)
    started = time.monotonic()
    http.copy_range(upstream.url, {}, range(len(content)), target, lambda size: None)
    assert (target.tell(), len(upstream.requests)) == (len(content), 1)
    assert time.monotonic() - started > 0.5


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_wait_in_a_rate_limit_header_is_honoured_up_to_a_whole_window(upstream, http, pauses, call):
    replies, notes = [Reply(429, headers={"RateLimit": '"api";r=7;t=9000, "resolvers";r=0;t=300'})], []
    upstream.intercept, upstream.files["a"] = lambda request: replies.pop() if replies else None, b" " * 1000
    http.on_wait = notes.append
    call(http, upstream.url)
    assert 300 <= sum(pauses) < 305
    assert len(notes) == 1 and "waiting 301 s" in notes[0]


def test_a_wait_far_beyond_the_window_is_refused(upstream, http, pauses):
    upstream.intercept = lambda request: Reply(429, headers={"RateLimit": '"api";r=0;t=86400'})
    with pytest.raises(WarehouseError, match="pause of 86,400 s"):
        hub_dataset(http, FLASHINFER)
    assert pauses == []


@pytest.mark.parametrize(("left", "pause"), [(0, 121), (1, 0)])
def test_a_used_up_quota_is_waited_for_before_the_next_request(upstream, kwh, pauses, left, pause):
    def counted(request):
        reply = upstream.answer(request)
        if "/resolve/" in request.path:
            reply.headers["RateLimit"] = f'"resolvers";r={left};t=120'
        return reply

    upstream.hub[FLASHINFER].update({"a.jsonl": json_lines(definition(), trace(1)), "b.jsonl": json_lines(trace(2))})
    upstream.intercept = counted
    kwh.land("flashinfer")
    assert sum(pauses) == pytest.approx(pause, abs=2)


def test_finished_files_are_not_fetched_again_after_a_failed_try(upstream, kwh):
    files = upstream.hub[FLASHINFER]
    files.update({f"{name}.jsonl": json_lines(definition(), trace(number)) for number, name in enumerate("abcd")})
    garbled = Reply(body=b"<" * len(files["d.jsonl"]))
    upstream.intercept = lambda request: garbled if request.path.endswith("d.jsonl") else None
    assert kwh.ingest("flashinfer").state == "failed"
    kept = kwh.home.cache / "downloads" / "flashinfer"
    (damaged,) = (path for path in kept.iterdir() if path.read_bytes().endswith(files["b.jsonl"]))
    damaged.write_bytes(damaged.read_bytes().replace(b"PASSED", b"PASSEE"))
    files["c.jsonl"] = json_lines(trace(9))
    upstream.intercept = lambda request: None
    upstream.requests.clear()
    kwh.land("flashinfer")
    assert [path.rpartition("/")[2] for path in upstream.paths("/cdn/")] == ["b.jsonl", "c.jsonl", "d.jsonl"]
    assert landed(kwh, "flashinfer") == sorted(files)
    assert not kept.exists()
    assert kwh.ingest("flashinfer").state == "unchanged"


def test_every_mlperf_round_is_read_and_a_missing_one_is_reported(upstream, kwh):
    names = [f"inference_results_{folder}/summary_results.json" for folder in ("v4.1/main", "v5.0", "v6.0/main")]
    upstream.files.update({name: json.dumps([mlperf_row(n)]).encode() for n, name in enumerate(names)})
    for state in ("landed", "unchanged"):
        outcome = kwh.ingest("mlperf", f"{upstream.url}/files/")
        assert outcome.state == state
        assert [problem.partition(":")[0] for problem in outcome.problems] == ["Round v5.1 is missing"]
    assert landed(kwh, "mlperf") == names


@pytest.mark.parametrize("inside", ["", "v5.0/"])
def test_a_summary_json_is_skipped_only_beside_a_summary_results_json(kwh, tmp_path, inside):
    root = tmp_path / "results"
    (root / inside).mkdir(parents=True)
    (root / inside / "summary_results.json").write_text(json.dumps([mlperf_row(1)]))
    (root / inside / "summary.json").write_text(LATER_FORMAT)
    assert landed(kwh.land("mlperf", root), "mlperf") == [f"{inside}summary_results.json"]
    (root / "later").mkdir()
    (root / "later" / "summary.json").write_text(LATER_FORMAT)
    assert "later/summary.json: it is in the summary.json format of MLPerf v6.1" in kwh.ingest("mlperf", root).message


@pytest.mark.parametrize(
    ("address", "is_limited"),
    [
        ("https://sol.example/bench/api", True),
        (" HTTP://SOL.Example/Bench/API ", True),
        ("https://sol.example:443/bench/api", True),
        ("http://sol.example.:080/bench/api", True),
        ("https://sol.example:/bench/api", True),
        ("https://sol.example//bench///api//", True),
        ("https://sol.example/../bench/./x/../api/.", True),
        ("https://sol.example/%62ench%2Fx/%2e%2E/api", True),
        ("https://%73ol.example/bench/api", True),
        ("https://me:p%40ss@sol.example/bench/api?key=1#top", True),
        ("https://sol.example:8443/bench/api", False),
        ("https://sol.example/bench/api-mirror", False),
        ("https://sol.example@mirror.example/bench/api", False),
        ("https://mirror.example/sol.example/bench/api", False),
        ("/sol.example/bench/api", False),
        ("https://[", False),
        ("https://sol.example:port/bench/api", False),
        ("", False),
    ],
)
def test_the_daily_limit_holds_however_the_address_is_spelt(address, is_limited):
    source = replace(SOURCES["sol"], address="https://sol.example/bench/api")
    assert source.is_limited_at(address) is is_limited
    assert not replace(source, at_most_daily=False).is_limited_at(address)
