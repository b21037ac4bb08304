"""KernelBot's tables land whole, in bounded memory, whatever their columns hold."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.given import case, flat, per_shape
from warehouse.core.limits import MIB
from warehouse.ingest.fetch import regroup


def land(kwh, tmp_path, table, **options):
    """The table as raw has it, once that is known to be the whole of the upstream's."""
    path = tmp_path / "submissions.parquet"
    pq.write_table(table, path, **options)
    (landed,) = kwh.land("kernelbot", path, accept_shrink=not len(table)).loads("kernelbot")[0].glob("table-*.parquet")
    found, expected = pq.read_table(landed), pq.read_table(path).drop_columns("code")
    plain = pa.schema(f.with_type(f.type.value_type) if pa.types.is_dictionary(f.type) else f for f in found.schema)
    assert found.schema == expected.schema and found.cast(plain).equals(expected.cast(plain))
    return pq.read_metadata(landed)


def table_of(rows):
    return pa.Table.from_struct_array(pa.array(rows))


@pytest.mark.parametrize("repeated", [True, False], ids=["repeated", "distinct"])
def test_long_error_texts_land_in_row_groups_of_bounded_size(kwh, tmp_path, monkeypatch, repeated):
    def failed(number):
        text = f"{0 if repeated else number:08}" * 4096 if number > 300 else None
        return per_shape(number, [case(error=text or "")], run_meta={"stderr": text})

    monkeypatch.setattr(regroup, "BATCH_BYTES", MIB)
    metadata = land(kwh, tmp_path, table_of([failed(number) for number in range(500)]))
    sizes = [metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups)]
    assert sum(sizes) > 12 * MIB and max(sizes) < 2 * MIB


@pytest.mark.parametrize(
    "options",
    [{}, {"row_group_size": 7}, {"use_dictionary": False, "column_encoding": {"file_name": "DELTA_BYTE_ARRAY"}}],
    ids=["default", "small groups", "delta"],
)
def test_nulls_and_nested_values_land_as_they_came(kwh, tmp_path, monkeypatch, options):
    def row(number):
        meta = {"tags": ["a"] * (number % 3), "inner": {"a": number, "b.c": None} if number % 2 else None, "no": None}
        changes = {"run_meta": meta if number % 5 else None, "run_compilation": None, "notes": [{"a": "x", "b": 1}]}
        return per_shape(
            number, file_name=f"{number}.py" * 50, **changes, **({} if number % 4 else {"run_result": None})
        )

    monkeypatch.setattr(regroup, "BATCH_BYTES", 4096)
    monkeypatch.setattr(regroup, "PIECE_BYTES", 512)
    table = table_of([row(number) for number in range(1, 40)])
    land(kwh, tmp_path, table.append_column("category", table["file_name"].dictionary_encode()), **options)


def test_a_file_with_no_rows_lands_once_that_is_accepted(kwh, tmp_path):
    assert land(kwh, tmp_path, table_of([flat(1)])[:0]).num_rows == 0


@pytest.mark.parametrize("row", [flat, per_shape])
@pytest.mark.parametrize("with_code", [False, True])
def test_a_time_in_the_wrong_unit_is_left_for_the_build_to_judge(kwh, tmp_path, row, with_code):
    times = pa.array([1_780_000_000_000, 1_780_000_000_000_000_000], pa.timestamp("ms"))
    table = table_of([row(1), row(2)]).drop_columns("submission_time").append_column("submission_time", times)
    pq.write_table(table, tmp_path / "a.parquet")
    (load,) = kwh.land("kernelbot", tmp_path / "a.parquet", with_code=with_code).loads("kernelbot")
    assert pq.read_table(load / "table-001.parquet")["submission_time"].combine_chunks().equals(times)
