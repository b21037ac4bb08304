import os
import shutil
import signal
import subprocess
import time
from contextlib import closing
from dataclasses import replace
from unittest import mock

import pytest
from filelock import FileLock

from tests.kwh import COMMAND, Kwh
from tests.upstream import Upstream
from tests.webhook import Webhook
from warehouse.build import marts
from warehouse.core import sql_files

# Port 1 on loopback refuses at once, so a source that a test forgot to point somewhere never reaches its real host.
NOWHERE = "http://127.0.0.1:1"
for name in [name for name in os.environ if name.startswith(("KWH_", "PREFECT_", "HF_", "AWS_", "GITHUB_TOKEN"))]:
    del os.environ[name]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each of the many child processes compiles everything again.
os.environ.update(
    {f"KWH_{source}_URL": NOWHERE for source in ("SOL", "GPUMODE", "LIGER", "MLPERF", "KERNELINDEX", "INFERENCEX")},
    **{f"KWH_{source}_URL": NOWHERE for source in ("AICONFIGURATOR", "AITER", "CUDNN", "KERNELBENCH", "XLA")},
    HF_ENDPOINT=NOWHERE,
    HF_TOKEN_PATH=os.devnull,
    HF_HUB_DISABLE_TELEMETRY="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    DO_NOT_TRACK="1",
    AWS_EC2_METADATA_DISABLED="true",
    NO_PROXY="127.0.0.1,localhost",
    KWH_REQUEST_INTERVAL="0",
    KWH_RETRIES="1",
    KWH_THREADS="1",
    KWH_TASK_RETRY_SECONDS="0.1",
)
# A shell starts a background job with SIGINT ignored, and child processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def serving(patch):
    with closing(Upstream()) as server:
        for name, value in server.environment().items():
            patch.setenv(name, value)
        yield server


@pytest.fixture
def upstream(monkeypatch):
    yield from serving(monkeypatch)


@pytest.fixture
def webhook(monkeypatch):
    with closing(Webhook()) as server:
        monkeypatch.setenv("KWH_ALERTS_URLS", server.url)
        yield server


@pytest.fixture(scope="module")
def browser():
    from tests.browser import launched  # Playwright is slow to import.

    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with launched(program) as tab:
        yield tab


@pytest.fixture
def pauses(monkeypatch):
    """Noted in place of being waited out."""
    asked, started = [], time.monotonic
    monkeypatch.setattr(time, "sleep", asked.append)
    monkeypatch.setattr(time, "monotonic", lambda: started() + sum(asked))
    return asked


@pytest.fixture
def kwh(tmp_path):
    return Kwh(tmp_path / "home")


@pytest.fixture
def sql(tmp_path, monkeypatch):
    """A copy of sql/ that the build uses instead."""
    copy = shutil.copytree(sql_files.SQL, tmp_path / "sql")
    monkeypatch.setattr(sql_files, "SQL", copy)
    return copy


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Builds a warehouse that several tests then only read: `built(arrange, *sources)`."""

    def build(arrange, *sources, **options):
        with pytest.MonkeyPatch.context() as patch:
            for server in serving(patch):
                arrange(server)
                home = Kwh(tmp_path_factory.mktemp("home")).refresh(*sources, **options)
        return home

    return build


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, make)` gives a folder that `make(folder)` has filled, once for all workers."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def get(name, make):
        folder = root / f"once-{name}"
        with FileLock(f"{folder}.lock"):
            if not (folder / "done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                (folder / "done").touch()
        return folder

    return get


@pytest.fixture(scope="session")
def demo(once):
    """The warehouse of a real `kwh demo`, to be read and not changed."""

    def make(folder):
        (folder / "work").mkdir()
        done = subprocess.run([*COMMAND, "demo"], cwd=folder / "work", capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        (folder / "printed").write_text(done.stdout)

    return Kwh(once("demo", make) / "work" / "kwh-demo")


@pytest.fixture(scope="session", autouse=True)
def from_an_empty_warehouse(tmp_path_factory):
    """A first build here starts from an empty warehouse, since making the tables is half of a small build.

    One with `fresh=True`, with other SQL or in another process starts from nothing.
    """
    folder, real_sql = tmp_path_factory.mktemp("empty"), sql_files.SQL
    empty = folder / "empty.duckdb"

    def assemble(context, draft, staged):
        if not (draft.exists() or context.cache.is_fresh) and real_sql == sql_files.SQL:
            if not empty.exists():
                marts.assemble(replace(context, cpu_seconds={}), empty, {})
            shutil.copyfile(empty, draft)
        return marts.assemble(context, draft, staged)

    with mock.patch("warehouse.build.build.assemble", assemble):
        yield
