"""The flows on a server that is not kwh's own: called from Python, served, and deployed to a work pool."""

import signal
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
import requests
import yaml
from markdown_it import MarkdownIt

from flows.work_pool import prefect_yaml
from tests.given import submission
from tests.kwh import ROOT, Kwh
from tests.orchestration import DEADLINE_SECONDS, Api, living, running, until
from warehouse.settings import Settings
from warehouse.sources import SOURCES, source_names

PREFECT = [sys.executable, "-m", "prefect"]
SCHEDULED = {"state": {"type": {"any_": ["SCHEDULED"]}}}
HOSTILE = "<img src=x>[click](x)\n```\n# \x1b[31m"


def test_the_library_and_the_command_line_load_no_prefect():
    code = "import sys, warehouse, warehouse.cli, warehouse.pipeline; print('prefect' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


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


def test_the_same_flows_run_from_python_under_serve_and_on_a_worker(api, upstream, tmp_path):
    """One test, so that the three share a server under xdist too."""
    upstream.add(submission(1, **{HOSTILE: 1}))
    a_failed_source_fails_the_run_after_the_others_are_built(api, upstream, tmp_path)
    serve_leaves_a_given_server_running_and_its_deployments_paused(api, tmp_path)
    a_worker_runs_one_of_the_runs_that_were_missed(api, tmp_path)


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
            children = serve.children()
            api.post(f"flow_runs/{run['id']}/set_state", state={"type": "CANCELLING"}, force=True)
            until(lambda: api.state(run) == "CANCELLED")
            assert children and not children & living().keys()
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
