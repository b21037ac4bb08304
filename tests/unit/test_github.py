import pytest

from flows.serve.timetable import timetable
from tests.sweeps import AITER, sheet, tuned
from tests.upstream import Reply, json_reply
from warehouse import pipeline
from warehouse.ingest.fetch.github import Host
from warehouse.sources import SOURCES
from warehouse.sources.registry import load_settings


@pytest.fixture
def files(upstream):
    names = [f"aiter/configs/{name}_bf16_tuned_gemm.csv" for name in "abcdef"]
    upstream.github[AITER] = {name: sheet(*(tuned(m, n + 2) for m in range(1, 21))) for n, name in enumerate(names)}
    upstream.github[AITER]["op_tests/times.csv"] = b"x"
    return names


def test_a_refresh_makes_two_api_calls_and_fetches_only_changed_blobs(kwh, upstream, files, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    kwh.land("aiter")
    assert (len(upstream.paths("/api/")), len(upstream.paths("/raw/"))) == (2, 6)
    assert not any("secret" in str(request.headers) for request in upstream.requests)
    upstream.requests.clear()
    assert kwh.ingest("aiter").state == "unchanged" and not upstream.paths("/raw/")


@pytest.mark.parametrize(
    ("address", "gets_it"),
    [("https://github.com", True), ("http://GitHub.com/ROCm/aiter", True), ("https://github.com.example", False),
     ("https://github.com@ghe.example", False), ("https://github.com:8443", False)],
)  # fmt: skip
def test_only_github_com_gets_the_token(address, gets_it, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    host = Host.at(address)
    assert (host.token == "secret", host.api == "https://api.github.com") == (gets_it, gets_it)


def test_a_blob_that_is_not_its_id_lands_nothing_and_the_next_try_resumes(kwh, upstream, files):
    upstream.intercept = lambda request: Reply(body=sheet(tuned(1, 9))) if request.path.endswith(files[4]) else None
    assert "does not match its id" in kwh.ingest("aiter").message and not kwh.loads("aiter")
    upstream.intercept, upstream.requests = lambda request: None, []
    assert "landed 120 rows" in kwh.ingest("aiter").message and len(upstream.paths("/raw/")) == 2


@pytest.mark.parametrize(
    ("call", "reply", "words"),
    [
        ("trees", json_reply({"tree": [], "truncated": True}), "truncated"),
        ("commits", Reply(body=b"<html>"), "did not answer as GitHub's API does"),
        ("commits", json_reply({"sha": "../x"}), "names no commit"),
        (
            "commits",
            Reply(403, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1798214400}),
            "after 16:00 UTC",
        ),
        ("trees", json_reply({"tree": []}), "holds no file"),
    ],
)
def test_a_listing_that_cannot_be_trusted_is_named(kwh, upstream, files, call, reply, words):
    upstream.intercept = lambda request: reply if call in request.path else None
    outcome = kwh.ingest("aiter")
    assert outcome.state == "failed" and words in outcome.message


@pytest.mark.parametrize(
    ("call", "reply", "pause"),
    [
        ("/raw/", Reply(403), 60),
        ("/raw/", Reply(429, b"429: Too Many Requests"), 60),
        ("/raw/", Reply(403, headers={"Retry-After": 7}), 7),
        ("trees", Reply(403, b'{"message": "You have exceeded a secondary rate limit."}'), 60),
        ("commits", Reply(429, headers={"Retry-After": 90, "X-RateLimit-Remaining": 0}), 90),
    ],
)
def test_a_secondary_rate_limit_is_waited_out(kwh, upstream, files, pauses, call, reply, pause):
    replies = [reply]
    upstream.intercept = lambda request: replies.pop() if replies and call in request.path else None
    assert "landed 120 rows" in kwh.ingest("aiter").message
    assert (sum(pauses), len(upstream.requests)) == (pause, 2 + 6 + 1)


def test_a_lasting_limit_is_waited_for_ever_longer_and_loses_no_download(kwh, upstream, files, pauses, monkeypatch):
    monkeypatch.setenv("KWH_RETRIES", "4")
    upstream.intercept = lambda request: Reply(403) if request.path.endswith(files[4]) else None
    outcome = kwh.ingest("aiter")
    assert (outcome.retry, pauses) == ("later", [60, 120, 240, 300]) and "limits the rate" in outcome.message
    upstream.intercept, upstream.requests = lambda request: None, []
    assert "landed 120 rows" in kwh.ingest("aiter").message and len(upstream.paths("/raw/")) == 2


def test_a_403_that_names_another_cause_is_not_waited_for(kwh, upstream, files, pauses):
    upstream.intercept = lambda request: Reply(403, b'{"message": "Resource not accessible by token"}')
    assert "not accessible by token" in kwh.ingest("aiter").message and pauses == []


def test_when_no_file_can_be_read_each_is_named_with_its_cause(kwh, upstream):
    upstream.github[AITER] = {"aiter/configs/a.csv": sheet(tuned(1, 2, sparsity=2)), "aiter/configs/b.csv": b"M,N\n1,2"}
    first, second = kwh.ingest("aiter").message.splitlines()
    assert 'a.csv: its header is unknown: nothing says what "sparsity"' in first
    assert 'b.csv: it has no column "K". Its header fits no known kind' in second


def test_a_retuned_row_is_new_and_only_a_great_loss_is_held(kwh, upstream, files):
    tree = upstream.github[AITER]
    kwh.land("aiter")
    tree[files[0]] = sheet(tuned(1, 1.5), *(tuned(m, 2) for m in range(2, 21)))
    tree[files[1]] = sheet(tuned(1, 3, new_axis=1))
    del tree[files[5]]
    assert "new_axis" in kwh.ingest("aiter").problems[0]
    assert kwh.build().tuples("select latency_ns, rank, withdrawn_at is null from timings where m = 1 order by 1") == [
        (1500, 1, True), (2000, None, False), (3000, 2, True), (4000, 3, True), (5000, 4, True), (6000, 5, True),
        (7000, None, False),
    ]  # fmt: skip
    del tree[files[3]], tree[files[4]]
    assert "together lost 40 of their 100 rows" in kwh.ingest("aiter").message


def test_a_source_that_is_turned_off_is_neither_refreshed_nor_scheduled(kwh, upstream, files):
    kwh.path.mkdir()
    kwh.home.settings_file.write_text("".join(f"sources.{name}.enabled = false\n" for name in SOURCES))
    assert [outcome.source for outcome in pipeline.refreshing(kwh.home)] == ["build"]
    assert kwh.ingest("aiter", scheduled=True).state == "skipped" and not upstream.requests
    assert timetable(load_settings(kwh.home), ["aiter"], 5)[0].timing is None
    assert kwh.status("aiter").state == "off" and kwh.ingest("aiter").state == "landed"
