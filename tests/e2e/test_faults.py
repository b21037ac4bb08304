"""Broken networks, kills, full disks, damaged files and rival writers."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time
from email.utils import formatdate
from itertools import zip_longest

import duckdb
import pyarrow as pa
import pytest

import warehouse
from tests.given import flat, json_lines, parquet, per_shape, site_board, site_entry, submission
from tests.kwh import LOAD_COLUMNS, Kwh
from tests.upstream import FLASHINFER, Reply, json_reply
from warehouse import pipeline
from warehouse.core import limits


@pytest.mark.parametrize("fault", [Reply(429), Reply(500), Reply(503), "cut short"], ids=str)
def test_every_request_survives_failing_once(upstream, kwh, tmp_path, monkeypatch, fault):
    monkeypatch.setattr("tenacity.nap.time.sleep", lambda seconds: None)
    upstream.add(submission(1))
    upstream.dataset["a.parquet"] = parquet(flat(1))
    failed_last = []

    def flaky(request):
        is_redirect = "/resolve/" in request.path
        if failed_last and not is_redirect:
            return failed_last.clear()
        if is_redirect:
            return None
        failed_last.append(request)
        if fault != "cut short":
            return fault
        reply = upstream.answer(request)
        return Reply(reply.status, reply.body, reply.headers, cut_short=True)

    calm = Kwh(tmp_path / "calm").land("sol").land("kernelbot", with_code=True)
    upstream.intercept = flaky
    kwh.land("sol").land("kernelbot", with_code=True)
    for source in ("sol", "kernelbot"):
        landed = [json.loads((home.loads(source)[0] / "load.json").read_text()) for home in (kwh, calm)]
        assert [entry["fingerprint"] for entry in landed[0]["inputs"]] == [
            entry["fingerprint"] for entry in landed[1]["inputs"]
        ]
    assert landed[0]["files"] == landed[1]["files"]


@pytest.mark.parametrize(
    "header", [lambda: "1", lambda: formatdate(time.time() + 2.1, usegmt=True)], ids=["seconds", "date"]
)
def test_retry_after_is_honoured(upstream, kwh, header):
    times = []

    def busy(request):
        times.append(time.monotonic())
        return Reply(429, headers={"Retry-After": header()}) if len(times) == 1 else None

    upstream.intercept = busy
    upstream.gpumode_boards[1] = site_board()
    kwh.land("gpumode")
    assert times[1] - times[0] >= 1


def test_a_silent_upstream_times_out(upstream, kwh, monkeypatch):
    monkeypatch.setenv("KWH_REQUEST_TIMEOUT", "0.05")
    upstream.intercept = lambda request: time.sleep(0.3)
    assert "did not answer within 0.05 s (2 tries)" in kwh.ingest("sol").message


def test_one_source_failing_does_not_stop_the_others(upstream, kwh):
    upstream.add(submission(1))
    done = kwh.run("refresh", "kernelbot", "sol", env={"HF_ENDPOINT": "http://127.0.0.1:1"})
    assert done.code == 1
    assert done.err.startswith("kernelbot: http://127.0.0.1:1/api/datasets/GPUMODE/kernelbot-data cannot be reached")
    assert len(done.err.splitlines()) == 1
    assert kwh.one("select count(*) from results") == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(body=b"<html>Sign in</html>"), "not valid JSON"),
        (json_reply({"data": {"items": []}}), 'no list "submissions"'),
        (json_reply({"data": {"submissions": [{"id": 1}], "total": 1}}), 'no field "status"'),
        (Reply(headers={"Content-Length": 10**12}), "larger than the limit"),
        (
            Reply(body=pa.compress(b" " * (33 << 20), "gzip", asbytes=True), headers={"Content-Encoding": "gzip"}),
            "larger than the limit",
        ),
        (Reply(body=b"[" * 100_000), "nested deeper"),
        (json_reply({"data": {"submissions": [submission(1)], "total": 10**9}}), "limit of 2,000 pages"),
        (json_reply({"data": {"submissions": [submission(1)], "total": 50}}), "ignores the offset"),
        (Reply(503, headers={"Retry-After": 86400}), "asks for a pause of 86,400 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_reply_past_a_limit_or_out_of_shape_is_refused_quickly(upstream, kwh, reply, cause):
    upstream.intercept = lambda request: reply if request.path == "/sol/submissions" else None
    outcome = kwh.ingest("sol")
    assert cause in outcome.message
    assert (outcome.state, kwh.loads("sol")) == ("failed", [])
    assert len(upstream.requests) < 6


def test_a_file_that_unpacks_past_the_limit_is_refused(kwh, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", limits.MIB)
    (tmp_path / "bomb.jsonl.zst").write_bytes(pa.compress(b"\n" * 2 * limits.MIB, "zstd", asbytes=True))
    assert "unpacks to more than the limit" in kwh.ingest("kernelindex", tmp_path / "bomb.jsonl.zst").message


def test_no_token_is_printed_stored_or_sent_to_another_host(upstream, kwh):
    upstream.dataset["a.parquet"] = parquet(flat(1))
    address = upstream.url.replace("//", "//me:SECRET@")
    env = {
        "HF_TOKEN": "hf_SECRET",
        "KWH_SOL_URL": f"{address}/sol?key=SECRET",
        "KWH_LIGER_URL": f"{address}/no.csv?key=SECRET",
    }
    done = kwh.run("refresh", "kernelbot", "sol", "liger", "--with-code", env=env)
    assert (done.code, "SECRET" in done.out + done.err) == (1, False)
    with_token = {
        r.headers["Host"].split(":")[0] + "/" + r.path.split("/")[1]
        for r in upstream.requests
        if "hf_SECRET" in str(r.headers)
    }
    assert with_token == {"127.0.0.1/api", "127.0.0.1/datasets"}
    assert [path for path in kwh.path.rglob("*.json*") if b"SECRET" in path.read_bytes()] == []
    assert "SECRET" not in str(kwh.contents()) + str(
        kwh.column(f"select address from '{kwh.path}/raw/sol/*/documents.parquet'")
    )


def test_no_file_name_from_upstream_becomes_a_path(upstream, kwh, tmp_path):
    for name in ("../../outside.json", f"{tmp_path}/absolute.json", "a/..\\..\\b.json", "load.json"):
        upstream.hub[FLASHINFER][name] = json_lines({})
    kwh.land("flashinfer")
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert {path.name for path in kwh.home.raw.rglob("*.*")} == {"load.json", "documents.parquet", "keys.parquet"}


@pytest.fixture
def changing(upstream, kwh):
    """A built home whose upstream has changed since."""
    upstream.add(submission(1))
    upstream.dataset["a.parquet"] = parquet(flat(1))
    kwh.refresh("sol", "kernelbot")
    upstream.add(submission(2))
    upstream.dataset.update({"a.parquet": parquet(flat(2), flat(3)), "submissions.parquet": parquet(per_shape(4))})
    return kwh


def test_kills_at_random_moments_lose_nothing(changing, tmp_path):
    arguments = ("refresh", "sol", "kernelbot", "--with-code")
    calm = Kwh(shutil.copytree(changing.path, tmp_path / "calm"))
    started = time.monotonic()
    assert calm.spawn(*arguments).code == 0
    duration, chance = time.monotonic() - started, random.Random(7)
    allowed = [changing.contents(LOAD_COLUMNS), calm.contents(LOAD_COLUMNS)]
    kills = 0
    for step in range(4):
        with subprocess.Popen(changing.command(*arguments), stdout=subprocess.DEVNULL) as process:
            time.sleep(duration * (step + chance.uniform(1, 2)) / 6)
            process.kill()
        kills += process.returncode == -signal.SIGKILL
        assert changing.contents(LOAD_COLUMNS) in allowed
    assert kills >= 2
    assert changing.run(*arguments).code == 0
    assert changing.contents(LOAD_COLUMNS) == allowed[1]
    assert not changing.home.scratch.exists()
    assert [len(changing.loads(source)) for source in ("sol", "kernelbot")] == [2, 2]


@pytest.mark.parametrize("room", [1_000, 1_000_000], ids=["while landing", "while building"])
def test_a_disk_that_fills_leaves_the_warehouse_intact(changing, room):
    before = changing.home.database.read_bytes()
    done = subprocess.run(
        changing.command("refresh", "sol", "kernelbot"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "too large" in done.stderr
    assert changing.home.database.read_bytes() == before
    assert changing.refresh("sol", "kernelbot").one("select count(*) from results") == 6


def test_a_second_writer_waits_and_a_reader_blocks_nobody(changing):
    with warehouse.connect(changing.path) as reader:
        with changing.home.writing(print):
            second = subprocess.Popen(changing.command("refresh", "sol"), stderr=subprocess.PIPE, text=True)
            assert "waiting for it to finish" in second.stderr.readline()
            assert len(changing.loads("sol")) == 1
        second.communicate(timeout=120)
        assert second.returncode == 0
        assert reader.execute("select count(*) from results").fetchall() == [(2,)]
        assert changing.one("select count(*) from results") == 3


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_any_damaged_or_missing_raw_file_is_named(upstream, kwh):
    upstream.dataset["a.parquet"] = parquet(flat(1))
    upstream.gpumode_boards[1] = site_board(site_entry(2))
    kwh.refresh("kernelbot", "gpumode", with_code=True)
    files = list(kwh.home.raw.rglob("*.*"))
    assert len(files) == 8
    for damage in (flip_a_bit, type(files[0]).unlink):
        # A file of each source at once, since each is named apart.
        for paths in zip_longest(*(kwh.home.raw.glob(f"{source}/*/*") for source in ("kernelbot", "gpumode"))):
            contents = {path: path.read_bytes() for path in paths if path}
            for path in contents:
                damage(path)
            message = pipeline.build(kwh.home).message
            for path, content in contents.items():
                assert f"{path} is " in message
                path.write_bytes(content)
    assert kwh.one("select count(*) from results") == 2


def test_a_damaged_cache_or_an_edited_database_is_rebuilt_from_raw(changing):
    expected = changing.contents()
    with duckdb.connect(changing.home.database) as connection:
        connection.execute("delete from fact_runs")
    next(changing.home.cache.glob("staging/sol-*")).write_bytes(b"not a database" * 1000)
    assert changing.build(only_if_changed=True).contents() == expected


def test_raw_in_a_newer_format_is_refused(upstream, kwh):
    kwh.land("sol")
    (kwh.loads("sol")[0] / "load.json").write_text('{"format": 99}')
    for outcome in (pipeline.build(kwh.home), kwh.ingest("sol")):
        assert "raw format 99, newer than this version reads" in outcome.message
