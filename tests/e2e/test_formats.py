"""What earlier releases stored. Each folder of tests/formats was written by its release: never write one again."""

import shutil

from tests.kwh import ROOT, Kwh
from warehouse.alerts import send_alerts
from warehouse.core.settings import read_prices
from warehouse.sources.registry import load_settings

RUNS = "select run_key, run_digest, ineligible_reason, first_seen_at, code_sha256 from results order by 1"
COLUMNS = """
    select table_name, column_name from duckdb_columns()
    where not internal and schema_name = 'main' and table_name != 'source_code'
"""


def opened(kwh, number):
    """Builds the stored home in `kwh`, holds it to the stored snapshot, and returns that."""
    stored = ROOT / "tests" / "formats" / str(number)
    shutil.copytree(stored / "home", kwh.path)
    snapshot = Kwh(stored / "snapshots")
    assert kwh.build().tuples(RUNS) == snapshot.tuples(RUNS)
    assert kwh.one("select count(*) from fact_serving_runs") == 3
    assert kwh.run("verify", snapshot.path).code == 0
    assert {("results", "run_digest")} < set(snapshot.tuples(COLUMNS)) <= set(kwh.tuples(COLUMNS))
    assert load_settings(kwh.home).sources["kernelbot"].with_code
    return snapshot


def test_a_home_and_a_snapshot_of_0_1_0_open_whole(kwh):
    opened(kwh, 1)
    assert kwh.one("select count(distinct origin) from results") == 6


def test_a_home_and_a_snapshot_of_0_2_0_open_whole(kwh, webhook):
    snapshot = opened(kwh, 2)
    timings = "select timing_key, value, rank, is_private from fact_timings order by 1"
    assert kwh.tuples(timings) == snapshot.tuples(timings) and len(kwh.tuples(timings)) == 84
    assert kwh.column("select value from fact_timings where is_private order by 1") == [7000, 7900]  # One is retracted.
    for each in (kwh, snapshot):
        assert "The same on ours" in each.run("show", "kernelbot:3700").out
        assert each.run("regressions", "--project", "mine").code == 3

    settings = load_settings(kwh.home)
    assert (settings.task_timeout, settings.sources["aiconfigurator"].is_enabled) == (7200, False)
    send_alerts(kwh.home, [], print)
    assert webhook.titles() == ["liger is failing", "mine regressed at b2"]  # They were waiting.


def test_what_0_4_0_added_to_the_second_format_opens_whole(kwh):
    stored = ROOT / "tests" / "formats" / "0.4.0"
    shutil.copytree(stored / "home", kwh.path)
    snapshot = Kwh(stored / "snapshots")
    assert kwh.build().run("verify", snapshot.path).code == 0
    for query, count in {
        "select timing_key, value, is_private from timings order by 1": 636,
        "select run_key, tpot_ms, is_private from serving_results order by 1": 14,
        "select * from project_commits order by all": 4,
    }.items():
        assert kwh.tuples(query) == snapshot.tuples(query) and len(kwh.tuples(query)) == count
    for each in (kwh, snapshot):
        assert each.run("regressions", "--project", "server").code == 3

    settings = load_settings(kwh.home)
    assert (settings.model_timeout, settings.snapshot_include_private) == (30, True)
    assert read_prices(kwh.home) == {"h100": 2.5}
    assert list(settings.sources["aiconfigurator"].gpus) == ["h100"]
