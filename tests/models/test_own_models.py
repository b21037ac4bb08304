"""A user's own SQL models, in <home>/models."""

import json

import pytest

import warehouse
from tests.toy import install, sheet
from warehouse import pipeline

BEST = "select gpu, min(latency_ns) as best_ns from timings where is_eligible group by gpu;\n"


@pytest.fixture
def files(monkeypatch, tmp_path, kwh):
    upstream = install(monkeypatch, tmp_path)
    (upstream / "a.csv").write_bytes(sheet("fast,1,2,ms,,", "slow,1,3,ms,,"))
    kwh.land("toy").home.models.mkdir()
    return upstream


def write(kwh, **models):
    for name, text in models.items():
        (kwh.home.models / f"{name}.sql").write_text(text)


def test_a_model_follows_its_inputs_its_text_and_its_file(files, kwh):
    (kwh.home.models / "Best.SQL").write_bytes(f"-- Größe.\n{BEST}".replace("\n", "\r\n").encode("utf-16"))
    write(kwh, a_double="-- materialize: view\n-- twice: Two times the best.\nselect 2 * best_ns as twice from best")
    assert kwh.refresh().one("from a_double") == 4e6
    assert kwh.one("select comment from duckdb_columns() where column_name = 'twice'") == "Two times the best."
    assert kwh.build().column("select reason from build.state where model like 'models/%'") == ["unchanged"] * 2

    (files / "a.csv").write_bytes(sheet("fast,1,1,ms,,"))
    assert kwh.refresh("toy").one("from a_double") == 2e6
    write(kwh, a_double="select 3 * best_ns from best")
    assert kwh.refresh().one("from a_double") == 3e6
    for path in kwh.home.models.iterdir():
        path.unlink()
    assert kwh.refresh().column("select name from (show tables) where name in ('best', 'a_double')") == []


def test_each_broken_model_is_named_and_stops_nothing_else(files, kwh, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("a\n1\n")
    broken = {
        "typo": ("select latenzy from timings", "latenzy"),
        "reader": ("from typo", "it reads typo, which is broken"),
        "results": ("select 1", "the warehouse has its own results"),
        "writer": (f"copy (select 1) to '{tmp_path}/out.csv'", "not one valid SELECT"),
        "two": ("select 1; drop table fact_runs", "not one valid SELECT"),
        "by_function": (f"from read_csv('{secret}')", "it calls read_csv()"),
        "by_path": (f"from '{secret}'", "secret.csv"),
        "inside": ("from build.timing_facts", "not published"),
        "circle": ("from circle", "in a circle"),
        "repeats": ("-- grain: gpu\nselect gpu from timings", "several rows for (gpu)"),
        "raises": ("-- materialize: view\nselect library::integer from timings", "Could not convert"),
        "my model": ("select 1", "only letters"),
    }
    write(kwh, best=BEST, **{name: text for name, (text, _) in broken.items()})
    outcome = pipeline.build(kwh.home)
    assert outcome.ok and len(outcome.problems) == len(broken)
    for name, (_, cause) in broken.items():
        assert any(f"/{name}.sql was left out" in problem and cause in problem for problem in outcome.problems), name
    assert kwh.one("select best_ns from best") == 2e6 and kwh.one("select count(*) from results") == 0
    assert set(kwh.column("select name from (show tables)")) & broken.keys() == {"results"}
    assert not (tmp_path / "out.csv").exists()


def test_a_snapshot_has_the_models_and_by_default_runs_them_without_private_rows(files, kwh, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("operation,gpu,dtype,m,n,k,value,unit\ngemm,B200,bf16,1,8,8,5,us\n")
    write(kwh, best=BEST)
    assert kwh.run("add", mine, "--project", "secret").code == 0
    for folder, flags, best in (("all", ["--include-private"], 5e3), ("usual", [], 2e6)):
        assert kwh.run("export", tmp_path / folder, *flags).code == 0
        assert warehouse.query("select min(best_ns) from best", home=tmp_path / folder).item() == best
        (package,) = (tmp_path / folder).glob("2*/datapackage.json")
        assert "best" in [resource["name"] for resource in json.loads(package.read_text())["resources"]]


def test_a_broken_model_shows_in_the_status_until_it_is_mended(files, kwh):
    write(kwh, typo="select latenzy from timings")
    pipeline.build(kwh.home)
    pipeline.build(kwh.home, only_if_changed=True)
    done = kwh.run("status")
    assert done.code == 1 and "models/typo" in done.out and "latenzy" in done.out
    write(kwh, typo=BEST)
    assert kwh.refresh().run("status").code == 0


def test_a_model_that_runs_away_fails_alone_and_leaves_the_file_small(files, kwh):
    size = kwh.build().home.database.stat().st_size
    endless = "select max(a.range * b.range) from range(10000000000) a, range(10000000000) b"
    kwh.home.settings_file.write_text("model_timeout = 0.5")
    write(kwh, best=BEST, slow=endless, slow_view=f"-- materialize: view\n{endless}")
    problems = pipeline.build(kwh.home).problems
    assert len(problems) == 2 and all("longer than model_timeout, which is 0.5 s" in each for each in problems)

    kwh.home.settings_file.write_text('model_space = "20MB"\nmemory_limit = "200MB"')
    write(kwh, slow="select hash(range), hash(-range) from range(10000000000)", slow_view="from best")
    (problem,) = pipeline.build(kwh.home).problems
    assert "slow.sql was left out: it needs more disk than model_space, which is 20MB" in problem
    assert kwh.one("select best_ns from slow_view") == 2e6 and kwh.home.database.stat().st_size < size + 10e6


@pytest.mark.parametrize("flags", [[], ["--source", "toy"]])
def test_a_model_that_cannot_be_exported_is_named_and_left_out(files, kwh, tmp_path, flags):
    huge = "-- materialize: view\nselect hash(range) as a, hash(-range) as b from range(20000000)"
    write(kwh, best=BEST, behind="select interval '-1 day' as lag", huge=huge)
    kwh.build().home.settings_file.write_text('model_space = "20MB"\nmemory_limit = "200MB"')
    done = kwh.run("export", tmp_path / "out", *flags)
    assert done.code == 0 and "Your model behind is left out" in done.err and "negative interval" in done.err
    assert "huge is left out of this snapshot: it needs more disk" in done.err
    written = {path.stem for path in (tmp_path / "out").glob("2*/*.parquet")}
    assert written & {"best", "behind", "huge"} == {"best"} and kwh.run("verify", tmp_path / "out").code == 0
