"""The staging table `timings`: what shared SQL makes of one flat SELECT, and how that changes over time."""

import hashlib
import json
import random
import shutil

import pytest
import rfc8785

from tests.given import parquet
from tests.kwh import Kwh
from tests.toy import install, sheet, timings_model, toy
from warehouse.build import timings
from warehouse.plugin import check_source
from warehouse.sources import SOURCES


@pytest.fixture
def files(monkeypatch, tmp_path):
    return install(monkeypatch, tmp_path)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swept")
    with pytest.MonkeyPatch.context() as patch:
        upstream = install(patch, folder)
        (upstream / "a.csv").write_bytes(
            sheet(
                "Fast,1,0.514082,ms,,", "slow,1,600,us,,", "tied,1,600000,ns,,", "fast,1,0.1,ms,NVIDIA H100,",
                "broken,1,0,ms,,failed", "wrong,1,0.001,ms,,incorrect", "tiny,1,5,ns,,", "twice,2,1,ms,,",
                "twice,2,1,ms,,", "zero,1,0,ms,,", "endless,1,inf,ms,,", "empty,1,,ms,,", "half,1.5,1,ms,,",
            )
        )  # fmt: skip
        (upstream / "b.parquet").write_bytes(parquet({"library": "other", "m": 1, "value": 0.55}))
        return Kwh(folder / "home").refresh("toy")


NAMED = "fact_timings join dim_implementations using (implementation_digest)"


def test_units_are_converted_and_ranks_stay_in_a_cohort_across_files(swept):
    ranked = (
        f"select implementation, value, rank, cohort_size from {NAMED} where is_eligible and unit = 'ns' order by 2, 1"
    )
    assert swept.tuples(ranked) == [
        ("fast", 100_000, 1, 1),
        ("fast", 514_082, 1, 4),
        ("other", 550_000, 2, 4),
        ("slow", 600_000, 3, 4),
        ("tied", 600_000, 3, 4),
        ("twice", 1e6, 1, 2),
        ("twice", 1e6, 1, 2),
    ]


def test_a_failed_case_is_kept_unranked_and_never_as_a_time_of_0(swept):
    assert swept.tuples(
        f"select implementation, value, ineligible_reason from {NAMED} where rank is null order by 1"
    ) == [
        ("broken", None, "STATUS_FAILED"),
        ("tiny", 5, "IMPLAUSIBLE"),
        ("wrong", 1000, "STATUS_INCORRECT"),
    ]


def test_every_row_is_a_timing_or_a_reject_and_has_its_place(swept):
    assert swept.mapping("select locator, detail from rejected_rows") == {
        "a.csv, line 11": "its value is 0.0",
        "a.csv, line 12": "its value is inf",
        "a.csv, line 13": "value is missing",
        "a.csv, line 14": "m cannot be read: 1.5",
    }
    assert swept.tuples("select sum(rows_read), sum(rows_kept) from load_report") == [(14, 10)]
    assert swept.one("select count(distinct timing_key) from fact_timings") == 10
    places = f"select locator from {NAMED} where implementation in ('twice', 'other') order by 1"
    assert swept.column(places) == ["a.csv, line 10", "a.csv, line 9", "b.parquet, row 1"]


@pytest.mark.parametrize("part", ["workload", "environment", "protocol", "implementation"])
def test_each_digest_joins_to_a_manifest_that_hashes_to_it(swept, part):
    found = swept.tuples(f"select {part}_digest, manifest from fact_timings join dim_{part}s using ({part}_digest)")
    assert len(found) == 10
    for digest, manifest in found:
        assert digest == "sha256:" + hashlib.sha256(rfc8785.dumps(json.loads(manifest))).hexdigest()


def test_the_tables_of_contests_hold_no_timing(swept):
    for table in ("results", "fact_runs", "fact_attempts", "fact_measurements", "dim_cohorts", "dim_boards"):
        assert swept.one(f"select count(*) from {table}") == 0


def test_a_source_may_bring_a_metric_and_several_timings_from_one_row(tmp_path):
    joules = "-- fills: metrics\nselect 'energy' as metric, 'J' as unit, false as higher_is_better"
    both = timings_model(
        rows="raw_sheet, (values ('latency', 'ms', 0), ('energy', 'J', 0.5)) as given(name, its_unit, less)",
        metric="name", unit="its_unit", value="value - less",
    )  # fmt: skip
    checked = check_source(toy(tmp_path / "sql", sweep=both, joules=joules), tmp_path / "check")
    assert Kwh(checked.folder).tuples("select library, metric, value from timings order by all") == [
        ("fast", "latency", 500_000),
        ("slow", "energy", 0.25),
        ("slow", "latency", 750_000),
    ]
    assert (checked.rows_read, list(checked.rejected)) == (2, ["PARTLY_MALFORMED"])


def test_a_retuned_row_is_a_new_timing_and_one_that_returns_is_the_old_one(files, kwh):
    state = "select value, timing_key, first_seen_at, ineligible_reason from fact_timings order by 1"
    (files / "a.csv").write_bytes(sheet("fast,1,1,ms,,"))
    (first,) = kwh.refresh("toy").tuples(state)
    (files / "a.csv").write_bytes(sheet("fast,1,2,ms,,"))
    old, retuned = kwh.refresh("toy").tuples(state)
    assert (old, retuned[3]) == ((*first[:3], "WITHDRAWN"), None)
    (files / "a.csv").write_bytes(sheet("fast,1,1000,us,,"))
    assert kwh.refresh("toy").tuples(state) == [first, (*retuned[:3], "WITHDRAWN")]


def test_a_private_timing_is_private_until_it_is_seen_in_public_and_stays_out_of_an_export(files, kwh, tmp_path):
    (tmp_path / "mine.csv").write_bytes(sheet("shared,1,2,ms,,", "secret,1,1,ms,,"))
    (files / "a.csv").write_bytes(sheet("shared,1,2,ms,,"))
    kwh.land("toy", tmp_path / "mine.csv").refresh("toy")
    seen = f"select implementation, is_private, rank from {NAMED} order by 1"
    assert kwh.tuples(seen) == [("secret", True, 1), ("shared", False, 2)]
    snapshot = Kwh(kwh.run("export", "--source", "toy", "--redistributable-only").out.strip())
    assert snapshot.tuples(seen) == [("shared", False, 1)]
    assert snapshot.column("select implementation from dim_implementations") == ["shared"]
    assert "1 private result" in kwh.run("export", "--include-private").err


def test_only_the_input_that_changed_is_read_again(files, kwh, monkeypatch):
    for name in "ab":
        (files / f"{name}.parquet").write_bytes(parquet({"library": name, "m": 1, "value": 2.0}))
    kwh.refresh("toy")
    (files / "b.parquet").write_bytes(parquet({"library": "b", "m": 1, "value": 1.0}))
    kwh.land("toy")
    next(kwh.loads("toy")[0].glob("table-001*")).unlink()
    ranks = f"select implementation, rank from {NAMED} where is_eligible"
    assert kwh.build(only_if_changed=True).mapping(ranks) == {"a": 2, "b": 1}


def test_over_a_random_history_builds_equal_a_fresh_one_and_a_plain_model(files, kwh, tmp_path, monkeypatch):
    monkeypatch.setattr(timings, "BATCH_ROWS", 8)
    chance, contents, ever = random.Random(0), {}, set()
    for step in range(1, 13):
        name = chance.choice(["a.csv", "b.csv", "c.parquet", "d.parquet"])
        kept = [row for row in contents.pop(name, []) if chance.random() < 0.7]
        if chance.random() < 0.85 or not contents:
            new = [
                (chance.choice("xy"), chance.randint(1, 2), chance.randint(0, 3)) for _ in range(chance.randint(1, 4))
            ]
            contents[name] = chance.sample([*kept, *new, ("x", 1, 9)], len(kept) + len(new) + 1)
        for path in files.iterdir():
            path.unlink()
        for name, rows in contents.items():
            as_dicts = (dict(zip(("library", "m", "value"), row, strict=True)) for row in rows)
            as_csv = sheet(*("{},{},{},,,".format(*row) for row in rows))
            (files / name).write_bytes(as_csv if name.endswith("csv") else parquet(*as_dicts))
        kwh.land("toy", accept_shrink=True)
        live = sorted((name, at, *row) for name, rows in contents.items() for at, row in enumerate(rows, 1) if row[2])
        ever |= {row[2:] for row in live}
        if step % 4:
            continue
        joined = f"{NAMED} join dim_workloads using (workload_digest)"
        described = f"implementation, right(summary, 1)::integer, value / 1e6 from {joined}"
        assert kwh.build().tuples(f"select input, position, {described} where is_eligible order by all") == live
        assert set(kwh.tuples(f"select {described} where not is_eligible")) == ever - {row[2:] for row in live}
    fresh = Kwh(tmp_path / "fresh")
    shutil.copytree(kwh.home.raw, fresh.home.raw)
    assert kwh.contents() == fresh.build(fresh=True).contents()


def test_check_warns_of_a_wrong_unit_and_a_missing_axis(kwh, monkeypatch, tmp_path):
    def checked(name, **columns):
        model = timings_model(dtype="'bf16'", **columns)
        monkeypatch.setitem(SOURCES, "toy", toy(tmp_path / name, sweep=model))
        return " ".join(kwh.run("check", "toy").out.split())

    sound = checked("sound", axes="{'m': 8192, 'n': 8192, 'k': 4096}")
    assert "keeps the contract" in sound and "500 µs 1,100 TFLOP/s" in sound and "Warning" not in sound
    wrong = checked("wrong", axes="{'m': 16384, 'n': 16384}", unit="'us'")
    assert "keeps the contract" not in wrong and "2 of 2 timings are faster than their GPU can be" in wrong
    assert "missing the axis k," in wrong
