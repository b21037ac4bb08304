"""FlashInfer-Bench traces, from the Hub and from a user's folder."""

import codecs
import json

import pytest

from tests.given import definition, json_lines, solution, trace
from tests.upstream import FLASHINFER
from warehouse import pipeline


@pytest.fixture(scope="module")
def traces(built):
    def arrange(upstream):
        files = [
            {"path": "main.py", "content": "import torch\n"},
            {"path": "k.cu", "content": "__global__ void k() {}\n"},
        ]
        older = trace(9, definition="older", environment={"device": "NVIDIA_B200"}, log_file="x.log")
        del older["workload"]["uuid"]
        upstream.hub[FLASHINFER].update({
            "definitions/gemm/a.json": json.dumps(definition(reference="def run(): ...")).encode(),
            "b.json": json.dumps(definition("older", op_type=None, type="Old_GEMM")).encode(),
            "solutions/deep/er/fast.json": json.dumps(solution()).encode(),
            "solutions/older.json": json.dumps(solution(definition="older", author="other", sources=files)).encode(),
            "traces/pretty.json": json.dumps(older, indent=2).encode(),
            "traces/a.jsonl": json_lines(
                trace(1, log="built", correctness={"max_absolute_error": "Infinity", "max_relative_error": 0.5}),
                trace(2),
                trace(3, status="COMPILE_ERROR", performance=None, log="Solution skipped after 3 failures"),
                trace(4, solution="lost",
                      performance={"latency_ms": 0.25, "reference_latency_ms": 0, "speedup_factor": 0}),
                trace(5, definition="nowhere"),
                trace(6, environment={"hardware": "AMD Instinct MI300X"}),
                {**trace(7), "solution": None, "evaluation": None},
            ) + b'{"definition": "cut sho\n' + json_lines(trace(8)),
            "workloads/2025.jsonl": json_lines({**trace(7), "solution": "", "evaluation": {}}),
            "../escape.json": b"{}",
            "blob/tensor.json": b"{}",
            "package.json": b'{"private": true}',
        })  # fmt: skip
        arrange.upstream = upstream

    home = built(arrange, "flashinfer")
    home.requested = arrange.upstream.paths()
    return home


def at(traces, hour):
    (run,) = traces.rows("from results where hour(observed_at) = ?", hour)
    return run


def test_reruns_are_separate_runs_and_a_workload_is_none(traces):
    assert traces.column("select hour(observed_at) from results order by 1") == [1, 2, 3, 4, 6, 8, 9]
    assert at(traces, 1)["implementation_digest"] == at(traces, 2)["implementation_digest"]


def test_tensors_and_names_outside_the_dataset_are_never_fetched(traces):
    assert [path for path in traces.requested if "blob" in path or "escape" in path] == []


def test_a_failed_trace_is_kept_and_says_whether_it_ever_ran(traces):
    run = at(traces, 3)
    assert (run["status"], run["is_skipped"], run["ineligible_reason"]) == (
        "compile_error",
        True,
        "STATUS_COMPILE_ERROR",
    )


def test_a_trace_without_its_solution_is_a_run_and_zero_means_not_measured(traces):
    run = at(traces, 4)
    assert (run["implementation"], run["code_sha256"], run["speedup"], run["rank"]) == ("lost", None, None, 1)


def test_an_unbounded_error_is_null_and_a_log_with_code_is_reproducible(traces):
    errors = "select max_absolute_error, max_relative_error from fact_runs where run_key = ?"
    assert traces.tuples(errors, at(traces, 1)["run_key"]) == [(None, 0.5)]
    assert [at(traces, hour)["evidence"] for hour in (1, 2)] == ["reproducible", "reported"]


def test_the_older_format_loads_and_a_name_is_looked_up_within_its_definition(traces):
    older, newer = at(traces, 9), at(traces, 1)
    assert (older["family"], older["author"], older["techniques"]) == ("old-gemm", "other", ["inline_cuda"])
    assert (newer["author"], newer["language"], newer["techniques"]) == ("some-model", "triton", ["triton"])


def test_the_columns_tell_the_true_gpu_whatever_the_manifest_says(traces):
    query = (
        "select manifest ->> '$.spec.hardware.architecture', gpu_architecture, vendor from dim_environments "
        "where environment_digest = ?"
    )
    described = [traces.tuples(query, at(traces, hour)["environment_digest"])[0] for hour in (1, 9, 6)]
    assert described == [("unknown", "sm_100", "nvidia"), ("sm_100", "sm_100", "nvidia"), ("unknown", "gfx942", "amd")]


def test_rejected_rows_have_their_place_and_reason(traces):
    assert traces.mapping("select locator, reason from rejected_rows") == {
        "traces/a.jsonl, line 5": "UNKNOWN_DEFINITION",
        "traces/a.jsonl, line 8": "MALFORMED_ROW",
        "package.json, line 1": "OUT_OF_SCOPE",
    }


def test_a_size_that_is_not_a_whole_number_is_rejected_and_starts_no_cohort(kwh, tmp_path):
    odd = definition("odd", axes={"N": {"type": "const", "value": "64"}})
    traces = [trace(number, m=size) for number, size in enumerate([16, 16.0, "16", 1.5], 1)]
    (tmp_path / "all.jsonl").write_bytes(json_lines(definition(), odd, *traces))
    assert kwh.land("flashinfer", tmp_path / "all.jsonl").build().column("select cohort_size from results") == [2, 2]
    assert kwh.column("select detail from rejected_rows order by locator") == [
        'axes must hold whole numbers, not "64"',
        'workload.axes must hold whole numbers, not "16"',
        "workload.axes must hold whole numbers, not 1.5",
    ]


def test_a_byte_order_mark_crlf_blank_lines_and_bare_nan_change_nothing(kwh, tmp_path):
    unbounded = {"max_absolute_error": "NaN"}
    clean = json_lines(definition(), solution(), trace(1, correctness=unbounded), trace(2))
    saved = codecs.BOM_UTF8 + b"\r\n" + clean.replace(b"\n", b"\r\n\r\n").replace(b'"NaN"', b"NaN")
    for name, content in {"clean": clean, "saved": saved, "wide": clean.decode().encode("utf-16")}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "all.jsonl").write_bytes(content)
    before = (
        kwh.land("flashinfer", tmp_path / "clean").build().tuples("select run_key, run_digest from results order by 1")
    )
    kwh.land("flashinfer", tmp_path / "saved").land("flashinfer", tmp_path / "wide").build()
    assert kwh.tuples("select run_key, run_digest from results order by 1") == before
    assert kwh.column("select rows_kept from load_report") == [4, 4, 4]


def folder(path, **files):
    path.mkdir(exist_ok=True)
    for name, rows in files.items():
        (path / f"{name}.jsonl").write_bytes(json_lines(*rows))
    return path


def test_a_name_on_which_files_disagree_is_mentioned_and_its_runs_go_to_neither(kwh, tmp_path):
    listed = solution("same", spec={"languages": ["triton"]})
    traces = [trace(1), trace(2, solution="same"), trace(3, definition="twice")]
    mine = folder(
        tmp_path / "mine",
        a=[definition(), definition("twice"), solution(), listed, *traces],
        b=[definition(description="Reworded."), definition("twice", axes={}), solution(content="other"), listed],
    )
    (warning,) = pipeline.build(kwh.land("flashinfer", mine).home).problems
    assert "'definition twice', 'a.jsonl, b.jsonl'" in warning and "solution fast of gemm_n64" in warning
    query = "select language, code_sha256 is not null, is_curated from results order by observed_at"
    assert kwh.tuples(query) == [("unknown", False, True), ("triton", True, True), ("unknown", False, False)]
    folder(mine, b=[definition()])
    mended = kwh.land("flashinfer", mine, accept_shrink=True).build().tuples(query)
    assert mended == [("triton", True, True), ("triton", True, True), ("unknown", False, True)]


def test_a_public_trace_takes_nothing_private_and_a_private_one_prefers_its_own(upstream, kwh, tmp_path):
    public = [trace(1), trace(2, solution="lost"), trace(3, definition="only_mine")]
    upstream.hub[FLASHINFER]["a.jsonl"] = json_lines(definition(), solution(), solution("theirs"), *public)
    mine = [
        definition(op_type="mine"), definition("only_mine", op_type="mine"), definition("alias", description="Mine."),
        solution(content="mine", author="me"), solution("lost", "mine", author="me"),
        trace(4), trace(5, solution="theirs"),
    ]  # fmt: skip
    kwh.land("flashinfer").land("flashinfer", folder(tmp_path / "mine", a=mine))
    kwh.land("flashinfer", folder(tmp_path / "other", a=[solution(content="yours", author="you"), trace(6)])).build()
    query = (
        "select is_private, family, author, licence from results "
        "join dim_implementations using (implementation_digest) order by observed_at"
    )
    assert kwh.tuples(query) == [
        (False, "gemm", "some-model", "Apache-2.0"),
        (False, "gemm", "solution lost", "Apache-2.0"),
        (True, "mine", "solution fast", None),
        (True, "mine", "me", None),
        (True, "mine", "some-model", None),
        (True, "mine", "you", None),
    ]
    assert kwh.tuples("select operation, description from dim_operations where family = 'gemm'") == [("gemm_n64", None)]


def test_a_folder_with_nothing_of_flashinfers_is_refused(kwh, tmp_path):
    mine = folder(tmp_path / "mine", settings=[{"theme": "dark"}])
    assert "Is it the right file?" in kwh.ingest("flashinfer", mine).message
    assert kwh.loads("flashinfer") == []
    kwh.land("flashinfer", folder(mine, a=[definition()]))
    kwh.land("flashinfer", folder(mine, more=[{"theme": "light"}]))
