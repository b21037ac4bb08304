"""The systemd unit, and backing up as docs/operating.md tells it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.given import submission
from tests.kwh import ROOT, Kwh
from tests.upstream import Reply

GUIDE = (ROOT / "docs" / "operating.md").read_text()


def follow(heading, home, backup):
    (commands,) = re.findall(rf"^## {heading}\n.*?```sh\n(.*?)```", GUIDE, re.M | re.S)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "KWH_HOME": str(home.path), "BACKUP": str(backup)}
    return subprocess.Popen(["sh", "-ec", commands], env=environment)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit():
    done = subprocess.run(["systemd-analyze", "verify", ROOT / "deploy" / "kwh.service"], capture_output=True)
    assert done.returncode == 0 and b"kwh.service" not in done.stderr, done.stderr


@pytest.mark.skipif(not shutil.which("flock"), reason="flock is not installed")
def test_a_backup_waits_for_a_writer_and_restores_history_that_the_upstream_has_lost(kwh, upstream, webhook, tmp_path):
    restored, backup = Kwh(tmp_path / "restored"), tmp_path / "home.tar"
    upstream.add(submission(1), second := submission(2))
    kwh.land("sol")
    second["is_disqualified"] = True
    kwh.land("sol")
    upstream.intercept = lambda request: Reply(404)
    assert (kwh.run("refresh", "sol").code, webhook.titles()) == (1, ["sol is failing"])

    with kwh.home.writing(print):
        copying = follow("Backing up", kwh, backup)
        with pytest.raises(subprocess.TimeoutExpired):
            copying.wait(0.5)
        assert not backup.exists()
    assert copying.wait(60) == 0
    assert follow("Restoring", restored, backup).wait(300) == 0

    history = "select run_key, run_digest, ineligible_reason, first_seen_at, last_seen_at from results order by 1"
    assert restored.tuples(history) == kwh.tuples(history) and len(kwh.tuples(history)) == 2
    upstream.intercept = lambda request: None
    assert (restored.run("refresh", "sol").code, webhook.titles()) == (0, ["sol has recovered"])
    assert len(restored.loads("sol")) == 2
