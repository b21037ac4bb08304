"""KernelIndex's export, alone and beside the sources that it copies."""

import copy
import json

import pytest

from tests import given
from tests.catalog import catalog_of, publish
from tests.upstream import FLASHINFER

MEASURERS = ("sol", "kernelbot", "flashinfer", "liger", "mlperf")
DIGESTS = "select run_digest from results union all select run_digest from fact_serving_runs order by 1"
EIGHT = {"run_system_info": {"gpu": "AMD Instinct MI300X", "device_count": 8}}


def arrange(upstream):
    upstream.add(given.submission(1), given.submission(2, 2.0), given.submission(3, 3.0))
    upstream.dataset["a.parquet"] = given.parquet(given.flat(11), given.flat(12, 2e-3))
    upstream.dataset["submissions.parquet"] = given.parquet(
        given.per_shape(21, [given.case(), given.case(m=8)], **EIGHT)
    )
    upstream.hub[FLASHINFER]["a.jsonl"] = given.json_lines(given.definition(), given.solution(), given.trace(1))
    upstream.files["liger/all_benchmark_data.csv"] = given.sheet(given.liger_row()).encode()
    upstream.files["mlperf/summary_results.json"] = json.dumps([given.mlperf_row(1)]).encode()


@pytest.fixture(scope="module")
def original(built):
    return built(arrange, *MEASURERS)


@pytest.fixture
def lines(original):
    return catalog_of(original)


def row(lines, key):
    return next(line["row"] for line in lines if line["row"]["id"] == key)


@pytest.mark.slow
def test_a_run_keeps_its_first_key_when_its_own_source_arrives_and_wins(upstream, kwh, lines, original):
    publish(upstream, lines)
    assert kwh.refresh("kernelindex").column(DIGESTS) == original.column(DIGESTS)
    query = "select run_key, first_seen_at from results where source <> 'liger' order by 1"
    first = kwh.tuples(query)
    arrange(upstream)
    assert kwh.refresh(*MEASURERS).column(DIGESTS) == original.column(DIGESTS)
    assert kwh.tuples(query) == first
    assert kwh.column("select run_key from fact_measurements where origin = 'kernelindex'") == []
    incremental = kwh.contents()
    assert kwh.build(fresh=True).contents() == incremental


def test_a_run_that_its_complete_listing_lacks_is_withdrawn_and_a_board_row_matches_by_name(upstream, kwh, lines):
    publish(upstream, lines)
    upstream.add(given.submission(1))
    upstream.sol_boards[1, "v1.1"] = [given.sol_entry(77, 2.0, user=2)]
    upstream.dataset["a.parquet"] = given.parquet(given.flat(11))
    kwh.refresh("sol", "kernelbot", "kernelindex")
    query = (
        "select submission_id, ineligible_reason from results "
        "where origin = 'kernelindex' and submission_id is not null"
    )
    # Nothing has listed the per-shape board, so its run stands.
    assert kwh.mapping(query) == {"3": "WITHDRAWN", "12": "WITHDRAWN", "21": None}


def test_mismatches_are_rejected_retractions_honoured_and_new_tables_tolerated(upstream, kwh, lines):
    row(lines, "sol:1")["manifest"]["run"]["spec"]["timing"]["latencyNs"]["mean"] = 1
    row(lines, "sol:2")["comparisonKey"] = "sha256:0"
    row(lines, "sol:3")["retractedAt"] = "2026-02-01T00:00:00Z"
    row(lines, "kernelbot:11/H100")["reproducedByKernelindex"] = True
    correction = copy.deepcopy(row(lines, "kernelbot:12/H100")) | {"id": "newer", "supersedesId": "kernelbot:12/H100"}
    publish(
        upstream,
        [*lines, {"table": "benchmark_runs", "row": correction}, {"table": "attestations", "row": {"id": 1}}, [1]],
    )
    assert "table.attestations" in kwh.ingest("kernelindex").problems[0]
    assert sorted(kwh.build().column("select reason || ' ' || split_part(detail, ' ', 1) from rejected_rows")) == [
        "DIGEST_MISMATCH comparisonKey", "DIGEST_MISMATCH runDigest", "MALFORMED_ROW the",
    ]  # fmt: skip
    assert kwh.mapping("select run_key, ineligible_reason from results where submission_id in ('3', '12')") == {
        "sol:3": "WITHDRAWN", "kernelbot:12/H100": None, "kernelbot:12/H100#kernelbot:12/H100": "WITHDRAWN",
    }  # fmt: skip
    assert kwh.one("select evidence from results where submission_id = '11'") == "verified"


def test_a_users_own_liger_file_displaces_nothing_and_copies_tell_no_failure_rate(upstream, kwh, lines, tmp_path):
    publish(upstream, lines)
    (tmp_path / "mine.csv").write_text(given.sheet(given.liger_row(77)))
    kwh.land("liger", tmp_path / "mine.csv").refresh("kernelindex")
    origins = kwh.mapping("select origin, is_private from results where source = 'liger'")
    assert origins == {"kernelindex": False, "liger": True}
    assert kwh.column("select distinct failure_rate from failure_rates") == [None]
    assert kwh.tuples("select division, caveat from board_caveats") == [("MI300x8", "secret_runs")]


def test_an_unchanged_pointer_costs_no_download(upstream, kwh, lines):
    publish(upstream, lines)
    assert [kwh.ingest("kernelindex").state for _ in range(2)] == ["landed", "unchanged"]
    assert len(upstream.paths(".zst")) == 1


@pytest.mark.parametrize(
    ("pointer", "cause"),
    [({"sha256": "0" * 64}, "does not match the SHA-256"), ({"url": "file:///nowhere"}, "neither an http(s) URL")],
)
def test_a_pointer_that_cannot_be_trusted_lands_nothing(upstream, kwh, lines, pointer, cause):
    publish(upstream, lines, **pointer)
    assert cause in kwh.ingest("kernelindex").message
    assert kwh.loads("kernelindex") == []


def test_an_export_that_is_cut_short_is_refused(upstream, kwh, lines, tmp_path):
    publish(upstream, lines)
    (tmp_path / "c.jsonl.zst").write_bytes(upstream.files["kernelindex/catalog-0.jsonl.zst"][:-9])
    assert "not a whole zstd file" in kwh.ingest("kernelindex", tmp_path / "c.jsonl.zst").message
