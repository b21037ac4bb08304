"""`kwh sql` reads anything and writes nothing."""

import json

import pytest
from typer.testing import CliRunner

from warehouse.cli import app
from warehouse.errors import WarehouseError

COPY = "copy (select 1) to 'mine.csv'"
IN_A_CTE = f"with saved as ({COPY}) select 1"
WRITING = [
    COPY,
    f"explain analyze {COPY}",
    f"EXPLAIN /* ' /* nested */ */ (ANALYZE, FORMAT json) {COPY.upper()}",
    f"prepare p as {COPY}; execute p",
    IN_A_CTE,
    IN_A_CTE.replace(" ", "\u00a0"),
    IN_A_CTE.replace(" ", "\u200b"),
    f"with é as (select 'µ', E'\\'', $a$'$a$), saved as materialized (--'\n{COPY}) select 1",
    f"create temp table t as {IN_A_CTE}",
    f"select 1; {COPY}",
    "copy (pivot results on source using count(*)) to 'mine.csv'",
    f"from json_execute_serialized_sql(json_serialize_sql($${IN_A_CTE}$$))",
    f"pragma json_execute_serialized_sql(json_serialize_sql($${IN_A_CTE}$$))",
    "from system.main.\"QUERY\"/**/('from enable_' || 'logging(storage_path = ''logs'')')",
    "set enable_profiling = 'json'; set profiling_output = 'mine.json'; select 1",
    "pragma enable_profiling = 'json'; pragma profile_output = 'mine.json'; select 1",
    "explain analyze set profiling_output = 'mine.json'",
    "call enable_profiling(format = 'json', save_location = 'mine.json'); select 1",
    "call enable_logging(storage = 'file', storage_path = 'logs'); select 1",
    "create temp macro m() as table from enable_logging(storage_path = 'logs'); from m()",
    "set log_query_path = 'mine.csv'; select 1",
    "set logging_sink = 'file'",
    "set session profiling_output = 'mine.json'",
    "set global log_query_path = 'mine.csv'",
    "set temp_directory = '.'",
    "reset temp_directory",
    "set lock_configuration = false",
    "set allowed_configs = ['log_query_path']",
    "set secret_directory = '.'",
    "set default_secret_storage = 'local_file'",
    "create persistent secret s (type http)",
    "create or replace secret s in local_file (type http)",
    "explain analyze create persistent secret s (type http)",
    "drop secret s",
    "export database 'exported'",
    "import database '.'",
    "pragma import_database('.')",
    "attach 'new.duckdb'",
    "pragma copy_database('warehouse', 'memory')",
    "install './missing.duckdb_extension'",
    "load './missing.duckdb_extension'",
    "update extensions (missing)",
    "force checkpoint",
    "delete from fact_runs",
]
READING = {
    "from 'mine.csv'": 7,
    "select n from read_json('mine.json')": 7,
    "select count(*) > 0 from read_parquet('{home}/**/*.parquet', union_by_name = true)": True,
    "create temp table t as from 'mine.csv'; insert into t values (1); select sum(n) from t": 8,
    "create or replace temp view v as select 7; from v; drop view v": 7,
    "create temp macro twice(n) as 2 * n; set variable n = 4; select twice(getvariable('n'))": 8,
    "prepare p as select $1 + 1; execute p(6); deallocate p": 7,
    "set time zone 'Asia/Tokyo'; select hour(timestamptz '2026-01-01 00:00Z')": 9,
    "pragma threads = 1; set memory_limit = '1GB'; reset memory_limit; select current_setting('threads')": 1,
    "pivot (select 'a' as k, 7 as n) on k using sum(n)": 7,
    "describe select 1 as n": "n",
    "summarize select 1 as n": "n",
    "pragma table_info('results')": 0,
    "call range(7, 8)": 7,
    "/* copy */ (select copy from (select 'copy to' as copy) where copy similar to 'c.*');;": "copy to",
    "use memory; begin; create table t as select 7; commit; table t": 7,
    "create secret s (type http); select count(*) from duckdb_secrets()": 1,
}


@pytest.fixture(scope="module")
def snapshot(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("snapshots")
    done = demo.run("export", folder)
    assert done.code == 0, done.err
    return folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The user's own, with files to read or to spoil."""
    (tmp_path / "mine.csv").write_text("n\n7\n")
    (tmp_path / "mine.json").write_text('{"n": 7}')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def sql(home, text):
    return (
        CliRunner().invoke(app, ["--home", str(home), "sql", "--format", "json", text], catch_exceptions=False).stdout
    )


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("statement", WRITING)
def test_a_statement_that_could_write_is_refused(demo, folder, statement):
    before = contents(folder)
    with pytest.raises(WarehouseError, match="read-only"):
        sql(demo.path, statement)
    assert contents(folder) == before


@pytest.mark.parametrize(("statement", "expected"), READING.items())
def test_reading_and_work_in_memory_are_allowed(demo, folder, statement, expected):
    statement = statement.replace("{home}", str(demo.path / "raw" / "sol"))
    assert next(iter(json.loads(sql(demo.path, statement))[0].values())) == expected


@pytest.mark.parametrize("explain", ["explain", "explain analyze", "explain (analyze, format json)"])
def test_a_query_can_be_explained(demo, explain):
    assert "fact_runs" in sql(demo.path, f"{explain} (select max(source) from fact_runs) union (select 'a')")


def test_a_snapshot_is_read_and_not_written_in_the_same_way(snapshot, folder):
    assert json.loads(sql(snapshot, "select max(n) as n from results, 'mine.csv'")) == [{"n": 7}]
    for statement in (IN_A_CTE, "set profiling_output = 'mine.json'"):
        with pytest.raises(WarehouseError, match="read-only"):
            sql(snapshot, statement)


def test_a_large_query_spills_outside_the_current_folder(demo, folder):
    spilled = sql(
        demo.path,
        "set threads = 1; set memory_limit = '20MB'; create temp table t as select hash(range) from range(4_000_000);"
        "select path from duckdb_temporary_files()",
    )
    assert "kwh-sql-" in json.loads(spilled)[0]["path"]


def test_duckdbs_own_dot_commands_work(demo, monkeypatch):
    monkeypatch.setenv("COLUMNS", "70")
    assert max(map(len, demo.run("sql", ".tables").out.splitlines())) <= 70
    assert demo.run("sql", ".schema dim_gp%").out.startswith("CREATE TABLE dim_gpus (\n    gpu VARCHAR,")
    done = demo.run("sql", stdin=".mode csv\n.timer on\nselect 1 as a;\n.mode json\n.timer off\nselect 2 as b;\n")
    assert done.out.split() == ["a", "1", "[", '{"b":', "2}", "]"] and done.err.count("Run time") == 1
    assert ".mode table|csv|json" in demo.run("sql", ".mode line").err
