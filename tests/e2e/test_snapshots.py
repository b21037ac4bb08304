"""Snapshots, as analysts receive them."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import duckdb
import frictionless
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer

import warehouse
from tests.kwh import ROOT, Kwh
from warehouse.build.models import macro_statement, read_models
from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.macros import published_macros
from warehouse.snapshots.export import export, scheduled_snapshot
from warehouse.snapshots.read import verify
from warehouse.sources import SOURCES


@pytest.fixture(scope="module")
def snapshot(demo, tmp_path_factory):
    """Written by the command, then moved."""
    place = tmp_path_factory.mktemp("snapshots")
    done = demo.run("export", place)
    written = Path(done.out.splitlines()[-1])
    assert "holds sol, whose terms do not allow" in done.err
    assert (place / "latest").read_text().strip() == written.name
    return Path(shutil.move(written, place / "moved"))


def package(folder):
    return json.loads((Path(folder) / "datapackage.json").read_text())


def test_a_moved_snapshot_opens_in_duckdb_polars_and_pandas(snapshot, demo, monkeypatch, capsys):
    tables = demo.column("select table_name from duckdb_tables() where schema_name = 'main'")
    assert {*tables, "results"} - {"problems"} <= {path.stem for path in snapshot.glob("*.parquet")}
    rows = Counter()
    for resource in package(snapshot)["resources"]:
        path = snapshot / resource["path"]
        assert {len(pl.read_parquet(path)), len(pd.read_parquet(path)), len(duckdb.read_parquet(str(path)))} == {
            resource["rows"]
        }
        if "split_of" not in resource:
            rows[resource.get("part_of", resource["name"])] += resource["rows"]
    assert rows == {name: demo.one(f"select count(*) from {name}") for name in rows}
    monkeypatch.chdir(snapshot)
    exec((snapshot / "README.md").read_text().split("```python")[1].split("```")[0])
    assert "kernelbot" in capsys.readouterr().out


def test_files_are_sorted_zstd_and_hold_no_code(snapshot):
    results = pq.ParquetFile(snapshot / "results.parquet")
    keys = results.read(["run_key"])[0].to_pylist()
    assert keys == sorted(keys)
    assert results.metadata.row_group(0).column(0).compression == "ZSTD"
    assert not (snapshot / "source_code.parquet").exists()


def test_the_data_package_is_valid_and_describes_everything(snapshot):
    report = frictionless.validate(str(snapshot / "datapackage.json"))
    assert report.valid, report.flatten(["type", "message"])[:5]
    described = package(snapshot)
    assert all(field["description"] for resource in described["resources"] for field in resource["schema"]["fields"])
    assert len(described["sources"]) == len(described["kwh"]["loads"]) == len(SOURCES)
    assert all(source["licence"] and source["attribution"] for source in described["sources"])


def test_a_snapshot_answers_as_the_warehouse_does(snapshot, demo):
    for query in ("from standings_at('2025-10-10') order by all", "from run_manifests order by all"):
        assert Kwh(snapshot).tuples(query) == demo.tuples(query)


def test_verify_finds_one_flipped_bit_or_a_missing_file(snapshot, demo, tmp_path):
    copy = shutil.copytree(snapshot, tmp_path / "copy")
    assert demo.run("verify", copy).code == 0
    for path in [
        copy / name for name in ("results.parquet", "README.md", "datapackage.json", "datapackage.json.sha256")
    ]:
        content = path.read_bytes()
        path.write_bytes(content[:40] + bytes([content[40] ^ 1]) + content[41:])
        assert path.name in verify(copy)[1][0]
        path.write_bytes(content)
    (copy / "records.parquet").unlink()
    missing = demo.run("verify", copy)
    assert (missing.code, "records.parquet is missing" in missing.err) == (1, True)


def everything_in(folder):
    return "".join(str(pq.read_table(path).to_pylist()) for path in Path(folder).glob("*.parquet"))


def test_redistributable_only_leaves_no_trace_of_sol(demo, tmp_path):
    folder = export(demo.home, tmp_path, redistributable_only=True)
    traces = demo.tuples(
        "select columns('_digest$'), comparison_key, author_key, board from results where source = 'sol'"
    )
    content = everything_in(folder)
    assert [trace for trace in {value for row in traces for value in row} if trace in content] == []
    assert "sol" not in [source["source"] for source in package(folder)["sources"]]
    assert Kwh(folder).one("select count(*) from results") == demo.one(
        "select count(*) from results join dim_boards using (source, board) where is_redistributable"
    )


def test_source_filters_on_who_measured_and_code_comes_only_when_asked_for(demo, tmp_path):
    picked = Kwh(export(demo.home, tmp_path, sources=["kernelbot"], with_code=True))
    assert picked.column("select distinct origin from results order by 1") == ["gpumode", "kernelbot"]
    for name in ("operation", "workload", "environment", "protocol", "implementation"):
        digests = f"select distinct {name}_digest from {{}} order by 1"
        assert picked.column(digests.format(f"dim_{name}s")) == picked.column(digests.format("results"))
    hashes = picked.column("select sha256(code) from source_code order by 1")
    assert (
        hashes
        == picked.column("select distinct code_sha256 from fact_attempts where code_sha256 is not null order by 1")
        != []
    )
    with pytest.raises(UsageError, match="who measured"):
        export(demo.home, tmp_path, sources=["gpumode"])


def test_scheduled_snapshots_are_made_only_of_a_change_and_only_the_newest_are_kept(demo, kwh):
    def changed():
        with duckdb.connect(kwh.home.database) as connection:
            connection.execute("update dim_gpus set architecture = architecture || '+'")
        return scheduled_snapshot(kwh.home).message

    def files():
        return {path: path.stat().st_mtime_ns for path in kwh.home.snapshots.rglob("*")}

    kwh.path.mkdir()
    shutil.copy(demo.home.database, kwh.home.database)
    kwh.home.settings_file.write_text("[snapshot]\nkeep = 2")
    by_hand, first = export(kwh.home), scheduled_snapshot(kwh.home).message
    before, again = files(), scheduled_snapshot(kwh.home)
    assert (again.state, again.address, files()) == ("unchanged", first, before)

    (Path(first) / "README.md").write_text("damaged")
    scheduled = [scheduled_snapshot(kwh.home).message, changed()]
    assert sorted(str(path) for path in kwh.home.snapshots.iterdir() if path.is_dir()) == [by_hand, *scheduled]
    assert verify(kwh.home.snapshots / "latest") == (scheduled[-1], [])


def test_a_failed_export_leaves_no_folder_and_the_pointer_where_it_was(demo, kwh, tmp_path):
    kwh.path.mkdir()
    shutil.copy(demo.home.database, kwh.home.database)
    first = Path(export(kwh.home))
    with pytest.raises(WarehouseError, match="is not in"):
        export(kwh.home, with_code=True)
    assert sorted(path.name for path in kwh.home.snapshots.iterdir()) == [first.name, "latest"]
    assert verify(kwh.home.snapshots) == (str(first), [])


@pytest.mark.slow
def test_a_snapshot_goes_to_s3_and_is_verified_there(demo, monkeypatch):
    import s3fs

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        endpoint = "http://{}:{}".format(*server.get_host_and_port())
        for name, value in {"ENDPOINT_URL": endpoint, "ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy"}.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        store = s3fs.S3FileSystem(skip_instance_cache=True)
        store.mkdir("bucket")
        location = demo.run("export", "s3://bucket/kernels").out.strip()
        assert verify("s3://bucket/kernels") == (location, [])
        store.pipe_file(f"{location}/results.parquet", b"other")
        assert verify(location)[1] == ["results.parquet is damaged: it does not match its checksum."]
        with pytest.raises(WarehouseError, match="s3://absent"):
            export(demo.home, "s3://absent")
    finally:
        server.stop()


@pytest.mark.parametrize("number", ["1", "2"])
def test_every_question_is_answered_from_an_older_release_with_one_note(number, tmp_path, demo):
    snapshot, database = Kwh(ROOT / "tests" / "formats" / number / "snapshots"), Kwh(tmp_path)
    with duckdb.connect(database.home.database) as connection:
        for name in {path.name.partition(".")[0] for path in snapshot.path.glob("*/*.parquet")}:
            files = list(map(str, snapshot.path.glob(f"*/{name}.*parquet")))
            connection.execute(f"create table {name} as from read_parquet(?)", [files])
        if number == "1":  # Its own views must go on reading its own tables, of which only one has this column.
            connection.execute("create view own as select is_skipped from fact_runs, fact_attempts")
        else:
            connection.execute(f"{published_macros()}; {macro_statement(read_models('marts')['standings_at'])}")
    key = snapshot.one("select min(run_key) from results where is_eligible")
    board, author = snapshot.tuples("select board, author from standings order by all")[0]
    asked = [
        *(["leaderboard"], ["leaderboard", board], ["list"]),
        *(["find", "gemm"], ["show", key], ["compare", key, key], ["profile", demo.path / "trace.json"]),
        ["estimate", "gemm", "--gpu=h100", "--dtype=bf16", "m=100", "n=4096", "k=4096"],
        *(["sql", "from timing_faults"], ["sql", ".tables"]),
    ]
    for command in asked:
        for home, advice in ((snapshot, "Export a newer one."), (database, "Run `kwh build`.")):
            done = home.run(*command)
            assert (done.code, done.err.count(advice)) == (0, 1) and "timing_faults" in done.err, (command, done.err)
    # These read views that a release's database has, and that this one, which is made from a snapshot, lacks.
    assert snapshot.run("steps", board, author).code == snapshot.run("changes").code == 0
    assert snapshot.run("report", "--out", tmp_path / "report.html").code == 0
    for home in (snapshot, database):
        unknown = home.run("show", f"aiter:{'0' * 22}")
        assert unknown.code and "unexpected" not in unknown.err and "0" * 22 in unknown.err
    with pytest.warns(warehouse.WarehouseWarning, match="An older version built the warehouse"):
        assert warehouse.query("from own" if number == "1" else "from timings", home=database.path).height
    assert not demo.run("leaderboard").err


ASK_EACH = """
import duckdb, json, sys
client = duckdb.connect()
client.execute(open("views.sql", encoding="utf-8").read())
print(json.dumps([client.sql(f"select count(*) from ({query})").fetchall()[0][0] for query in json.load(sys.stdin)]))
"""


@pytest.mark.parametrize("client", ["", Path(sys.prefix) / "oldest-client"], ids=["installed", "oldest"])
def test_views_sql_gives_plain_duckdb_every_name_and_the_cookbook(snapshot, demo, client):
    if client and not client.exists():
        pytest.skip(".ci/run installs the oldest client")
    recipes = re.findall(r"```sql\n(.*?);?\s*```", (ROOT / "docs" / "cookbook.md").read_text(), re.S)
    queries = [
        *recipes,
        *(f"from {name}" for name in demo.column("show tables") if name not in ("problems", "source_files")),
    ]
    printed = subprocess.check_output(
        [sys.executable, "-c", ASK_EACH],
        input=json.dumps(queries).encode(),
        cwd=snapshot,
        env=os.environ | {"PYTHONPATH": str(client)},
    )
    with warehouse.connect(demo.path) as connection:
        assert json.loads(printed) == [len(connection.sql(query)) for query in queries]
