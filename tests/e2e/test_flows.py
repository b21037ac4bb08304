"""The flows on a server that is not kwh's own: called from Python, served, and deployed to a work pool."""

import asyncio
import signal
import socket
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import duckdb
import pytest
import requests
import yaml
from markdown_it import MarkdownIt

from flows.work_pool import prefect_yaml
from tests import given
from tests.given import submission
from tests.kwh import ROOT, Kwh
from tests.orchestration import DEADLINE_SECONDS, Api, living, running, until
from tests.upstream import Reply
from warehouse import journal, pipeline
from warehouse.core.settings import Settings
from warehouse.core.stopping import make_stoppable, reraise_stop
from warehouse.sources import SOURCES, source_names
from warehouse.sources.source import Source

PREFECT = [sys.executable, "-m", "prefect"]
SCHEDULED = {"state": {"type": {"any_": ["SCHEDULED"]}}}
HOSTILE = "<img src=x>[click](x)\n```\n# \x1b[31m"


def test_the_work_pools_crons_are_the_registrys():
    assert (ROOT / "prefect.yaml").read_text() == prefect_yaml(), "Run: python -m flows.work_pool > prefect.yaml"
    deployments = yaml.safe_load((ROOT / "prefect.yaml").read_text())["deployments"]
    crons = {name: SOURCES[name].cron for name in source_names(None)} | {"snapshot": Settings.snapshot_cron}
    assert {entry["name"]: entry["schedules"] for entry in deployments} == {
        name: [{"cron": cron, "timezone": "UTC"}] for name, cron in crons.items()
    }
    for entry in deployments:
        assert entry.get("parameters") == ({"sources": [entry["name"]]} if entry["name"] in SOURCES else None)
        assert entry["concurrency_limit"] == {"limit": 1, "collision_strategy": "CANCEL_NEW"}


@pytest.fixture
def api(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    api = Api(f"http://127.0.0.1:{port}")
    command = [*PREFECT, "server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui", "--analytics-off"]
    # The tests make runs themselves, since nothing tells when a round of the server's own scheduler has ended.
    off = dict.fromkeys(
        ["PREFECT_SERVER_REGISTER_BLOCKS_ON_START", "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED"], "false"
    )
    with running(command, tmp_path / "server", **off) as server:

        def is_up():
            assert server.process.poll() is None
            try:
                return requests.get(f"{api.url}/health", timeout=60).ok
            except requests.ConnectionError:
                return False

        until(is_up)
        yield api


@pytest.mark.slow
def test_the_same_flows_run_from_python_under_serve_and_on_a_worker(api, upstream, webhook, tmp_path, monkeypatch):
    """One test, so that all share a server under xdist too."""
    upstream.add(submission(1, **{HOSTILE: 1}))
    a_failed_source_fails_the_run_after_the_others_are_built(api, upstream, tmp_path)
    serve_leaves_a_given_server_running_and_its_deployments_paused(api, tmp_path)
    a_worker_runs_one_of_the_runs_that_were_missed(api, tmp_path)
    assert webhook.titles() == ["liger is failing"]

    from prefect.settings import temporary_settings

    with temporary_settings({"api.url": api.url, "logging.to_api.enabled": False}):
        an_outage_is_retried_and_told_only_if_it_lasts(upstream, webhook, Kwh(tmp_path / "retried"), monkeypatch)
        a_step_that_hangs_is_stopped_and_told(upstream, webhook, Kwh(tmp_path / "hung"), monkeypatch)
        sources_that_are_due_together_share_one_build(api, upstream, Kwh(tmp_path / "together"))
        a_run_whose_process_died_is_marked_crashed_by_the_next(api, Kwh(tmp_path / "killed"), tmp_path)


def a_failed_source_fails_the_run_after_the_others_are_built(api, upstream, tmp_path):
    kwh = Kwh(tmp_path / "called").land("sol")
    upstream.add(submission(2, **{f"{HOSTILE}2": 1}))
    code = "from flows.refresh import refresh; print(refresh(['liger', 'sol'], return_state=True).name)"
    with running(
        [sys.executable, "-c", code], tmp_path / "python", PREFECT_API_URL=api.url, KWH_HOME=str(kwh.path)
    ) as call:
        assert call.process.wait(DEADLINE_SECONDS) == 0
        assert call.out.read_text() == "Failed\n"
        assert "Traceback" not in call.err.read_text() and "\x1b" not in call.err.read_text()
    assert kwh.one("select count(*) from fact_attempts") == 2

    (run,) = api.post("flow_runs/filter")
    assert run["state_type"] == "FAILED" and run["state"]["message"].startswith("liger: ")
    tasks = {"ingest-liger": "FAILED", "ingest-sol": "COMPLETED", "build": "COMPLETED"}
    until(lambda: {task["name"]: task["state_type"] for task in api.of(run, "task_runs")} == tasks)
    assert any(log["message"].startswith("Building tables") for log in api.of(run, "logs"))

    (artifact,) = api.of(run, "artifacts")
    assert "| liger | failed | 0 | 0 | 0 |\n| sol | landed | 1 | 2 | 1 |\n| build | built |" in artifact["data"]
    page = MarkdownIt().render(artifact["data"])
    assert "&lt;img src=x&gt;[click](x)" in page
    assert not any(markup in page for markup in ("<img", "<a", "<h1", "\x1b"))


def serve_leaves_a_given_server_running_and_its_deployments_paused(api, tmp_path):
    kwh = Kwh(tmp_path / "served")
    kwh.path.mkdir()
    kwh.home.settings_file.write_text("snapshot.cron = false")
    with running(kwh.command("serve", "sol"), tmp_path / "serve", PREFECT_API_URL=api.url) as serve:
        assert serve.api().url == api.url
        name = min(name for name in api.deployments() if name.startswith("sol-"))

        # Another writer keeps the run waiting until someone cancels it.
        with kwh.home.writing(print):
            (run,) = until(lambda: api.runs(name, "RUNNING"))
            until(lambda: "waiting for it to finish" in serve.err.read_text())
            children = serve.children()
            api.post(f"flow_runs/{run['id']}/set_state", state={"type": "CANCELLING"}, force=True)
            until(lambda: api.state(run) == "CANCELLED")
            assert children
            until(lambda: not children & living().keys())
        api.post(f"deployments/{api.deployments()[name]['id']}/schedule")
        assert api.post("flow_runs/count", flow_runs=SCHEDULED) > 0
        assert serve.signal(signal.SIGINT) == 0
        assert "Traceback" not in serve.err.read_text()
    assert [deployment["paused"] for deployment in api.deployments().values()] == [True, True]
    assert api.post("flow_runs/count", flow_runs=SCHEDULED) == 0


def a_worker_runs_one_of_the_runs_that_were_missed(api, tmp_path):
    kwh, folder = Kwh(tmp_path / "shared"), tmp_path / "deploy"
    api.post("work_pools/", name="kwh", type="process")
    folder.mkdir()
    (folder / "prefect.yaml").write_text((ROOT / "prefect.yaml").read_text())
    with running([*PREFECT, "--no-prompt", "deploy", "--all"], folder, PREFECT_API_URL=api.url) as deploy:
        assert deploy.process.wait(DEADLINE_SECONDS) == 0
    pooled = {name: entry["id"] for name, entry in api.deployments().items() if entry["work_pool_name"] == "kwh"}
    assert pooled.keys() == {*source_names(None), "snapshot"}

    for days in (1, 2, 3):
        state = {"type": "SCHEDULED", "state_details": {"scheduled_time": str(datetime.now(UTC) - timedelta(days))}}
        api.post(f"deployments/{pooled['sol']}/create_flow_run", state=state)
    homeless = api.post(f"deployments/{pooled['snapshot']}/create_flow_run", parameters={"home": "data"})
    command = [*PREFECT, "worker", "start", "--pool", "kwh", "--run-once", "--install-policy", "never"]
    with running(command, tmp_path / "worker", PREFECT_API_URL=api.url, KWH_HOME=str(kwh.path)) as worker:
        assert worker.process.wait(DEADLINE_SECONDS) == 0
    assert sorted(run["state_type"] for run in api.runs("sol")) == ["CANCELLED", "CANCELLED", "COMPLETED"]
    assert kwh.one("select count(*) from fact_attempts") == 2
    assert api.state(homeless) == "FAILED"
    assert "needs an absolute home" in api.runs("snapshot")[0]["state"]["message"]


def an_outage_is_retried_and_told_only_if_it_lasts(upstream, webhook, kwh, monkeypatch):
    from flows.refresh import refresh

    def tries(*statuses):
        upstream.requests.clear()
        replies = map(Reply, statuses)
        upstream.intercept = lambda request: next(replies, None)
        state = refresh(["sol"], kwh.path, return_state=True)
        return state.name, upstream.paths().count("/sol/kernels"), webhook.titles()

    with monkeypatch.context() as patch:
        patch.setenv("KWH_RETRIES", "0")
        assert tries(503, 503) == ("Completed", 3, [])
        assert tries(*[503] * 9) == ("Failed", 4, ["sol is failing"])
        assert tries(404) == ("Failed", 1, [])
        assert tries() == ("Completed", 1, ["sol has recovered"])
        patch.setattr(Source, "is_limited_at", lambda source, address: True)
        (kwh.path / "log" / "sol.jsonl").unlink()
        assert tries(503) == ("Failed", 1, ["sol is failing"])


def a_step_that_hangs_is_stopped_and_told(upstream, webhook, kwh, monkeypatch):
    from flows.refresh import refresh

    def endless_query(*arguments, **options):
        try:
            make_stoppable(connection := duckdb.connect())
            connection.execute("select sum(hash(range)) from range(1e15::bigint)").fetchall()
        except Exception as error:
            reraise_stop(error)

    upstream.intercept = lambda request: time.sleep(5)
    with monkeypatch.context() as patch:
        patch.setenv("KWH_TASK_TIMEOUT", "0.5")
        patch.setattr(pipeline, "build", endless_query)
        state = refresh(["sol"], kwh.path, return_state=True)
    upstream.intercept = lambda request: None
    assert state.is_failed() and state.message.count("stopped after 0.5 s") == 2
    assert (kwh.status("sol").state, webhook.titles()) == ("failed", ["sol is failing", "the build is failing"])


def sources_that_are_due_together_share_one_build(api, upstream, kwh):
    from prefect import get_client
    from prefect.flow_engine import run_flow
    from prefect.runner import Runner

    from flows.refresh import refresh
    from flows.serve import deployments
    from flows.serve.timetable import Job

    def run(flow_run):
        return run_flow(refresh, flow_run=client.read_flow_run(flow_run.id), return_type="state").name

    def checks():
        return [len(journal.outcomes(kwh.home, step)) for step in (*names, "build")]

    names, now = ["sol", "liger", "mlperf"], datetime.now(UTC)
    upstream.files["liger/all_benchmark_data.csv"] = given.sheet(given.liger_row()).encode()
    with get_client(sync_client=True) as client:
        jobs = [Job(name, "0 0 1 1 *") for name in names]
        deployed = list(asyncio.run(deployments.register(Runner(), kwh.home, jobs, "x", now)).values())
        waiting = {each.deployment_id: each for each in client.get_scheduled_flow_runs_for_deployments(deployed)}
        assert [run(waiting[key]) for key in deployed] == ["Completed", "Completed", "Failed"]
        assert checks() == [1, 1, 1, 1] and kwh.one("select count(distinct source) from results") == 2

        # An outage outlasted its retries, so the source is tried with another's run and does not wait for its own.
        (failed,) = journal.outcomes(kwh.home, "mlperf")
        journal.record(kwh.home, replace(failed, retry="soon", started_at=now - timedelta(hours=2)))
        assert run(client.create_flow_run_from_deployment(deployed[1])) == "Completed"
        assert checks() == [1, 2, 3, 1]


def a_run_whose_process_died_is_marked_crashed_by_the_next(api, kwh, tmp_path):
    from flows.presence import mark_the_dead
    from flows.snapshot import snapshot

    command = [sys.executable, "-c", "from flows.refresh import refresh; refresh(['sol'])"]
    with (
        kwh.home.writing(print),
        running(command, tmp_path / "doomed", PREFECT_API_URL=api.url, KWH_HOME=str(kwh.path)) as doomed,
    ):
        (marker,) = until(lambda: list(kwh.path.glob(".runs/*.run")))
        mark_the_dead(kwh.home, print)
        assert marker.exists() and api.state(run := {"id": marker.stem}) == "RUNNING"
        doomed.signal(signal.SIGKILL)
    (marker.parent / f"{uuid4()}.run").touch()  # Of a run on another server.
    kwh.land("sol").build()
    assert snapshot(kwh.path, return_state=True).is_completed()
    assert (kwh.home.snapshots / "latest").read_text().endswith("-scheduled\n")
    assert (api.state(run), list(marker.parent.iterdir())) == ("CRASHED", [])
