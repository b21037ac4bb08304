"""Prefect's processes, run for real and watched from outside."""

import os
import re
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import requests

DEADLINE_SECONDS = 150
# Output is buffered as it is for a user. Prefect fetches its list of worker types from GitHub, which the proxy refuses.
SETTING = {"PYTHONUNBUFFERED": "", "https_proxy": "http://127.0.0.1:1"}


def until(condition):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return value


def living():
    """Each process's parent. Zombies are left out, and so is the helper that multiprocessing starts."""
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,stat=,args="], text=True)
    lines = [line.split() for line in listing.splitlines() if "resource_tracker" not in line]
    return {int(pid): int(parent) for pid, parent, state, *_ in lines if state[0] != "Z"}


class Api:
    def __init__(self, ui, login=None):
        self.ui, self.url, self.auth = ui, f"{ui}/api", login and tuple(login.split(":"))

    def post(self, path, **body):
        def answer():
            reply = requests.post(f"{self.url}/{path}", json=body, auth=self.auth, timeout=DEADLINE_SECONDS)
            return reply.status_code != 503 and [reply]  # SQLite was busy.

        (reply,) = until(answer)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def deployments(self):
        return {deployment["name"]: deployment for deployment in self.post("deployments/filter")}

    def runs(self, deployment, *states):
        """A deployment's runs whose time has come, oldest first."""
        which = {"expected_start_time": {"before_": datetime.now(UTC).isoformat()}}
        if states:
            which["state"] = {"type": {"any_": states}}
        named = {"name": {"any_": [deployment]}}
        return self.post("flow_runs/filter", deployments=named, flow_runs=which, sort="EXPECTED_START_TIME_ASC")

    def state(self, run):
        return self.post("flow_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})[0]["state_type"]

    def of(self, run, kind):
        """A run's artifacts, task_runs or logs."""
        return self.post(f"{kind}/filter", **{kind: {"flow_run_id": {"any_": [run["id"]]}}})


class Running:
    """A command in the background, with its output in files."""

    def __init__(self, process, out, err):
        self.process, self.out, self.err = process, out, err

    def api(self):
        """Waits for `kwh serve` to print its address."""

        def address():
            assert self.process.poll() is None, self.err.read_text()
            return re.fullmatch(r"Prefect UI: (\S+)\n", self.out.read_text())

        ui, named = until(address)[1], re.search(r"the content of (.*)\.\n", self.err.read_text())
        return Api(ui, named and Path(named[1]).read_text())

    def children(self):
        return {pid for pid, parent in living().items() if parent == self.process.pid}

    def signal(self, number):
        """Sends it to the whole group, as a terminal does, and returns the exit status."""
        os.killpg(self.process.pid, number)
        return self.process.wait(60)


@contextmanager
def running(command, folder, **environment):
    folder.mkdir(exist_ok=True)
    out, err = folder / "out", folder / "err"
    with out.open("w") as stdout, err.open("w") as stderr:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "PREFECT_HOME": str(folder / "prefect-home"), **SETTING, **environment},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        yield Running(process, out, err)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, 9)
            process.wait()
        print(out.read_text(), err.read_text())  # Shown if the test fails.
