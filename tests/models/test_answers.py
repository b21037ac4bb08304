"""Standings, records, headroom, doubts and noise, in SQL and as commands."""

import hashlib
import random
import re
import statistics
from collections import defaultdict

import duckdb
import pytest

from tests import given
from tests.given import UNSCORED, case, flat, per_shape
from tests.kwh import ROOT
from tests.upstream import FLASHINFER

TECHNIQUES = {
    "import triton\n@triton.jit\ndef k(): ...": ["triton"],
    'import torch\nS = """\n#include <cuda.h>\n__global__ void k() { asm volatile("cp.async.wait_all;"); }"""': [
        "inline_cuda",
        "inline_ptx",
    ],
    "S = r'''\n#include <hip/hip_runtime.h>\n__global__ void k() {}'''": ["hip"],
    'load_inline(cuda_sources=[\n    """__global__ void k() {}""",\n])': ["inline_cuda"],
    "import cutlass.cute as cute\nimport helion\nimport tilelang": ["cutlass", "helion", "tilelang"],
    "import torch\n# import triton\nx = a // 2  # __global__ isn't used\n": ["pytorch"],
    '"""Unlike @triton.jit, this is plain."""\nimport torch\ndef f():\n    """No __global__ here."""\n': ["pytorch"],
    'import torch\nS = """\n// __global__ void old();\n/* cutlass::gemm */"""': ["pytorch"],
    "url = '#'; import triton": ["triton"],
    "print(1)": [],
}


@pytest.fixture(scope="module")
def contest(built):
    def arrange(upstream):
        def on(board, *rows):
            return [row | {"problem_name": board, "leaderboard_id": len(board)} for row in rows]

        same = {"code": "import torch\nx = 1\n"}
        upstream.dataset["a.parquet"] = given.parquet(
            flat(1, 4e-3, user=1),
            flat(2, 2e-3, user=2, **same),
            flat(2, 1e-3, user=2, runner="B200", **same),
            flat(3, user=2, status="failed", **UNSCORED | {"passed": False}),
            flat(4, 1.9e-3, user=2, **same),
            flat(5, 3e-3, user=2),
            flat(6, 1.95e-3, user=3, code="import torch\nx = 2\n"),
            flat(7, 1.95e-3, user=4),
            *on("vectoradd_v2", flat(11, 1e-5), flat(12, 1e-3)),
            *on("sort_v2", flat(13)),
            *on("nvfp4_gemv", flat(15, runner="B200")),
            *on("nvfp4_group_gemm", flat(14, runner="B200")),
            *on("codes", *(flat(100 + n, code=code) for n, code in enumerate(TECHNIQUES))),
        )
        upstream.dataset["submissions.parquet"] = given.parquet(
            per_shape(21, [case(50_000.0), case(90_000.0, m=4096)], run_score=1e-5),
            per_shape(22, [case(50_050.0), case(80_000.0, m=4096)], run_score=2e-5),
        )
        paged = given.definition("paged")
        paged["inputs"]["indices"] = {"shape": ["M"], "dtype": "int32"}
        upstream.hub[FLASHINFER]["a.jsonl"] = given.json_lines(
            given.definition(), paged, given.trace(1, m=1_000_000), given.trace(2, definition="paged")
        )

    return built(arrange, "kernelbot", "flashinfer", with_code=True)


H100 = "board = 'matmul_v2' and division = 'H100'"


def test_standings_have_each_authors_best_and_the_earlier_of_equals(contest):
    assert contest.column(f"select submission_id from standings where {H100} order by rank") == ["4", "6", "7", "1"]


def test_a_plain_client_in_another_zone_gets_past_standings_in_utc(contest):
    with duckdb.connect(contest.home.database, read_only=True) as plain:
        plain.execute("set TimeZone = 'America/Los_Angeles'")

        def leaders(when):
            return plain.execute(f"select submission_id from standings_at({when}) where {H100} and rank = 1").fetchall()

        assert leaders("'2026-05-01'") == leaders("date '2026-05-01'") == []
        assert leaders("'2026-05-01 01:30'") == leaders("timestamptz '2026-05-01 03:30:00+02'") == [("1",)]
        for (view,) in plain.execute(
            "select schema_name || '.' || view_name from duckdb_views() where not internal"
        ).fetchall():
            assert plain.execute(f"from {view} limit 1").description


def test_records_tell_a_first_run_and_a_lucky_rerun_from_an_improvement(contest):
    assert contest.tuples(
        f"select submission_id, kind, round(gain, 3), stood_days * 24 from records where {H100} order by set_at"
    ) == [
        ("1", "first_run", None, 1),
        ("2", "improvement", 0.5, 2),
        ("4", "same_code", 0.05, None),
    ]


def test_a_lead_is_judged_by_reported_deviations_and_not_by_one_repeat(contest):
    assert contest.tuples(f"select verdict, round(gap, 3), round(noise, 3) from leads where {H100}") == [
        ("within_noise", 0.026, 0.05)
    ]
    verdicts = contest.mapping("select latency_ns, verdict from leads where board in ('amd-fp8-mm', 'vectoradd_v2')")
    assert verdicts == {50_000: "within_noise", 80_000: "beyond_noise", 10_000: "beyond_noise"}


def test_floors_exist_only_where_they_are_sound(contest):
    bounds = {
        board: rest
        for board, *rest in contest.tuples(
            "select board, bound_method, bound_ns from headroom where division <> 'B200' or board <> 'matmul_v2'"
        )
    }
    assert bounds["matmul_v2"] == ["compute_floor", pytest.approx(2 * 4096 * 5120 * 4096 / 990e3)]
    assert bounds["vectoradd_v2"] == ["memory_floor", pytest.approx((3 * 2 * 16384**2 - 50 * 2**20) / 3940)]
    assert bounds["gemm_n64"] == [
        "memory_floor",
        pytest.approx((2 * (1_000_064 * 128 + 64_000_000) - 126 * 2**20) / 7700),
    ]
    # Its harness clears the cache, so the inputs count although they would fit.
    gemv_bytes = [batch * (m + 1) * k / 2 for m, k, batch in ((7168, 16384, 1), (4096, 7168, 8), (7168, 2048, 4))]
    assert bounds["nvfp4_gemv"] == ["memory_floor", pytest.approx(statistics.geometric_mean(gemv_bytes) / 7700)]
    assert bounds["paged"] == bounds["sort_v2"] == bounds["nvfp4_group_gemm"] == bounds["codes"] == [None, None]


def test_a_doubtful_leader_is_flagged_with_its_numbers_and_keeps_its_rank(contest):
    flags = contest.mapping("select flag, explanation from flags where submission_id = '11'")
    assert flags == {
        "far_ahead": "10 µs is 100.0 times as fast as the next author's 1 ms.",
        "beats_bound": "10 µs is below the memory floor of 395.5 µs.",
    }
    assert contest.one("select rank from results where submission_id = '11'") == 1


@pytest.mark.parametrize(("code", "expected"), TECHNIQUES.items(), ids=range(len(TECHNIQUES)))
def test_techniques_are_found_in_code_and_not_in_comments(contest, code, expected):
    assert (
        contest.one("select techniques from results where code_sha256 = ?", hashlib.sha256(code.encode()).hexdigest())
        == expected
    )


def test_the_boards_winner_need_not_win_every_shape(contest):
    assert contest.mapping("select latency_ns, is_board_leader from shape_winners") == {50_000: True, 80_000: False}


def test_the_same_code_across_gpus(contest):
    assert contest.mapping("select gpu, slowdown from code_across_gpus") == {
        "NVIDIA B200": 1,
        "NVIDIA H100": pytest.approx(1.9),
    }


def test_an_authors_attempts_include_failures_and_regressions_with_the_terms(contest):
    query = "from author_attempts where author = 'user 2' and division is distinct from 'B200' order by attempt_number"
    attempts = contest.rows(query)
    assert [attempt["outcome"] for attempt in attempts] == ["first", "failed", "same_code", "regressed"]
    assert attempts[2]["change"] == pytest.approx(-0.05)
    assert "Training a model" in attempts[0]["rights"]
    assert contest.one("select failure_rate from failure_rates where board = 'matmul_v2'") is None


def test_ranks_and_records_equal_a_plain_replay_of_random_results(upstream, kwh):
    chance = random.Random(11)
    rows = [
        flat(
            n,
            chance.randrange(5, 400 - n) * 1e-5,
            runner=chance.choice(["H100", "L4"]),
            status=chance.choice(["ok"] * 9 + ["hacked"]),
        )
        | {"submission_time": given.moment(n // 3 * 5)}
        for n in range(1, 300)
    ]
    upstream.dataset["a.parquet"] = given.parquet(*rows)
    cohorts, ranks, records = defaultdict(list), {}, set()
    for row in sorted(rows, key=lambda row: (row["submission_time"], row["score"], str(row["submission_id"]))):
        if row["status"] == "ok":
            if all(row["score"] < other["score"] for other in cohorts[row["runner"]]):
                records.add(row["submission_id"])
            cohorts[row["runner"]].append(row)
    for cohort in cohorts.values():
        scores = sorted({row["score"] for row in cohort})
        ranks |= {row["submission_id"]: [scores.index(row["score"]) + 1, len(cohort)] for row in cohort}
    assert (
        kwh.refresh("kernelbot").mapping(
            "select submission_id::int, [rank, cohort_size] from results where is_eligible"
        )
        == ranks
    )
    assert set(kwh.column("select submission_id::int from records")) == records


RECIPES = dict(
    re.findall(r"^### ([^\n]+).*?```sql\n(.*?)```", (ROOT / "docs" / "cookbook.md").read_text(), re.M | re.S)
)
RECIPES |= {
    f"README {n}": sql for n, sql in enumerate(re.findall(r"```sql\n(.*?)```", (ROOT / "README.md").read_text(), re.S))
}


@pytest.mark.parametrize("sql", RECIPES.values(), ids=RECIPES)
def test_every_documented_query_is_short_and_finds_rows_in_the_demo(demo, sql):
    assert len(sql.splitlines()) <= 6
    assert demo.tuples(sql)


def test_show_takes_any_kind_of_id(contest):
    (run,) = contest.rows("from results where submission_id = '4'")
    for name in (run["run_digest"][7:19], run["implementation_digest"], run["run_key"]):
        assert [row["run_key"] for row in contest.run("show", name, "--format", "json").json] == [run["run_key"]]
    shown = contest.run("show", "kernelbot:4").out
    for fact in (
        "1.9 ms (last_case)",
        "1 of 6",
        run["run_digest"],
        run["comparison_key"],
        "GPU Mode and the KernelBot dataset",
    ):
        assert fact in shown
    assert "failed" in contest.run("show", "kernelbot:3").out
    missing = contest.run("show", "kernelbot:999")
    assert (missing.code, missing.out) == (1, "")


def test_show_prints_manifests_that_hash_and_the_real_code(contest):
    lines = contest.run("show", "kernelbot:4", "--manifest").out.splitlines()
    digests = contest.tuples("select columns('_digest$') from results where submission_id = '4'")[0]
    assert {f"sha256:{hashlib.sha256(line.encode()).hexdigest()}" for line in lines} == set(digests)
    assert contest.run("show", "kernelbot:21", "--source").out == "import triton  # 21\n"


def test_leaderboard_lists_boards_looks_back_and_suggests(contest):
    assert "matmul_v2" in [row["board"] for row in contest.run("leaderboard", "--format", "json").json]
    past = contest.run("leaderboard", "matmul_v2", "--at", "2026-05-01T02:00", "--division", "h100").out
    assert re.findall(r"(\d) +(user \d) +(\d ms)", past) == [("1", "user 2", "2 ms"), ("2", "user 1", "4 ms")]
    misspelt = contest.run("leaderboard", "matmull")
    assert (misspelt.code, "Did you mean matmul_v2" in misspelt.err) == (1, True)
    assert contest.run("leaderboard", "matmul_v2", "--at", "soon").code == 2


def test_find_gives_the_exact_shape_or_says_that_it_is_the_nearest(contest):
    exact = contest.run("find", "gemm", "--gpu", "mi300x", "--dtype", "fp8", "m=4096", "--format", "json").json
    assert [(row["match"], row["latency_ns"]) for row in exact] == [("exact", 80_000), ("exact", 90_000)]
    near = contest.run("find", "gemm", "--gpu", "mi300x", "m=1000", "--limit", "1").out
    assert near.startswith("No result has exactly m=1000.") and "m=1024" in near and "50 µs" in near
    assert {row["source"] for row in contest.run("find", "gemm", "--licence", "apache", "--format", "json").json} == {
        "flashinfer"
    }


def test_compare_gives_a_ratio_only_inside_a_cohort(contest):
    answer = contest.run("compare", "kernelbot:4", "kernelbot:6", "--diff").out
    assert "kernelbot:4 is 1.026× as fast as kernelbot:6: within the noise." in answer
    assert "-x = 1\n+x = 2\n" in answer
    apart = contest.run("compare", "kernelbot:2/H100", "kernelbot:2/B200", "--format", "json").json
    assert (apart["verdict"], list(apart["differences"])) == ("not comparable", ["environment"])
    assert "NVIDIA H100 against NVIDIA B200" in apart["differences"]["environment"]


def test_changes_go_by_landing_or_by_upstream_time(contest):
    assert f": {contest.one('select count(*) from results')} new runs," in contest.run("changes", "--since", "1h").out
    hour = ("--since", "2026-05-01T04:00", "--until", "2026-05-01T05:00", "--format", "json")
    assert contest.run("changes", *hour).json == []
    found = contest.run("changes", *hour, "--upstream-time").json
    assert [(row["change"], row["submission_id"]) for row in found] == [("record", "4"), ("new_run", "4")]
