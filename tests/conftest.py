import os
import shutil
from contextlib import closing

import pytest

from tests.kwh import Kwh
from tests.upstream import Upstream
from warehouse.demo import run_demo
from warehouse.transform import models

# Port 1 on loopback refuses at once, so a source that a test forgot to point somewhere never reaches its real host.
NOWHERE = "http://127.0.0.1:1"
for name in [name for name in os.environ if name.startswith(("KWH_", "PREFECT_", "HF_", "AWS_"))]:
    del os.environ[name]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each of the many child processes compiles everything again.
os.environ.update(
    {f"KWH_{source}_URL": NOWHERE for source in ("SOL", "GPUMODE", "LIGER", "MLPERF", "KERNELINDEX")},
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
)


def serving(patch):
    with closing(Upstream()) as server:
        for name, value in server.environment().items():
            patch.setenv(name, value)
        yield server


@pytest.fixture
def upstream(monkeypatch):
    yield from serving(monkeypatch)


@pytest.fixture
def kwh(tmp_path):
    return Kwh(tmp_path / "home")


@pytest.fixture
def sql(tmp_path, monkeypatch):
    """A copy of sql/ that the build uses instead."""
    copy = shutil.copytree(models.SQL, tmp_path / "sql")
    monkeypatch.setattr(models, "SQL", copy)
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
def demo(tmp_path_factory):
    """The demo's warehouse, to be read and not changed."""
    home = Kwh(tmp_path_factory.mktemp("demo"))
    assert [outcome for outcome in run_demo(home.home) if not outcome.ok or outcome.problems] == []
    return home
