"""Real measurements and KernelIndex's own digests. They are not ours to ship, so these tests need ../shared."""

import importlib.util
import json
import re
import shutil
import sys
from collections import defaultdict

import pyarrow.parquet as pq
import pytest

from tests.kwh import SHARED, Kwh
from tests.models.test_rank import eval_log
from warehouse.ingest.raw.loads import read_loads
from warehouse.ingest.readers.compressed import json_lines
from warehouse.projects.adding import add_results
from warehouse.sources.local.case import Options

DATA = SHARED / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the reference data in ../shared is absent")
SOL_SUBMISSIONS = {"000": "1451", "001": "3152", "002": "17583", "003": "8787"}


def replay(**options):
    spec = importlib.util.spec_from_file_location("replay", SHARED / "tools" / "replay.py")
    module = sys.modules["replay"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Replay(**options)


def land(home, server, *sources, build=True):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KWH_RETRIES", "5")
        patch.setenv("HF_ENDPOINT", server.url)
        for name, path in {
            "SOL": "sol",
            "GPUMODE": "gpumode",
            "INFERENCEX": "inferencex",
            "LIGER": "files/liger",
            "MLPERF": "files/mlperf",
        }.items():
            patch.setenv(f"KWH_{name}_URL", f"{server.url}/{path}")
        for name in ("AICONFIGURATOR", "AITER", "CUDNN", "KERNELBENCH", "XLA"):
            patch.setenv(f"KWH_{name}_URL", server.url)
        patch.setenv("KWH_KERNELINDEX_URL", str(DATA / "kernelindex"))
        for source in sources:
            home.land(source, with_code=True)
    return home.build() if build else home


def landed_at(home):
    return home.one("select min(loaded_at) from load_report")


def seed(number):
    return next((SHARED / "seeds").glob(f"{number}_*")).read_text()


@pytest.fixture(scope="module")
def export():
    tables = defaultdict(list)
    for record in json_lines("", next((DATA / "kernelindex").iterdir()).read_bytes()):
        line = json.loads(record.text)
        tables[line["table"]].append(line["row"])
    return tables


@pytest.fixture(scope="module")
def direct(once):
    """Every leaderboard but KernelIndex."""
    return landed(once, "direct", "sol", "kernelbot", "gpumode", "flashinfer", "liger", "mlperf")


@pytest.fixture(scope="module")
def index(once):
    return landed(once, "index", "kernelindex")


def landed(once, name, *sources):
    def make(folder):
        with replay() as server:
            land(Kwh(folder / "home"), server, *sources)

    return Kwh(once(name, make) / "home")


def exported_runs(export, source):
    return [
        run for run in export["benchmark_runs"] if run["manifest"]["run"]["spec"]["sourceNative"]["source"] == source
    ]


def test_every_result_is_kept(direct):
    assert direct.mapping("select origin, count(*) from results group by all") == {
        "sol": 790, "kernelbot": 5863, "gpumode": 1, "flashinfer": 448, "liger": 2448,
    }  # fmt: skip
    assert direct.one("select count(*) from results where run_key like 'sol:board/%'") == 79
    assert direct.one("select count(*) from fact_attempts where origin = 'kernelbot'") == 5260
    site_only = direct.tuples("select board, division, submission_id from results where origin = 'gpumode'")
    assert site_only == [("prefixsum", "T4", "1406")]


def test_the_contests_speak_the_vocabulary(direct):
    assert direct.one("select count(*) from norm_timings where kind = 'rms_norm' and is_gpu(gpu, 'h100')") >= 99
    assert direct.run("find", "rmsnorm", "--gpu", "h100").code == 0
    assert direct.one("select count(*) from gemm_timings where m is null or dtype is null") == 0


def test_the_successors_tables_are_the_same_timings_in_the_dataset(kwh, tmp_path):
    state = "select timing_key, withdrawn_at, rank from timings order by 1"
    old_bytes = kwh.land("aiconfigurator", DATA / "aiconfigurator", mirror=True).build().tuples(state)
    with replay() as server:
        assert land(Kwh(tmp_path / "moved"), server, "aiconfigurator").tuples(state) == old_bytes


def test_the_libraries_give_their_counts_and_values(once):
    home = landed(once, "libraries", "aiconfigurator", "aiter", "cudnn")
    tables = "from load_report where source <> 'aiconfigurator' or ends_with(input, '_perf.parquet')"
    assert home.tuples(f"select source, sum(rows_read), sum(rows_kept) {tables} group by all order by all") == [
        ("aiconfigurator", 389_860, 378_334), ("aiter", 27_102, 26_927), ("cudnn", 619, 603),
    ]  # fmt: skip
    assert home.one("select count(*) from timings where source = 'cudnn'") == 773
    assert home.one("select count(*) from timings where status = 'incorrect'") == 31
    for where, values in {
        "is_gpu(gpu, 'a100') and dtype = 'bf16' and m = 4096 and n = 4096 and k = 4096": [514_082, 539_480, 555_486],
        "gpu = 'NVIDIA H200' and scaling = 'block' and m = 4096 and n = 4096 and k = 4096": [115_890, 146_401],
        "is_gpu(gpu, 'a100') and library = 'vllm' and (batch, heads, kv_heads, q_len, kv_len) = (32, 32, 8, 1, 4096)":
            [418_949],
        "is_gpu(gpu, 'a100') and (library, kind, gpus, bytes, dtype) = ('nccl', 'all_reduce', 8, 2097152, 'fp16')":
            [53_700],
        "is_gpu(gpu, 'mi300x') and scaling = 'block' and (m, n, k) = (1024, 7168, 2048)": [48_826],
        "dtype = 'mxfp4' and (m, n, k) = (64, 7168, 2048)": [6_811],
        "contains(input, 'glm5_fp4') and position = 1": [40_020],
        "contains(input, 'llama3.1/gb200') and (dtype, mask, q_len, pass) = ('bf16', 'causal', 8192, 'forward')":
            [1_397_000],
        "source = 'cudnn' and gpu = 'NVIDIA H200' and (q_len, kv_len) = (1, 62208) and implementation like 'cudnn %'":
            [76_416],
    }.items():  # fmt: skip
        assert home.column(f"select round(latency_ns) from timings where {where} order by 1") == values, where
    first = home.run("find", "gemm", "--gpu", "a100", "--dtype", "bf16", "m=4096", "n=4096", "k=4096").out
    assert re.search(r"─\n514.1 µs +267 TFLOP/s +86% +trtllm", first)


@pytest.mark.parametrize(
    ("name", "board", "latency_ns", "score"),
    [
        ("sol-execbench/038-trial-1.jsonl", "038_flux_multi_head_rmsnorm_qk", 23_912.2, 0.596352),
        ("popcorn/mxfp4_mm.txt", "amd-mxfp4-mm", 15_018.4, None),
        ("popcorn/moe_mxfp4.txt", "amd-moe-mxfp4", 185_121.5, None),
        ("popcorn/mixed_mla.txt", "amd-mixed-mla", 194_721.4, None),
    ],
)
def test_real_local_runs_find_their_boards(direct, name, board, latency_ns, score):
    row = direct.run("rank", DATA / "own" / name, "--format", "json").json[0]
    assert (row["board"], round(row["latency_ns"], 1), row["sol_score"]) == (
        board,
        latency_ns,
        pytest.approx(score, abs=1e-6),
    )
    assert score is None or (row["division"], row["rank"]) == ("B200 v1.1", 3)


def test_reruns_raise_nothing_and_a_long_series_has_its_known_changes(kwh):
    own = DATA / "own"
    slowed = json.loads((own / "nvbench/test_cmp.json").read_bytes())
    for summary in slowed["benchmarks"][2]["states"][4]["summaries"]:
        if summary["tag"] == "nv/cold/time/gpu/mean":
            summary["data"][0]["value"] = str(float(summary["data"][0]["value"]) * 1.15)
    kwh.path.mkdir()
    (kwh.path / "slowed.json").write_text(json.dumps(slowed))
    series = [
        {
            "operation": "load",
            "value": run["metrics"][0]["value"],
            "unit": "tx/s",
            "commit": run["attributes"]["git_commit"],
        }
        for run in sorted(json.loads((own / "series/tigerbeetle.json").read_bytes()), key=lambda run: run["timestamp"])
    ]
    for project, commit, results in [
        ("nv", "a", own / "nvbench/test_ref.json"), ("nv", "b", own / "nvbench/test_cmp.json"),
        ("nv", "c", kwh.path / "slowed.json"), ("sol", "a", own / "sol-execbench/053-trial-1.jsonl"),
        ("sol", "b", own / "sol-execbench/053-trial-2.jsonl"), ("long", None, series),
    ]:  # fmt: skip
        add_results(kwh.home, [results], Options(project, commit=commit, gpu=None if commit else "none"))
    kwh.build()
    for project in ("nv", "sol"):
        assert kwh.run("regressions", "--project", project, "--head", "b", "--format", "json").json == []
    (only,) = kwh.run("regressions", "--project", "nv", "--format", "json").json
    assert (only["verdict"], only["operation"]) == ("slower", "copy_sweep_grid_shape")
    points = kwh.run("history", "--project", "long", "--format", "json").json
    changes = {number: point["verdict"] for number, point in enumerate(points) if point["is_change"]}
    assert (changes[15], changes[71]) == ("slower", "faster") and 10 not in changes and len(changes) <= 8


def test_sol_digests_equal_the_exports(direct, export):
    expected = {(run["runDigest"], run["comparisonKey"]) for run in exported_runs(export, "sol-execbench")}
    assert len(expected) == 705
    assert expected <= set(direct.tuples("select run_digest, comparison_key from results"))


@pytest.mark.parametrize("number", SOL_SUBMISSIONS)
def test_sol_seeds_have_their_digests(direct, number):
    page = seed(number)
    (run,) = direct.rows("from results where run_key = ?", f"sol:{SOL_SUBMISSIONS[number]}")
    assert run["run_digest"].startswith(re.search(r"^(sha256:\w+)…", page, re.MULTILINE)[1])
    assert run["comparison_key"].startswith(re.search(r"comparison key(sha256:\w+)", page)[1])
    for part in ("protocol", "workload", "environment", "implementation"):
        assert f'"{part}Digest": "{run[f"{part}_digest"]}"' in page


def test_kernelbot_digests_equal_the_exports(direct):
    names = [
        "board",
        "submission_id",
        "case_index",
        "value",
        "unit",
        "workload_digest",
        "environment_digest",
        "protocol_digest",
        "comparison_key",
    ]
    rows = pq.read_table(DATA / "expected" / "kernelbot_digests.parquet", columns=names).to_pylist()
    expected = {tuple((row | {"submission_id": str(row["submission_id"])}).values()) for row in rows}
    assert len(expected) == 5215
    assert expected <= set(
        direct.tuples(
            f"select {', '.join(names)} from results join (select run_key, case_index from fact_runs) using (run_key)"
        )
    )


def test_submission_3700_is_as_kernelindex_shows_it(direct, export):
    runs = direct.rows("from results where source = 'kernelbot' and submission_id = '3700'")
    assert {run["implementation_digest"] for run in runs} == {re.search(r"revision digest(sha256:\w+)", seed("004"))[1]}
    exported = exported_runs(export, "gpumode-kernelbot")
    theirs = {
        r["runDigest"]
        for r in exported
        if r["manifest"]["run"]["spec"]["sourceNative"]["externalId"] == "submission/3700"
    }
    assert len(theirs) == 18
    assert {run["run_digest"] for run in runs} == theirs
    places = {run["workload"]: f"#{run['rank']} of {run['cohort_size']}" for run in runs}
    shown = re.findall(r"\[(\d+), (\d+)\] · n=(\d+) · seed=(\d+)\n.*\n.*\n(#.*)", seed("004"))
    assert len(shown) == 8
    for m, k, n, case_seed, place in shown:
        assert places[f"k={k} m={m} n={n} seed={case_seed}"] == place


def test_flashinfer_digests_equal_the_importers(direct):
    names = ["operation_digest", "workload_digest", "protocol_digest", "environment_digest"]
    lines = [json.loads(line) for line in (DATA / "expected" / "flashinfer_digests.jsonl").read_text().splitlines()]
    ours = set(direct.tuples(f"select board, implementation, iso_time(observed_at), {', '.join(names)} from results"))
    assert len(lines) == 437
    for line in lines:
        assert (
            line["definition"],
            line["solution"],
            line["timestamp"][:23] + "Z",
            *(line[name] for name in names),
        ) in ours


def test_the_older_flashinfer_format_loads(kwh):
    assert kwh.land("flashinfer", DATA / "flashinfer-2025").build().one("select count(*) from results") == 301


def test_serving_digests_equal_the_exports(direct, index, export):
    expected = {(run["runDigest"], run["cohortKey"]) for run in export["serving_runs"]}
    assert len(expected) == 722
    for home in (direct, index):
        assert set(home.tuples("select run_digest, cohort_key from fact_serving_runs")) == expected


def test_liger_implementations_are_not_merged_and_every_b200_is_sm_100(direct, index):
    shared = (
        "from results where source = 'liger' group by implementation_digest having count(distinct (author, board)) > 1"
    )
    assert direct.column(f"select implementation_digest {shared}") == []
    for home in (direct, index):
        assert home.column("select distinct gpu_architecture from results where gpu like '%B200%'") == ["sm_100"]


def test_every_row_is_accounted_for(direct):
    report = "select source, [sum(rows_read), sum(rows_kept), sum(rows_rejected)] from load_report group by all"
    counts = direct.mapping(report)
    assert counts["mlperf"] == [1448 + 520, 722, direct.one("select count(*) from rejected_rows where detail <> ''")]
    assert counts["kernelbot"] == [5260 + 30, 5260 + 30, 0]
    assert counts["liger"] == [2448, 2448, 0]


def test_kernelindex_alone_gives_the_export(index, export):
    expected = sorted((run["runDigest"], run["comparisonKey"]) for run in export["benchmark_runs"])
    assert index.tuples("select run_digest, comparison_key from results order by all") == expected
    assert len(expected) == 7857
    assert index.one("select count(*) from fact_measurements") == len(export["measurements"])
    assert index.one("select count(*) from flags where flag = 'operation_mismatch'") == 43


def test_records_replay_the_exports_events(index, export):
    digests = {run["id"]: run["runDigest"] for run in export["benchmark_runs"]}
    expected = [
        (e["comparisonKey"], digests[e["runId"]], digests.get(e["previousRunId"])) for e in export["record_events"]
    ]
    ours = index.tuples(
        "select records.comparison_key, records.run_digest, previous.run_digest "
        "from records left join fact_runs as previous on previous.run_key = previous_run_key"
    )
    assert len(ours) == 2948
    assert set(ours) == set(expected)


@pytest.mark.parametrize("is_index_first", [True, False])
def test_kernelindex_adds_no_run_that_a_source_has(direct, index, tmp_path, is_index_first):
    first, second = (index, direct) if is_index_first else (direct, index)
    both = Kwh(shutil.copytree(first.path, tmp_path / "home"))
    # One of the two orders is that of the fixtures, whose loads need not be landed again.
    if landed_at(second) > landed_at(first):
        for part in ("raw", "cache"):
            shutil.copytree(second.path / part, both.path / part, dirs_exist_ok=True)
        both.build()
    else:
        with replay() as server:
            land(both, server, *(["sol", "kernelbot", "gpumode", "mlperf"] if is_index_first else ["kernelindex"]))
    for query in (
        "select run_digest from results where source in ('sol', 'kernelbot')",
        "select run_digest from fact_serving_runs",
    ):
        assert sorted(both.column(query)) == sorted(direct.column(query))
    assert set(first.column("select run_key from results")) <= set(both.column("select run_key from results"))


@pytest.mark.parametrize("kernel", [4, 62, 106])
def test_standings_equal_the_captured_boards(direct, kernel):
    board = json.loads((DATA / f"sol/leaderboard/kernel/{kernel}/B200/v1.1.json").read_text())["data"]
    expected = [
        (row["rank"], row["username"], str(row["submission_id"]), row["sol_score"], round(row["latency_ms"] * 1e6))
        for row in board["rankings"]
        if row["rank"]
    ]
    ours = (
        "select rank, author, submission_id, sol_score, latency_ns from standings "
        "where board = ? and division = 'B200 v1.1' order by rank"
    )
    assert direct.tuples(ours, board["kernel_name"]) == expected


def test_past_standings_and_doubts(direct):
    (leader,) = direct.tuples(
        "select author, latency_ns from standings_at('2025-11-20') where board = 'nvfp4_gemv' and rank = 1"
    )
    assert leader == ("user_0047", pytest.approx(21_690, abs=5))
    flagged = set(direct.tuples("select source, submission_id, flag from flags"))
    assert {
        ("sol", "49918", "beats_bound"),
        ("kernelbot", "781699", "far_ahead"),
        ("kernelbot", "555616", "far_ahead"),
    } <= flagged
    assert direct.column("select distinct difference from standings_vs_published") == [None]


def test_show_tells_what_the_seeds_tell(direct):
    for number, submission in SOL_SUBMISSIONS.items():
        page, shown = seed(number), direct.run("show", f"sol:{submission}").out
        value, score, speedup, cases = re.search(
            r"([\d.]+)µsmean.*?SOL ([\d.]+) · ([\d.]+)× reference · (\S+) cases", page, re.DOTALL
        ).groups()
        assert float(re.search(r"([\d.]+) µs", shown)[1]) == pytest.approx(float(value), abs=0.051)
        worker = re.search(r'"worker": "(.*)"', page)[1]
        for fact in (score, f"{speedup}×", cases, worker, *re.findall(r'Digest": "(sha256:\w+)"', page)):
            assert fact in shown
    shown = direct.run("show", "kernelbot:3700").out
    assert re.search(r"745\.5 µs +93 of 98", shown)
    assert re.search(r"revision digest(sha256:\w+)", seed("004"))[1] in shown
    assert direct.run("show", "kernelbot:3700", "--source").out.startswith("#!POPCORN leaderboard amd-fp8-mm\n")


def test_a_flaky_upstream_gives_the_same_raw(tmp_path):
    # Every seventh request pauses for a second, so only two of SOL's kernels take part.
    data = tmp_path / "data"
    for name in ("sol", "kernelbot", "gpumode"):
        shutil.copytree(DATA / name, data / name, copy_function=shutil.copyfile)
    (data / "sol" / "kernels.json").write_text(json.dumps({"data": {"kernels": [{"id": 4}, {"id": 62}]}}))
    contents = []
    for flaky in (0, 7):
        with replay(data=data, flaky=flaky) as server:
            home = land(Kwh(tmp_path / str(flaky)), server, "sol", "kernelbot", "gpumode", build=False)
        loads = [load for name in ("sol", "kernelbot", "gpumode") for load in read_loads(home.home, name)]
        contents.append([(entry.name, entry.fingerprint, entry.rows) for load in loads for entry in load.inputs])
    assert {429, 503} <= {status for _, _, status, _ in server.log}
    assert contents[0] == contents[1] != []


def test_todays_output_of_every_board_is_ranked_by_its_rule(direct, tmp_path):
    tasks = {
        task["board"]: task for task in json.loads((DATA / "reference" / "kernelbot_task_history.json").read_text())
    }
    for board in direct.column("select distinct board from standings where source = 'kernelbot' order by 1"):
        cases = tasks[board]["benchmarks"][-1 if tasks[board]["ranking_by"] == "last" else 0 :]
        log = eval_log(tmp_path / "eval.log", [{"axes": case} for case in cases], [1e3] * len(cases))
        found = direct.run("rank", log, "--board", board, "--format", "json").json
        assert (found[0]["rank"], round(found[0]["latency_ns"])) == (1, 1000), board
