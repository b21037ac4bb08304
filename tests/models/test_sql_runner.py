"""Models, their documentation and their checks."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.given import site_board, submission
from tests.kwh import ROOT, rest_slow
from warehouse import journal, pipeline
from warehouse.build import models
from warehouse.core import sql_files
from warehouse.core.database import scratch_connection
from warehouse.dictionary import data_dictionary, published_columns
from warehouse.errors import WarehouseError
from warehouse.sources.registry import BUILT_IN, source_names

OLDEST_CLIENT = Path(sys.prefix) / "oldest-client"
COUNT_EACH_ANSWER = """
import duckdb, json, sys
client = duckdb.connect(sys.argv[1], read_only=True)
sizes = "select count(*), count(distinct answer::varchar) from ({}) answer"
print(json.dumps([duckdb.__version__, [client.sql(sizes.format(query)).fetchall() for query in json.load(sys.stdin)]]))
"""


def order(tmp_path, **sql):
    for name, text in sql.items():
        (tmp_path / f"{name}.sql").write_text(text)
    with scratch_connection() as connection:
        return list(
            models.dependencies(connection, {name: models.read_model(tmp_path / f"{name}.sql") for name in sql})
        )


def test_models_run_after_what_they_read_and_a_cte_is_not_a_model(tmp_path):
    assert order(tmp_path, a="from latest_rows('b')", b="from c", c="with a as (select 1 as b) select b from a") == [
        "c",
        "b",
        "a",
    ]
    with pytest.raises(WarehouseError, match="in a circle"):
        order(tmp_path, a="from b", b="from a")


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    rest_slow(
        [
            ("marts/a.sql", "-- A table.\nselect 1 as mystery", "a.sql: it does not describe its column mystery"),
            (
                "marts/a.sql",
                "-- A table.\n-- gone: A column.\nselect 1 as rank",
                '"gone" in its header is neither a directive nor',
            ),
            ("marts/a.sql", "-- A table.\n-- grain: rank\nselect unnest([1, 1]) as rank", "a has several rows for"),
            (
                "checks/marts/a.sql",
                "-- fail: No run is fast.\nselect run_key from fact_runs",
                "No run is fast. Broken by",
            ),
        ]
    ),
)
def test_a_build_that_breaks_a_rule_is_not_swapped_in(upstream, kwh, sql, file, text, cause):
    upstream.add(submission(1))
    kwh.land("sol").home.database.write_bytes(b"the last warehouse")
    (sql / file).write_text(text)
    assert cause in pipeline.build(kwh.home).message
    assert kwh.home.database.read_bytes() == b"the last warehouse"


def test_a_manifest_that_does_not_hash_to_its_digest_fails_the_build(upstream, kwh, sql):
    upstream.add(submission(1))
    view = sql / "marts" / "runs" / "run_manifests.sql"
    view.write_text(view.read_text().replace("end) as manifest", "end) || ' ' as manifest"))
    assert "A run's manifest hashes to its digest. Broken by [('sol:1" in pipeline.build(kwh.land("sol").home).message


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_long_model_at_once_and_is_not_recorded_as_a_failure(upstream, kwh, sql, tmp_path, stop):
    started = tmp_path / "started.csv"
    endless = "select count(*) from range(10_000_000_000_000) where hash(range) = 1"
    (sql / "checks" / "marts" / "a.sql").write_text(f"-- fail: It ends.\ncopy (select 1) to '{started}';\n{endless}")
    upstream.add(submission(1))
    with_copy = f"from warehouse.core import sql_files as s; s.SQL = type(s.SQL)({str(sql)!r})"
    program = f"{with_copy}; from warehouse.cli import main; main()"
    process = subprocess.Popen([sys.executable, "-c", program, "--home", kwh.path, "refresh", "sol"])
    try:
        while not started.exists() and process.poll() is None:
            time.sleep(0.1)
        time.sleep(0.3)
        process.send_signal(stop)
        assert process.wait(timeout=20) == 128 + stop
    finally:
        process.kill()
    assert list(journal.outcomes(kwh.home, journal.BUILD)) == []


def test_changed_sql_is_never_answered_from_the_cache_and_a_load_that_breaks_it_stops_no_other(upstream, kwh, sql):
    upstream.add(submission(1))
    kwh.refresh("sol")
    model = sql / "staging" / "sol" / "attempts.sql"
    model.write_text(model.read_text().replace(" mode,", " if(submission_id = '2', error('boom'), 'edited') as mode,"))
    upstream.add(submission(2))
    upstream.gpumode_boards[1] = site_board()
    outcome = pipeline.build(kwh.land("sol").land("gpumode").home, only_if_changed=True)
    assert (outcome.state, "sol/attempts failed" in outcome.message) == ("failed", True)
    assert kwh.column("select mode from results") == ["edited"]
    assert "gpumode" in kwh.column("select source from load_report")


def test_every_published_table_and_column_has_a_comment(demo):
    published = "database_name = current_database() and schema_name = 'main' and not internal"
    for catalog in ("tables", "views", "columns"):
        assert demo.column(f"select distinct comment is null from duckdb_{catalog}() where {published}") == [False]


def test_the_data_dictionary_is_current(demo):
    advice = "Run: python -m warehouse.dictionary"
    assert (ROOT / "docs" / "data-dictionary.md").read_text() == data_dictionary(demo.home), advice
    assert (ROOT / "sql" / "published.json").read_text() == published_columns(demo.home), advice


def test_marts_name_no_source_and_every_source_has_its_staging():
    shared = [sql_files.SQL / folder for folder in ("intermediate", "marts", "checks", "timings", "raw")]
    shared += [sql_files.PACKAGE / folder for folder in ("api", "timings", "report", "snapshots", "build")]
    files = [path for root in shared for path in [root, *root.rglob("*")] if path.suffix in (".sql", ".py", ".html")]
    # Only what stands in for the columns that old releases lack may name the few sources that they knew.
    for path in (path for path in files if path.name != "older.py"):
        code = re.sub(r'--.*|# .*|"""[^\n]*"""', "", path.read_text())
        assert not re.search(rf"""(?i)['"(]({"|".join(source_names(None))})(?!_score|_name)[^a-z]""", code), path
    assert {path.name for path in (sql_files.SQL / "staging").iterdir()} == set(BUILT_IN)


def test_every_table_that_a_model_reads_is_a_model_or_is_described():
    guide = (sql_files.SQL / "README.md").read_text()
    schemas = {f"staged_{name}" for name in models.read_models("schemas")}
    folders = [[folder] for folder in (sql_files.SQL / "staging").iterdir()] + [["intermediate", "marts"], ["timings"]]
    with scratch_connection() as connection:
        for own in folders:
            found = models.models_in(
                p for f in own for p in (sql_files.SQL / f).rglob("*.sql") if p.parent.name != "macros"
            )
            text = guide + "".join(path.read_text() for f in own for path in (sql_files.SQL / f).glob("README.md"))
            read = {name for model in found.values() for name in models.names_read(connection, model)}
            made_by_python = {
                name for name in read - found.keys() - schemas if re.match("raw_|staged_|batch_|new_", name)
            }
            assert [name for name in made_by_python if f"`{name}`" not in text] == []


def test_every_column_of_every_staging_table_is_described():
    with scratch_connection() as connection:
        for name, schema in models.read_models("schemas").items():
            connection.execute(schema.sql)
            assert schema.description and schema.describe(connection.table(name).columns)


def test_each_table_macro_says_which_columns_it_takes():
    for path in sql_files.SQL.rglob("*.sql"):
        for comment, name in re.findall(
            r"((?:^--.*\n)*)^create temp macro (\w+)\(.*\) as table", path.read_text(), re.M
        ):
            assert "Takes " in comment, name


def test_the_file_is_in_a_format_that_duckdb_1_4_opens(demo):
    assert demo.one(
        "select tags['storage_version'] from duckdb_databases() where database_name = 'warehouse'"
    ).startswith("v1.4")


@pytest.mark.skipif(not OLDEST_CLIENT.is_dir(), reason="needs DuckDB 1.4, as .ci/run installs it")
def test_duckdb_1_4_runs_every_view_and_cookbook_query(demo):
    queries = demo.column("select 'from ' || schema_name || '.' || view_name from duckdb_views() where not internal")
    queries += re.findall(r"```sql\n(.*?);?\n```", (ROOT / "docs" / "cookbook.md").read_text(), re.S)

    def ask(**environment):
        command = [sys.executable, "-c", COUNT_EACH_ANSWER, demo.home.database]
        return json.loads(
            subprocess.check_output(command, input=json.dumps(queries).encode(), env=os.environ | environment)
        )

    version, counts = ask(PYTHONPATH=str(OLDEST_CLIENT))
    assert version.startswith("1.4.")
    assert counts == ask()[1]
