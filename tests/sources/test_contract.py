"""What a source must keep to, and the error for each way of breaking it."""

import pytest

from tests.kwh import Kwh
from tests.toy import CONTEST_SAMPLE, CONTEST_TABLES, HEADER, contest, contest_models, timings_model, toy
from warehouse import WarehouseError
from warehouse.plugin import ContractError, Table, build_source, check_source
from warehouse.sources import SOURCES

BROKEN_TIMINGS = {
    "an unknown directive": (timings_model(HEADER + "-- grian: m\n"), '"grian" in its header is neither a directive'),
    "a misspelt fills": (timings_model("-- fils: timings\n"), r'neither `fills` nor `rejects` \("fils" is not a dir'),
    "a directive of the marts": (timings_model(HEADER + "-- snapshot: skip\n"), '"snapshot" is not a directive here'),
    "a directive's value": (timings_model(HEADER + "-- joins: fast\n"), '"joins: fast" is not understood'),
    "an unknown staging table": (
        timings_model("-- fills: timing\n"),
        'it fills "timing", which is not a staging table',
    ),
    "no rejects": (timings_model("-- fills: timings\n"), "needs `rejects` in its header"),
    "an unmatched column": (timings_model(verison="'1.0'"), 'has no column "verison". Did you mean version?'),
    "a missing column": (timings_model(gpu=None), 'which needs "gpu"'),
    "a value as text": (timings_model(value="'1'"), '"value" is VARCHAR, and must be DOUBLE. Use as_number'),
    "a repeated key": (timings_model(rows="raw_sheet, range(2)"), "the same timing twice for row 1 of a.csv"),
    "an unknown metric": (timings_model(metric="'speed'"), 'the metric "speed" is unknown. Choose from .*latency'),
    "a unit of another metric": (timings_model(unit="'TFLOP/s'"), 'the unit "TFLOP/s" does not fit latency, in ns'),
    "an unknown table": (timings_model(rows="raw_shet"), "raw_shet does not exist"),
    "no SELECT": (HEADER + "selec 1", "not one valid SELECT"),
}
BROKEN_CONTESTS = {
    "a repeated key": ({"key": "author"}, "several runs with the run_key toy:ann"),
    "an unknown metric": ({"metric": "tflops:mean:TFLOP/s"}, r"Every metric, with its unit, .*\('tflops', 'TFLOP/s'\)"),
    "a value with no measurement": ({"listed": "null"}, "a timing or a measurement of that metric in its manifest"),
    "a rule against the direction": ({"rule": "lowest_throughput"}, "as that metric's direction has it"),
}


@pytest.mark.parametrize(("model", "cause"), BROKEN_TIMINGS.values(), ids=BROKEN_TIMINGS)
def test_a_broken_model_of_timings_is_named(tmp_path, model, cause):
    with pytest.raises(WarehouseError, match=f"sql/sweep.sql: .*{cause}"):
        check_source(toy(tmp_path / "sql", sweep=model), tmp_path / "check")


@pytest.mark.parametrize(("changes", "cause"), BROKEN_CONTESTS.values(), ids=BROKEN_CONTESTS)
def test_a_broken_model_of_a_contest_is_named(tmp_path, changes, cause):
    with pytest.raises(WarehouseError, match=f"sql/results.sql: .*{cause}"):
        check_source(contest(tmp_path / "sql", **changes), tmp_path / "check")


def test_a_misspelt_column_of_a_contest_is_not_dropped(tmp_path):
    models = contest_models()
    models["results"] = models["results"].replace("as is_contending", "as is_contendng")
    with pytest.raises(ContractError, match=r"results.sql: .* Did you mean is_contending"):
        check_source(toy(tmp_path / "sql", CONTEST_SAMPLE, CONTEST_TABLES, **models), tmp_path / "check")


def test_a_source_cannot_turn_a_known_metric_round(tmp_path):
    turned = "-- fills: metrics\nselect 'latency' as metric, 'ns' as unit, true as higher_is_better"
    with pytest.raises(WarehouseError, match=r"turned.sql: A metric has one direction"):
        check_source(toy(tmp_path / "sql", sweep=timings_model(), turned=turned), tmp_path / "check")


def test_a_row_that_is_filtered_out_is_missed(tmp_path):
    source = toy(tmp_path / "sql", sweep=timings_model(rows="raw_sheet where library = 'fast'"))
    with pytest.raises(WarehouseError, match=r"a.csv has 2 rows, and .* account for 1"):
        check_source(source, tmp_path / "check")


def test_a_table_cannot_declare_what_staging_would_not_get():
    for wrong in ({"columns": {"position": int}}, {"columns": {"m": list}}, {"columns": {}, "key": ["m"]}):
        with pytest.raises(ContractError):
            Table(**wrong)


def test_a_check_empties_no_folder_but_its_own(tmp_path):
    source = toy(tmp_path / "sql")
    with pytest.raises(WarehouseError, match="holds other files"):
        check_source(source, tmp_path)
    assert (tmp_path / "sql" / "sweep.sql").exists()


def test_kwh_check_lands_nothing_and_leaves_each_model_to_query(kwh):
    for _ in range(2):
        done = kwh.run("check", "mlperf")
        assert (done.code, done.out.splitlines()[0]) == (0, "mlperf keeps the contract: 3 rows gave 3 serving_runs.")
    staged = Kwh(kwh.path / "check" / "mlperf")
    assert staged.one("select count(*) from models.result_rows") == staged.one("select count(*) from serving_runs") == 3
    assert not kwh.home.raw.exists() and not kwh.home.database.exists()


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_keeps_the_contract(tmp_path, name):
    assert check_source(SOURCES[name], tmp_path).filled


def test_where_more_is_better_every_answer_of_a_contest_says_so(tmp_path):
    kwh = Kwh(build_source(contest(tmp_path / "sql"), tmp_path / "home"))
    assert kwh.mapping("select value, rank from results") == {1374: 1, 1000: 2, 687: 3}
    assert kwh.column("select value from fact_measurements order by 1") == [687, 1000, 1374]
    assert kwh.tuples("select rank, author, standing_score from standings order by 1") == [
        (1, "bob", 1374),
        (2, "ann", 1000),
    ]
    assert kwh.tuples("select value, previous_value, gain from records order by set_at") == [
        (687, None, None),
        (1374, 687, 1),
    ]
    assert kwh.tuples("select author, next_value, round(gap, 3) from leads") == [("bob", 1000, 0.374)]
    assert kwh.run("compare", "toy:1", "toy:2").out.startswith("toy:2 is 2.000× as good as toy:1")
    assert kwh.run("leaderboard", "gemm").out.split()[3:6] == ["rank", "author", "TFLOP/s"]
    assert kwh.run("report", "--out", tmp_path / "report.html").code == 0
    assert "Ranked by TFLOP/s, highest first" in (tmp_path / "report.html").read_text()
