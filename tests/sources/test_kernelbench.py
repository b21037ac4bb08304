import json

from tests.sweeps import Staged


def baselines(host, ending, **problems):
    return {f"results/timing/{host}/baseline_time_torch{ending}.json": json.dumps({"level1": problems}).encode()}


def times(ms):
    return {"mean": ms, "std": 0.5, "min": ms, "max": ms, "num_trials": 100, "hardware": "NVIDIA H100 PCIe"}


def test_a_problem_is_known_by_its_level_name_and_host(tmp_path):
    files = (
        baselines("one", "", **{"1_Matmul.py": times(2.66), "2_Failed.py": None, "3_Odd.py": times("fast")})
        | baselines("one", "_compile_inductor_reduce-overhead", **{"1_Matmul.py": times(2.5)})
        | baselines("two", "", **{"1_Matmul.py": times(9)})
    )
    staged = Staged(tmp_path, "kernelbench", files)
    assert sorted(staged.of("json", "operation", "host", "implementation", "value")) == [
        ("level1/1_Matmul", "one", "eager", 2.66e6),
        ("level1/1_Matmul", "one", "torch.compile inductor reduce-overhead", 2.5e6),
        ("level1/1_Matmul", "two", "eager", 9e6),
    ]
    assert staged.rejected("one/") == ["OUT_OF_SCOPE", "MISSING_FIELD"]


def test_a_file_of_another_layout_is_named(kwh, tmp_path):
    (file := tmp_path / "baseline_time_torch.json").write_text('{"level1": [1]}')
    assert "baseline_time_torch.json: it is not one JSON object of levels" in kwh.ingest("kernelbench", file).message
