"""CSV and Parquet files landed as tables."""

import random
from datetime import UTC, datetime

import pytest

from tests.given import parquet
from tests.kwh import Kwh
from tests.toy import timings_model, toy
from tests.upstream import KERNELBOT
from warehouse import WarehouseError
from warehouse.ingest.readers import csv_table
from warehouse.plugin import Table, check_source
from warehouse.sources import SOURCES

TYPED = Table(
    {"library": str, "m": int, "value": float}, {"at": datetime, "bias": bool}, keeps_rest=True, skipped=["code"]
)
MODELS = {"cells": "-- rejects: what cannot be read\nselect * from with_last_version('raw_sheet')"}
ROW = {
    "library": "ours",
    "m": 4096,
    "value": 1234.5,
    "at": datetime(2026, 3, 24, tzinfo=UTC),
    "bias": True,
    "tile": "8",
}
FILES = {
    "plain.csv": b"library,m,value,at,bias,tile\nours,4096,1234.5,2026-03-24,true,8\n",
    "saved.csv": "Mine\r\n\r\nLibrary;M;Value;At;Bias;tile\r\nours;4.096;1.234,5;24.03.2026;TRUE;8\r\n".encode(
        "utf-16"
    ),
    "typed.parquet": parquet(ROW | {"code": "left upstream"}),
    "texts.parquet": parquet({name: str(value) for name, value in ROW.items()}),
}


@pytest.mark.parametrize("place", ["folder", "hub"])
def test_every_form_of_a_file_gives_the_same_typed_row(upstream, tmp_path, place):
    (tmp_path / "files").mkdir()
    for name, content in FILES.items():
        (tmp_path / "files" / name).write_bytes(content)
    upstream.dataset.update(FILES)
    address = tmp_path / "files" if place == "folder" else f"hf://datasets/{KERNELBOT}"
    checked = check_source(toy(tmp_path / "sql", tables={"sheet": TYPED}, **MODELS), tmp_path / "check", address)
    cells = Kwh(checked.folder).rows(
        "select library, m, value, \"at\", bias, rest ->> 'tile' as tile from models.cells"
    )
    assert (cells, checked.rejected) == ([ROW] * len(FILES), {})
    assert not any(b"left upstream" in path.read_bytes() for path in checked.folder.glob("raw/*/*/table-*"))


def test_a_parquet_file_is_read_from_a_plain_url(upstream, tmp_path):
    upstream.files["sweep.parquet"] = FILES["typed.parquet"]
    checked = check_source(toy(tmp_path / "sql"), tmp_path / "check", f"{upstream.url}/files/sweep.parquet")
    assert checked.filled == {"timings": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"library,value\nours,1\n", 'a.csv: it has no column "m"'),
        ("a.parquet", parquet({"library": "ours"}), 'a.parquet has no column "m"'),
        ("a.parquet", b"library,m\n" * 9, "a.parquet is not readable Parquet"),
    ],
    ids=["csv", "parquet", "not parquet"],
)
def test_a_file_of_another_kind_lands_nothing(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WarehouseError, match=cause):
        check_source(toy(tmp_path / "sql"), tmp_path / "check", tmp_path / name)


@pytest.mark.parametrize(("key", "states"), [((), ["landed", "held"]), (("m",), ["held", "held"])])
def test_the_shrink_guard_goes_by_the_key_or_else_by_the_number_of_rows(kwh, tmp_path, monkeypatch, key, states):
    tables = {"sheet": Table({"library": str, "m": int, "value": float}, key=key)}
    model = timings_model(gpu="'B200'", unit="'ms'", status=None)
    monkeypatch.setitem(SOURCES, "toy", toy(tmp_path / "sql", tables=tables, sweep=model))

    def land(sizes):
        (tmp_path / "a.parquet").write_bytes(parquet(*({"library": "ours", "m": m, "value": 1.0} for m in sizes)))
        return kwh.ingest("toy", tmp_path / "a.parquet").state

    assert [land(range(40)), land(range(100, 140)), land(range(5))] == ["landed", *states]


def test_the_fast_reader_of_csv_gives_what_the_careful_one_does_or_stands_aside(monkeypatch):
    chance, used = random.Random(5), 0
    plain, odd = (
        ["x", "1.5", '"a,b"', " µ ", '"say ""hi"""', ""],
        [' "q"', '"open', 'a"b', '"a"b', '"a\nb"', "A", "B", "x,y", "\r"],
    )
    for _ in range(400):
        rows = [",".join(chance.choice(odd if chance.random() < 0.1 else plain) for _ in "ab") for _ in range(3)]
        rows = [chance.choice([row] * 20 + ["", "A, b"]) for row in rows]
        body = (chance.choice(["\n", "\r\n"]).join(["a,b", *rows]) + chance.choice(["", "\n"])).encode()
        if fast := csv_table._read_regular(body, ["a", "b"], []):
            used += 1
            with monkeypatch.context() as patch:
                patch.setattr(csv_table, "_read_regular", lambda *_: None)
                assert fast.rows.to_pylist() == csv_table.read_table(body, ["a", "b"]).rows.to_pylist(), body
    assert 100 < used < 400
