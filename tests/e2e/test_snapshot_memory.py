"""Exporting a table that is larger than the memory limit."""

from pathlib import Path

import duckdb
import polars as pl
import pytest

from warehouse.build.models import Model
from warehouse.errors import WarehouseError
from warehouse.snapshots.tables import write_table

ROWS = 1_000_000
VIEW = Model(Path("workloads.sql"), "", "", {"grain": "key", "materialize": "view"}, {})


@pytest.fixture
def connection(tmp_path):
    """Like dim_workloads: a few contests' rows, then the libraries' many."""
    with duckdb.connect(tmp_path / "warehouse.duckdb", config={"threads": 2}) as opened:
        opened.execute(f"""
            create table few as select md5('a') as key, 'b' as manifest;
            create view workloads as
            from few union all select md5(range::varchar) as key, repeat(key, 4) from range({ROWS})
        """)
        yield opened


def test_a_union_is_sorted_by_spilling(connection, tmp_path):
    connection.execute("set memory_limit = '170MB'")
    table = write_table(connection, VIEW, "from workloads", tmp_path)
    keys = pl.read_parquet(table.path, columns=["key"])["key"]
    assert len(keys) == table.row_count == ROWS + 1
    assert keys.is_sorted()


def test_too_little_memory_names_the_file_and_the_setting(connection, tmp_path):
    connection.execute("set memory_limit = '10MB'")
    with pytest.raises(WarehouseError, match=r"workloads\.parquet ran out of memory\. Raise memory_limit"):
        write_table(connection, VIEW, "from workloads", tmp_path)
