"""Opening a database wherever it is, and whoever else has it open."""

import gc
import subprocess
import sys
import tempfile

import pytest

from warehouse.connection import connect
from warehouse.core.database import attach, column, scratch_connection
from warehouse.errors import WarehouseError


def write(path, sql):
    with scratch_connection() as connection:
        attach(connection, path, "draft", "storage_version 'v1.4.0'")
        connection.execute(f"use draft; {sql}; checkpoint draft; use memory; detach draft")


@pytest.mark.parametrize("name", ["why?", "a?b=c/d?", "a*[b]", "#1 100%20", 'it\'s "mine"'])
@pytest.mark.parametrize("temporary", ["temporary", "missing"])
def test_a_database_is_created_changed_and_read_at_any_path(tmp_path, monkeypatch, name, temporary):
    home = tmp_path / name
    home.mkdir(parents=True)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / temporary))
    before = set(tmp_path.rglob("*"))
    write(home / "warehouse.duckdb", "create table numbers as select 1 as n")
    write(home / "warehouse.duckdb", "insert into numbers values (2)")
    with connect(home) as connection:
        assert column(connection, "from numbers order by n") == [1, 2]
        versions = "select tags['storage_version'] from duckdb_databases() where database_name = 'warehouse'"
        assert column(connection, versions) == ["v1.4.0+"]
    gc.collect()
    assert set(tmp_path.rglob("*")) - before == {home / "warehouse.duckdb"}


def test_a_client_that_holds_the_database_read_write_is_named_as_the_cause(tmp_path):
    write(tmp_path / "warehouse.duckdb", "create table numbers as select 1 as n")
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, tmp_path / "warehouse.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdout.readline()
        with pytest.raises(WarehouseError, match="Close it, or open it read-only") as refusal:
            connect(tmp_path)
    assert "kwh build" not in str(refusal.value)
    connect(tmp_path).close()


def test_a_damaged_database_is_to_be_built_again(tmp_path):
    (tmp_path / "warehouse.duckdb").write_bytes(b"damaged" * 4096)
    with pytest.raises(WarehouseError, match="Run `kwh build`"):
        connect(tmp_path)
