"""The README's way from a clone to a real answer. It needs a package index, for the install and NVIDIA's wheel."""

import re
import shutil
import subprocess

import pytest

from tests.kwh import ROOT, Kwh


@pytest.mark.slow
def test_the_readmes_commands_plan_a_server_from_the_real_wheel(tmp_path):
    clone = shutil.copytree(
        ROOT, tmp_path / "clone", ignore=shutil.ignore_patterns(".*", "__pycache__", "data", "wheels", "kwh-demo")
    )
    readme = (ROOT / "README.md").read_text()
    first, from_the_wheel, *_ = re.findall(r"```sh\n(.*?)```", readme, re.S)
    install, load, ask = first.splitlines()
    script = "\n".join([install, from_the_wheel, load, f"{ask} > answer.txt"])
    done = subprocess.run(["bash", "-ec", script], cwd=clone, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    shown = re.search(r"```text\n(.*?)```", readme, re.S)[1]
    assert " ".join(shown.split()) in " ".join((clone / "answer.txt").read_text().split())
    home = Kwh(clone / "data")
    assert home.tuples("select distinct split_part(input, '/', 1), is_private from timings") == [("h200_sxm", False)]
    prefill = "prefill --gpu h200 --dtype bf16 batch=1 q_len=4096 heads=16 kv_heads=2 qk_dim=128 --library sglang"
    (known,) = home.run("estimate", *prefill.split(), "--version", "0.5.14", "--format", "json").json
    assert (known["basis"], round(known["latency_ns"] / 1e3, 1)) == ("measured", 131.7)
