"""`kwh model`, `kwh plan` and `kwh rank`, on the sample's tables and made-up runs."""

import json
import shutil

import pytest

import warehouse
from tests.kwh import Kwh
from tests.served import bench, disaggregated, run
from tests.sweeps import AIC
from warehouse.sources.aiconfigurator.sample import sample
from warehouse.sources.made_up import CONFIG, MODEL

pytestmark = pytest.mark.filterwarnings("ignore::warehouse.WarehouseWarning")
SERVER = {"model": MODEL, "precision": "bf16", "hardware": "h100", "framework": "vllm", "isl": 1024, "osl": 1024}
LENGTHS = ("--input-tokens", 1024, "--output-tokens", 1024)
CURVE = {4: 16.0, 16: 18.0, 64: 26.0}
"""About twice what the kernels give."""


def served(users, tpot_ms, ttft_ms=100, tp=1, **others):
    return run(users, tpot_ms, ttft_ms, tp=tp, output=1e3 * users / tpot_ms / tp, **SERVER | others)


@pytest.fixture(scope="module")
def home(built):
    def arrange(upstream):
        upstream.github[AIC] = dict(sample())
        upstream.served = [
            *(served(users, ms) for users, ms in CURVE.items()),
            served(16, 30.0, date="2025-06-01"),
            served(32, 40.0, date="2025-06-01"),
            *(served(users, ms, hardware="mi355x", framework="atom") for users, ms in ((8, 10.0), (128, 24.0))),
            served(16, 3.0, framework="trt", spec_method="mtp"),
            disaggregated(64, 4.0, 1, 1, output=9000, **SERVER | {"hardware": "b200", "framework": "dynamo-trt"}),
        ]

    return built(arrange, "aiconfigurator", "inferencex")


def asked(home, gpu="h100", library="vllm", config=MODEL, **options):
    (row,) = warehouse.model(config, gpu, library=library, home=home.path, **options).to_dicts()
    return row


def planned(home, *flags):
    return home.run("plan", MODEL, *LENGTHS, *flags, "-f", "json")


def test_a_measured_point_is_the_newest_run_by_its_label_or_its_mean_and_for_any_config_of_those_sizes(home):
    for options in ({}, {"input_tokens": 922, "output_tokens": 922}, {"config": CONFIG}):
        row = asked(home, batch=16, **options)
        assert (row["basis"], row["tpot_low_ms"], row["tpot_high_ms"], row["ttft_ms"]) == ("measured", 18, 18, 100)
        assert [(each["date"], each["version"]) for each in row["runs"]] == [("2026-03-01", "0.5.9")]
    assert asked(home, batch=16, config=CONFIG | {"num_hidden_layers": 31})["basis"] == "estimated"


def test_a_point_between_runs_is_interpolated_without_an_older_run_among_them(home):
    row = asked(home, batch=40)
    assert (row["basis"], [each["batch"] for each in row["runs"]]) == ("interpolated", [16, 64])
    assert 18 < row["tpot_low_ms"] < row["tpot_ms"] < row["tpot_high_ms"] < 26


@pytest.mark.parametrize("options", [{"batch": 72}, {"tp": 2}, {"input_tokens": 2048}, {"kv_dtype": "fp8"}])
def test_near_a_curve_the_estimate_is_scaled_by_its_miss(home, options):
    row = asked(home, **{"batch": 16} | options)
    assert row["basis"] == "corrected" and row["runs"] and row["tpot_low_ms"] < row["tpot_ms"] < row["tpot_high_ms"]
    assert row["tpot_ms"] > 1.2 * row["kernels_tpot_ms"]


def test_speculation_and_disaggregation_correct_no_plain_server(home):
    for gpu, batch in (("h100", 16), ("b200", 64)):
        row = asked(home, gpu, "trtllm", batch=batch)
        assert (row["basis"], row["runs"]) == ("estimated", [])
        assert row["tpot_ms"] == pytest.approx(row["kernels_tpot_ms"]) and row["ttft_ms"] > row["prefill_ms"]
        request_s = (row["ttft_ms"] + 1023 * row["tpot_ms"]) / 1e3
        assert row["output_tokens_per_s_per_gpu"] == pytest.approx(batch * 1024 / request_s)


def test_a_version_is_answered_by_its_own_runs_alone(home):
    assert [asked(home, batch=4, version=each)["basis"] for each in ("0.5.9", "0.25.0")] == ["measured", "estimated"]


def test_a_gpu_without_tables_answers_where_it_was_measured(home):
    assert (row := asked(home, "mi355x", None, batch=8))["tpot_ms"] == 10 and row["fits"] and not row["kernels"]
    done = home.run("model", MODEL, "--gpu", "mi355x", "--batch", 256)
    assert done.code == 1 and "Its runs are in atom" in done.err


def test_a_plan_gives_each_gpu_and_library_its_best_within_the_targets_as_model_would(home):
    rows = planned(home, "--tokens-per-s", 50, "--ttft", "0.5s").json
    assert len({(row["gpu"], row["library"]) for row in rows}) == len(rows) == 5
    assert all(row["tpot_ms"] <= 20 and row["ttft_ms"] <= 500 and not row["fails"] for row in rows)
    tokens = [row["output_tokens_per_s_per_gpu"] for row in rows]
    assert tokens == sorted(tokens, reverse=True) and {row["usd_per_million_tokens"] for row in rows} == {None}
    for row in (row for row in rows if row["speculation"] == "none" and not row["is_disaggregated"]):
        again = asked(home, row["gpu"], row["library"], **{key: row[key] for key in ("tp", "dtype", "batch")})
        assert (again["basis"], again["tpot_ms"], again["fits"]) == (row["basis"], row["tpot_ms"], True)
    assert {row["dtype"] for row in rows} == {"bf16"}, "the sample has no table of another dtype"


def test_disaggregation_and_speculation_are_marked_and_the_limits_hold(home):
    rows = planned(home, "--tokens-per-s", 240, "--library", "trtllm", "--max-gpus", 2).json
    found = {row["gpu"][7:11]: (row["is_disaggregated"], row["speculation"], row["basis"]) for row in rows}
    assert found["H100"] == (False, "mtp", "measured") and all(row["gpus"] <= 2 for row in rows)
    rows = planned(home, "--tokens-per-s", 240, "--gpu", "b200").json
    assert {row["gpu"] for row in rows} == {"NVIDIA B200"}
    assert not any(row["is_disaggregated"] for row in planned(home, "--tokens-per-s", 240, "--max-gpus", 1).json)


def test_prices_come_from_the_settings_and_the_flags_and_the_cheapest_is_first(home, tmp_path):
    priced = Kwh(tmp_path)
    shutil.copyfile(home.home.database, priced.home.database)
    priced.home.settings_file.write_text("[prices]\nmi355x = 0.36\nh100 = 0.01\n")
    rows = planned(priced, "--tokens-per-s", 40, "--price", "H100=$3.6").json
    assert [row["gpu"].split()[1] for row in rows] == ["Instinct", "H100", "H100", "B200", "B200"]
    assert rows[0]["usd_per_million_tokens"] == pytest.approx(100 / (128e3 / 24))
    assert rows[1]["usd_per_million_tokens"] == pytest.approx(1e3 / rows[1]["output_tokens_per_s_per_gpu"])
    assert rows[-1]["usd_per_million_tokens"] is None and priced.run("status").code != 2


def test_an_estimate_is_not_called_better_than_a_measured_row_within_its_range(home):
    flags = "--gpu", "b200", "--gpu", "mi355x", "--tokens-per-s", 40
    estimate = next(row for row in planned(home, *flags).json if row["library"] == "vllm")
    even = 128e3 / 24 / estimate["output_tokens_per_s_per_gpu"]
    for dearer, ties_with in ((1.1, ["atom on MI355X"]), (3, [])):
        rows = planned(home, *flags, "--price", "b200=1", "--price", f"mi355x={dearer * even}").json
        assert next(row for row in rows if row["library"] == "vllm")["ties_with"] == ties_with


def test_a_plan_says_when_its_requests_are_longer_than_the_config_allows(home):
    config = CONFIG | {"max_position_embeddings": 2000}
    with pytest.warns(warehouse.WarehouseWarning, match="allows only 2,000 tokens"):
        warehouse.plan(config, "h100", input_tokens=1024, output_tokens=1024, home=home.path)


def test_where_nothing_meets_the_targets_the_nearest_say_which_fails(home):
    done = planned(home, "--tokens-per-s", 5000, "--ttft", "10s")
    assert done.code == 0 and all(row["fails"] == ["tokens_per_s"] for row in done.json)
    assert "Nothing meets the targets" in done.err and done.json[0] == min(done.json, key=lambda row: row["tpot_ms"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--ttft", "2"), "with its unit"),
        (("--price", "h100"), "such as h200=3.6"),
        (("--price", "h100=-1"), "above 0"),
        (("--price", "h1000=2"), '"h1000"'),
        (("--tokens-per-s", "nan"), "above 0"),
        (("--gpu", "tpu"), 'No GPU called "tpu"'),
        (("--library", "tgi"), "Its runs are in atom"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(home, flags, cause):
    assert (done := planned(home, *flags)).code and cause in done.err


def test_a_snapshot_gives_the_same_plan_and_its_chart_tells_runs_from_estimates(home, tmp_path):
    assert home.run("export", tmp_path / "out").code == 0
    done = planned(Kwh(tmp_path / "out"), "--tokens-per-s", 50, "--plot", tmp_path / "plan.svg")
    assert done.json == planned(home, "--tokens-per-s", 50).json
    assert all(word in (tmp_path / "plan.svg").read_text() for word in ("measured", "estimated", "MI355X"))


def test_rank_sets_a_server_against_the_expected_time_and_the_best_public_run(home, tmp_path):
    (file := tmp_path / "runs.json").write_text("\n".join(json.dumps(bench(ms)) for ms in (12.0, 18.2, 25.0)))
    rows = home.run("rank", file, "--gpu", "h100", "--tp", 1, "-f", "json").json
    assert [(row["verdict"], row["expected_tpot_ms"]) for row in rows] == [("wins", 18), ("ties", 18), ("loses", 18)]
    assert rows[0]["best_public_tokens_per_s_per_gpu"] == pytest.approx(16e3 / 3)
    assert "(trtllm, 1 GPU, mtp)" in home.run("rank", file, "--gpu", "h100", "--tp", 1).out
