"""`kwh serve`: what it schedules, and how it starts, runs and stops."""

import os
import signal
import socket
import sys
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from flows.serve.timetable import due_at_start, is_due, timetable
from tests.given import submission
from tests.kwh import Kwh
from tests.orchestration import living, running, until
from warehouse import journal
from warehouse.journal import Outcome
from warehouse.sources import SOURCES, source_names
from warehouse.sources.registry import load_settings

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
NOON = datetime(2026, 6, 3, 12, tzinfo=UTC)


def configure(kwh, text):
    kwh.path.mkdir(exist_ok=True)
    kwh.home.settings_file.write_text(text)
    return kwh


def timings(settings, sources=None, every=None):
    return {job.name: job.timing for job in timetable(settings, sources, every)}


def test_crons_come_from_the_registry_unless_the_settings_change_them_or_turn_them_off(kwh):
    configure(kwh, 'sources.liger.cron = "5 5 * * *"\nsources.mlperf.cron = false')
    defaults = {name: SOURCES[name].cron for name in source_names(None)}
    assert timings(load_settings(kwh.home)) == defaults | {
        "liger": "5 5 * * *",
        "mlperf": None,
        "snapshot": "0 6 * * *",
    }


def test_every_replaces_all_crons_and_turns_on_only_a_source_that_is_named(kwh):
    settings = load_settings(configure(kwh, "sources.mlperf.cron = false").home)
    assert timings(settings, every=60) == dict.fromkeys([*source_names(None), "snapshot"], MINUTE) | {"mlperf": None}
    assert timings(settings, ["mlperf"], 60) == {"mlperf": MINUTE, "snapshot": MINUTE}


@pytest.mark.parametrize(
    ("cron", "every", "expected"),
    [
        ("0 9 * * *", 60, "0 9 * * *"),
        ("0 9 * * *", 86_399, "0 9 * * *"),
        ("0 9 * * *", 86_400, DAY),
        ("0 9 * * 1", None, "0 9 * * 1"),
        ("0 * * * *", None, SOURCES["sol"].cron),
        ("0 9,10 1 1 *", None, SOURCES["sol"].cron),
        ("0 * * * *", 60, SOURCES["sol"].cron),
        (None, None, None),
    ],
)
def test_sols_public_address_is_never_scheduled_more_than_daily(kwh, cron, every, expected):
    settings = load_settings(kwh.home)
    for address in (SOURCES["sol"].address, SOURCES["sol"].address.upper().replace("HTTPS", "http") + "/"):
        public = replace(settings, sources={"sol": replace(settings.sources["sol"], address=address, cron=cron)})
        assert timings(public, ["sol"], every)["sol"] == expected


@pytest.mark.parametrize(
    ("timing", "checked_at", "expected"),
    [
        ("0 3 * * *", None, True),
        ("0 3 * * *", NOON - 9 * 60 * MINUTE - MINUTE, True),
        ("0 3 * * *", NOON - 9 * 60 * MINUTE + MINUTE, False),
        (DAY, NOON - DAY, True),
        (DAY, NOON - MINUTE, False),
        (None, None, False),
    ],
)
def test_a_source_is_due_if_it_was_never_checked_or_a_scheduled_time_has_passed(timing, checked_at, expected):
    assert is_due(timing, checked_at, NOON) is expected


def test_a_one_off_load_does_not_put_off_the_configured_upstream(kwh):
    jobs = timetable(load_settings(kwh.home), ["liger", "mlperf"], 3600)
    journal.record(kwh.home, Outcome("liger", "landed", NOON, "", is_configured=False))
    journal.record(kwh.home, Outcome("mlperf", "unchanged", NOON, ""))
    assert [job.name for job in due_at_start(kwh.home, jobs, NOON)] == ["liger", "snapshot"]


def test_a_load_that_was_never_built_makes_its_source_due(kwh, upstream):
    upstream.add(submission(1))
    jobs = timetable(load_settings(configure(kwh, "snapshot.cron = false").home), ["sol"], 3600)
    assert [job.name for job in due_at_start(kwh.land("sol").home, jobs, datetime.now(UTC))] == ["sol"]
    assert due_at_start(kwh.build().home, jobs, datetime.now(UTC)) == []


@pytest.mark.parametrize(
    ("file", "text", "arguments", "code", "message"),
    [
        ("kwh.toml", "", ["nvidia"], 2, '"nvidia" is not a source'),
        ("kwh.toml", "", ["--every", 10**20], 2, "--every takes"),
        ("kwh.toml", 'sources.sol.cron = "daily"', [], 1, "sources.sol.cron must be five cron fields"),
        ("DEMO", "", [], 1, "made-up rows"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(kwh, file, text, arguments, code, message):
    kwh.path.mkdir()
    (kwh.path / file).write_text(text)
    done = kwh.run("serve", "--port", 0, *arguments)
    assert (done.code, message in done.err) == (code, True), done.err
    assert [path.name for path in kwh.path.iterdir()] == [file]


def test_a_port_that_is_taken_is_named(kwh):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = kwh.spawn("serve", "--port", port)
    assert (done.code, done.err) == (1, f"Port {port} is taken. Choose another with --port; 0 picks a free one.\n")


def test_a_given_server_that_does_not_answer_is_named(kwh, tmp_path):
    done = kwh.run("serve", env={"PREFECT_API_URL": "http://127.0.0.1:1/api", "PREFECT_HOME": str(tmp_path)})
    assert done.code == 1
    assert done.err.startswith("The Prefect server at http://127.0.0.1:1/api does not answer")


def test_ctrl_c_during_start_up_leaves_no_process(kwh, tmp_path):
    with running(kwh.command("serve", "--port", 0), tmp_path / "serve") as serve:
        children = until(serve.children)
        assert serve.signal(signal.SIGINT) == 0
        assert not children & living().keys()
        assert "Traceback" not in serve.err.read_text()


class Gate:
    """While it is shut, the upstream keeps each request for SOL waiting."""

    def __init__(self, upstream):
        self.opened, self.reached = threading.Event(), threading.Event()
        self.opened.set()
        upstream.intercept = self.intercept

    def intercept(self, request):
        if request.path == "/sol/kernels" and not self.opened.is_set():
            self.reached.set()
            self.opened.wait()

    def shut(self):
        self.reached.clear()
        self.opened.clear()


@pytest.fixture
def gate(upstream):
    gate = Gate(upstream)
    yield gate
    gate.opened.set()


def test_schedules_fire_without_piling_up_and_resume_after_a_kill(upstream, gate, tmp_path):
    """One story, because each start of a server takes many seconds."""
    upstream.add(submission(1))
    kwh, folder = (
        configure(Kwh(tmp_path / "a home? yes"), "snapshot.cron = false\nsources.liger.enabled = false"),
        tmp_path / "serve",
    )
    (folder / "flows").mkdir(parents=True)
    (folder / "flows" / "__init__.py").write_text("raise SystemExit('Not our flows.')")
    script = [Path(sys.executable).with_name("kwh"), "--home", kwh.path]

    with running([*script, "serve", "sol", "liger", "--every", "2", "--port", "0"], folder) as serve:
        api = serve.api()
        assert "<html" in requests.get(api.ui, timeout=60).text
        assert api.deployments().keys() == {"sol", "liger", "snapshot"}
        assert (kwh.path / "prefect" / "prefect.db").exists()
        for login in (None, ("kwh", "guess")):
            assert requests.post(f"{api.url}/deployments/filter", auth=login, timeout=60).status_code == 401
        second = kwh.spawn("serve", "--port", 0)
        assert (second.code, "already running" in second.err) == (1, True)
        until(lambda: api.runs("sol", "COMPLETED"))
        assert kwh.one("select count(*) from fact_attempts") == 1

        # While a run hangs, those that fall due are cancelled and start no process.
        gate.shut()
        until(gate.reached.is_set)
        (killed,), cancelled = api.runs("sol", "RUNNING"), len(api.runs("sol", "CANCELLED"))
        until(lambda: len(api.runs("sol", "CANCELLED")) > cancelled)
        children = serve.children()
        assert len(children) == 2 and "Traceback" not in serve.err.read_text()
        serve.signal(signal.SIGKILL)
        until(lambda: not children & living().keys())
        written = [path for path in tmp_path.rglob("*") if path.is_file()]
        (credential,) = [path for path in written if api.auth[1].encode() in path.read_bytes()]
        assert (credential, credential.stat().st_mode & 0o777) == (kwh.path / "prefect" / "credential", 0o600)

    # On the same port, without Liger. SOL is due, and the killed run's slot is free again.
    journal.record(kwh.home, Outcome("sol", "unchanged", datetime.now(UTC) - 2 * DAY, ""))
    upstream.add(submission(2))
    gate.opened.set()
    with running(kwh.command("serve", "sol", "--port", urlsplit(api.ui).port), tmp_path / "second") as serve:
        assert serve.api().deployments().keys() == {"sol", "snapshot"}
        (schedule,) = api.deployments()["sol"]["schedules"]
        assert (schedule["schedule"]["cron"], schedule["schedule"]["timezone"]) == (SOURCES["sol"].cron, "UTC")
        until(lambda: kwh.one("select count(*) from fact_attempts") == 2)
        assert api.state(killed) == "CRASHED"
        until(lambda: len(serve.children()) == 1)

        os.kill(min(serve.children()), signal.SIGKILL)
        assert serve.process.wait(60) == 1
        assert serve.err.read_text().splitlines()[-1].startswith("The Prefect server stopped")
