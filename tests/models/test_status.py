"""What `kwh status` says, and what a wrong clock does to it."""

import json
from datetime import UTC, datetime, timedelta

from tests.given import liger_row, mlperf_row, sheet, site_board, submission
from warehouse import pipeline

YEARS = timedelta(days=3000)


def land_with_clock_off(kwh, monkeypatch, by):
    class Wrong(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + by

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "datetime", Wrong)
        kwh.land("sol")


def test_a_load_dated_years_ahead_moves_no_other_and_hides_no_staleness(upstream, kwh, monkeypatch):
    started = datetime.now(UTC)
    upstream.add(submission(1), submission(2))
    kwh.land("sol")
    upstream.add(submission(3))
    land_with_clock_off(kwh, monkeypatch, YEARS)
    assert kwh.status("sol", timedelta(days=5)).state == "stale"
    assert "dated ahead of the clock" in kwh.status("sol").problems[-1]

    upstream.submissions[1] = [submission(4), submission(2), submission(1)]
    upstream.gpumode_boards[1] = site_board()
    kwh.land("gpumode").land("sol")
    upstream.add(submission(5))
    land_with_clock_off(kwh, monkeypatch, -YEARS * 5)
    times = kwh.build().column("select distinct loaded_at from load_report")
    assert (len(times), started < min(times), max(times) < datetime.now(UTC)) == (5, True, True)
    seen = "select submission_id || coalesce(ineligible_reason, '') from results order by first_seen_at, 1"
    assert kwh.column(seen) == ["1", "2", "3WITHDRAWN", "4", "5"]
    assert kwh.status("sol").state == "ok"


def test_a_failed_from_says_nothing_of_the_scheduled_source(upstream, kwh, tmp_path):
    upstream.files["liger/all_benchmark_data.csv"] = sheet(liger_row()).encode()
    assert not kwh.ingest("liger", tmp_path / "typo.csv").ok
    assert kwh.status("liger").state == "never"
    assert not kwh.land("liger").ingest("liger", tmp_path / "typo.csv").ok
    assert (kwh.status("liger").ok, kwh.status("liger").state) == (True, "unbuilt")


def test_rows_out_of_scope_are_no_fault_and_are_counted_apart_with_the_sizes_on_disk(upstream, kwh, tmp_path):
    upstream.files["mlperf/summary_results.json"] = json.dumps(
        [mlperf_row(n, Category="open") for n in (1, 2)]
    ).encode()
    (tmp_path / "summary_results.json").write_text(json.dumps([mlperf_row(3), mlperf_row(4, "fast")]))
    kwh.land("mlperf").land("mlperf", tmp_path / "summary_results.json").build()
    (status,) = kwh.run("status", "--format", "json").json
    assert (status["state"], status["runs"], status["rejected"], status["out_of_scope"]) == ("ok", 1, 1, 2)
    assert status["raw_bytes"] == sum(path.stat().st_size for path in kwh.home.raw.rglob("*.*"))
    assert status["warehouse_bytes"] == kwh.home.database.stat().st_size
    assert f"On disk: raw {status['raw_bytes'] / 1e3:.1f} kB, warehouse" in kwh.run("status").out
