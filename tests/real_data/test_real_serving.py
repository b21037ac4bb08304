"""InferenceX's real replies, and real benchmarks' files."""

import json

import pytest

import warehouse
from tests.kwh import ROOT, Kwh
from tests.models.test_own_servers import read
from tests.real_data.test_real_data import DATA, land, replay
from warehouse.workloads.blocks.block import Layout
from warehouse.workloads.named_model import named_model

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the reference data in ../shared is absent")
READERS = DATA / "cases-0.3.0" / "readers"


@pytest.fixture(scope="module")
def home(once):
    def make(folder):
        with replay() as server:
            land(Kwh(folder / "home"), server, "inferencex", "inferencex")

    return Kwh(once("real-serving", make) / "home")


@pytest.fixture(scope="module")
def r1():
    return next(DATA.rglob("deepseek-ai--DeepSeek-R1_config.json"))


def test_every_distinct_run_is_there_and_a_second_refresh_lands_nothing(home):
    assert (home.one("select count(*) from serving_results"), len(home.loads("inferencex"))) == (1667, 1)
    assert home.one("select max(gpus) from serving_results where not is_disaggregated") == 8


@pytest.mark.parametrize(
    ("flags", "date", "figures"),
    [
        ("--gpu h200 --library sglang --batch 4", "2026-05-17", (10.979, 311.5, 43.1)),
        ("--gpu h200 --library trtllm --ep 8 --batch 8", "2026-05-18", (16.599, 381.5, 57.6)),
        ("--gpu mi300x --library sglang --batch 32", "2026-05-18", (44.896, 513.4, 82.4)),
    ],
)
def test_a_known_run_answers_for_its_deployment(home, r1, flags, date, figures):
    (row,) = home.run("model", r1, "--tp", 8, "--input-tokens", 8192, *flags.split(), "-f", "json").json
    found = round(row["tpot_ms"], 3), round(row["ttft_ms"], 1), round(row["output_tokens_per_s_per_gpu"], 1)
    assert (row["basis"], row["runs"][0]["date"], found) == ("measured", date, figures)


def test_a_plan_meets_its_targets_with_amd_among_its_rows_and_marks_other_dtypes(home, r1):
    flags = "--input-tokens 8192 --output-tokens 1024 --tokens-per-s 40 --ttft 2s --price h200=3.6 --price b200=5.5"
    rows = home.run("plan", r1, *flags.split(), "-f", "json").json
    assert all(row["tpot_ms"] <= 25 and row["ttft_ms"] <= 2000 for row in rows)
    assert rows[0]["gpu"] == "NVIDIA B200" and sum(row["gpu"].startswith("AMD") for row in rows) >= 3
    assert {(row["dtype"], row["is_other_dtype"]) for row in rows} == {("fp8", False), ("nvfp4", True), ("mxfp4", True)}


def test_the_sizes_of_the_served_models_are_those_of_their_configs(home):
    with warehouse.connect(home.path) as connection:
        stated = connection.execute((ROOT / "sql" / "reference" / "served_models.sql").read_text()).fetchall()
        for _, config, parameters, _, cache_bytes in stated:
            file = next(DATA.rglob(f"{config.replace('/', '--')}_config.json"))
            model = named_model(connection, json.loads(file.read_text()))
            once, twice = (
                sum(layers * block.cache_bytes(Layout(), length, "fp8") for block, _, layers in model.blocks)
                for length in (2**16, 2**17)
            )
            assert (model.parameters, round((twice - once) / 2**16)) == (parameters, cache_bytes), config


def test_the_benchmarks_files_give_their_known_runs():
    def figures(name, *keys, **server):
        return [tuple(run[key] for key in keys) for run in read((READERS / name).read_text(), **server)[1]]

    said = {"model": "Qwen/Qwen3-32B", "tp": 1, "batch": 8}
    assert figures("aiperf.csv", "ttft_ms", "tpot_ms", "output_tokens_per_s", **said) == [(80, 10, 750)]
    assert figures("vllm-bench-serve.json", "concurrency", "input_tokens", "tpot_ms", tp=1) == [(16, 1024, 16.1)]
    assert figures("sglang-bench-serving.jsonl", "input_tokens", "output_tokens", "tp") == [(200, 256, 2)] * 2
