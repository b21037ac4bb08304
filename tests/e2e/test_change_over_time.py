"""What an upstream's changes do to raw and to the tables."""

import shutil
from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
import pytest

from tests.given import flat, json_lines, liger_row, parquet, per_shape, sheet, site_board, site_entry, submission
from tests.upstream import FLASHINFER, Reply
from warehouse import pipeline
from warehouse.status import statuses

STATES = "select submission_id, coalesce(ineligible_reason, rank::varchar) from results"


def test_an_unchanged_upstream_costs_no_download_no_copy_and_no_build(upstream, kwh):
    upstream.add(submission(1))
    upstream.dataset["a.parquet"] = parquet(flat(1))
    upstream.hub[FLASHINFER]["notes.json"] = json_lines({})
    upstream.files["liger/all_benchmark_data.csv"] = sheet(liger_row()).encode()
    sources = ["sol", "kernelbot", "flashinfer", "liger"]
    kwh.refresh(*sources)
    files = {path: path.stat().st_mtime_ns for path in [kwh.home.database, *kwh.home.raw.rglob("*")]}
    upstream.requests.clear()
    assert [outcome.state for outcome in pipeline.refreshing(kwh.home, sources)] == ["unchanged"] * 5
    assert {path: path.stat().st_mtime_ns for path in [kwh.home.database, *kwh.home.raw.rglob("*")]} == files
    assert [r.path for r in upstream.requests if r.sent and r.path.startswith(("/cdn", "/files"))] == []


def test_only_the_replies_and_files_that_changed_are_stored(upstream, kwh):
    upstream.add(*map(submission, range(1, 8)))
    upstream.dataset.update({"a.parquet": parquet(flat(1)), "b.parquet": parquet(flat(2))})
    kwh.land("sol").land("kernelbot")
    upstream.submissions[1][-1]["is_disqualified"] = True
    original, upstream.dataset["b.parquet"] = upstream.dataset["b.parquet"], parquet(flat(2), flat(3))
    kwh.land("sol").land("kernelbot")
    pages = pq.read_table(kwh.loads("sol")[1] / "documents.parquet").to_pylist()
    assert [(page["input"], page["body"] is not None) for page in pages] == [
        ("submissions/1", n == 2) for n in range(3)
    ]
    upstream.dataset["b.parquet"] = original
    kwh.land("kernelbot")
    assert [len(list(load.glob("table-*"))) for load in kwh.loads("kernelbot")] == [2, 1, 0]
    assert kwh.build().mapping(f"{STATES} where source = 'kernelbot'") == {"1": "1", "2": "1", "3": "WITHDRAWN"}


def test_results_that_are_disqualified_or_vanish_stay_with_their_digests_and_may_come_back(upstream, kwh):
    everyone = [submission(3, 3.0), submission(2, 2.0), submission(1, 1.0)]
    upstream.submissions[1] = everyone
    digests = kwh.refresh("sol").mapping("select run_key, run_digest from results")
    between = datetime.now(UTC)

    upstream.submissions[1] = [everyone[0], everyone[2] | {"is_disqualified": True}]
    assert kwh.refresh("sol").mapping(STATES) == {"1": "DISQUALIFIED", "2": "WITHDRAWN", "3": "1"}
    assert kwh.mapping("select run_key, run_digest from results") == digests
    assert kwh.column("select submission_id from records") == ["3"]
    seen_again = kwh.mapping("select submission_id, first_seen_at < last_seen_at from results")
    assert seen_again == {"1": True, "2": False, "3": True}
    changes = kwh.mapping("select submission_id, change from changes_between(?, '2100-01-01')", between)
    assert changes == {"1": "disqualified", "2": "withdrawn"}

    upstream.submissions[1] = everyone
    assert kwh.refresh("sol").mapping(STATES) == {"1": "1", "2": "2", "3": "3"}
    assert kwh.one("select count(distinct first_seen_at) from results") == 1


def test_a_corrected_row_keeps_its_key_and_one_that_turns_malformed_keeps_its_values(upstream, kwh):
    upstream.add(submission(1, 1.0), submission(2, 2.0))
    kwh.land("sol")
    upstream.submissions[1] = [submission(1, 1.5), submission(2, "garbled")]
    assert kwh.refresh("sol").tuples("select run_key, latency_ns, is_eligible from results order by 1") == [
        ("sol:1", 1.5e6, True),
        ("sol:2", 2e6, True),
    ]


@pytest.mark.parametrize(
    ("before", "after", "state"),
    [
        (range(20), range(10), "landed"),
        (range(100), range(80), "landed"),
        (range(100), range(79), "held"),
        (range(20), range(9), "held"),
        (range(20), range(100, 200), "held"),
    ],
)
def test_a_load_is_held_if_an_input_loses_more_than_a_fifth_and_more_than_ten_rows(upstream, kwh, before, after, state):
    upstream.dataset["a.parquet"] = parquet(*map(flat, before))
    kwh.land("kernelbot")
    upstream.dataset["a.parquet"] = parquet(*map(flat, after))
    assert kwh.ingest("kernelbot").state == state
    assert len(kwh.loads("kernelbot")) == (1 if state == "held" else 2)


def test_a_held_load_exits_1_shows_in_status_and_can_be_accepted(upstream, kwh):
    upstream.dataset.update({"a.parquet": parquet(flat(1)), "b.parquet": parquet(flat(2))})
    kwh.refresh("kernelbot")
    del upstream.dataset["b.parquet"]
    held = kwh.run("refresh", "kernelbot")
    assert held.code == 1
    assert "b.parquet is gone" in held.err and "--accept-shrink" in held.err
    status = kwh.run("status", "--format", "json")
    assert (status.code, [(row["source"], row["state"]) for row in status.json]) == (1, [("kernelbot", "held")])
    assert kwh.run("ingest", "kernelbot", "--accept-shrink").code == 0
    assert kwh.build().mapping(STATES) == {"1": "1", "2": "WITHDRAWN"}
    assert kwh.run("status").code == 0


def test_a_board_whose_authors_all_improve_has_not_shrunk(upstream, kwh):
    for first in (0, 100):
        upstream.gpumode_boards[1] = site_board(*(site_entry(first + n, 1 / (first + 1), user=n) for n in range(30)))
        assert kwh.ingest("gpumode").state == "landed"
    upstream.gpumode_boards[1] = site_board(site_entry(100, user=0))
    assert "boards/1 lost 29 of its 30 rows" in kwh.ingest("gpumode").message


def test_a_from_load_withdraws_only_what_came_from_the_same_address(upstream, kwh, tmp_path):
    upstream.dataset["a.parquet"] = parquet(*map(flat, range(1, 31)))
    kwh.land("kernelbot")
    for numbers in ([1, 41, 42], [42]):
        (tmp_path / "a.parquet").write_bytes(parquet(*map(flat, numbers)))
        kwh.land("kernelbot", tmp_path)
    assert kwh.ingest("kernelbot").state == "unchanged"
    assert kwh.build().column("select submission_id from results where not is_eligible") == ["41"]
    assert kwh.one("select count(*) from results") == 32


def test_a_configured_source_keeps_its_history_when_its_address_moves(upstream, kwh, monkeypatch):
    upstream.add(submission(1))
    kwh.land("sol")
    monkeypatch.setenv("KWH_SOL_URL", f"http://localhost:{upstream.server_port}/sol/")
    assert kwh.ingest("sol").state == "unchanged"


def test_status_tells_unbuilt_stale_and_failed(upstream, kwh):
    def state(after=timedelta()):
        (found,) = [entry for entry in statuses(kwh.home, datetime.now(UTC) + after) if entry.source == "sol"]
        return found.state, found.ok

    assert state() == ("never", True)
    kwh.land("sol")
    assert state() == ("unbuilt", True)
    kwh.build()
    assert [state(timedelta(days=days)) for days in (1, 3)] == [("ok", True), ("stale", False)]
    kwh.home.settings_file.write_text("[sources.sol]\ncron = false")
    assert state(timedelta(days=3)) == ("ok", True)
    upstream.intercept = lambda request: Reply(410)
    kwh.ingest("sol")
    assert state() == ("failed", False)


@pytest.mark.slow
def test_the_same_raw_gives_the_same_rows_offline_anywhere_in_any_time_zone(demo, kwh):
    shutil.copytree(demo.home.raw, moved := kwh.path / "it's [a]=b" / "raw")
    shutil.copytree(demo.home.models, moved.parent / "models")
    elsewhere = type(kwh)(moved.parent)
    assert elsewhere.run("build", env={"TZ": "Asia/Kolkata", "KWH_THREADS": "2"}).code == 0
    assert elsewhere.contents() == demo.contents()


def test_an_incremental_build_equals_one_from_nothing_and_does_not_stage_again(upstream, kwh):
    upstream.dataset.update(
        {"a.parquet": parquet(flat(1), flat(2, 2e-3)), "submissions.parquet": parquet(per_shape(9))}
    )
    upstream.gpumode_boards[540] = site_board(site_entry(3, 5e-4), site_entry(1, rank=2))
    kwh.refresh("gpumode", "kernelbot", with_code=True)
    (staged,) = kwh.home.cache.glob("staging/kernelbot-*")
    written = staged.stat().st_mtime_ns

    upstream.gpumode_boards[540] = site_board(site_entry(4, 1e-4), site_entry(1, rank=2))
    assert kwh.refresh("gpumode").mapping(STATES) == {"4": "1", "1": "2", "2": "3", "3": "WITHDRAWN", "9": "1"}
    assert staged.stat().st_mtime_ns == written
    # The dataset catches up, so a run of the unchanged site must now give way.
    upstream.dataset["a.parquet"] = parquet(flat(1), flat(4, 1e-4))
    incremental = kwh.refresh("kernelbot").contents()
    assert kwh.one("select origin from results where submission_id = '4'") == "kernelbot"
    assert kwh.build(fresh=True).contents() == incremental
