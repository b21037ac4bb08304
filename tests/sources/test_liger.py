"""Liger-Kernel's CSV files, as upstream writes them and as people save them."""

import csv
import json

import pytest

from tests.given import liger_row, sheet
from warehouse.errors import BadInputError
from warehouse.sources.liger import FILES, QUANTILES, split

ROWS = [liger_row(), liger_row(4096, 1234.5678, timestamp="2025-04-05 06:07:08")]
CLEAN = sheet(*ROWS)


@pytest.fixture(scope="module")
def liger(built):
    def arrange(upstream):
        main = sheet(
            liger_row(1),
            liger_row(1, 0.9, kernel_provider="huggingface"),
            liger_row(1, 2048.5, metric_name="memory", metric_unit="MB"),
            liger_row(2, "nan"),
            liger_row(
                "llama_3",
                kernel_operation_mode="no-grad-forward",
                extra_benchmark_config_str='{"mode": "full", "T": null, "bias": true}',
            ),
            liger_row(3, "quick"),
            liger_row(4, timestamp="March"),
            liger_row(5, metric_unit="furlongs"),
        )
        upstream.files[f"liger/{FILES[0]}"] = (main + "rms_norm,liger\n").encode()
        upstream.files[f"liger/{FILES[1]}"] = sheet(liger_row(1, kernel_name="rope")).encode()
        upstream.files[f"liger/{FILES[2]}"] = sheet(
            liger_row(1, 2.0, metric_name="latency", metric_unit="us"),
            liger_row(1, 3.0, metric_name="reserved", metric_unit="MB"),
        ).encode()

    return built(arrange, "liger")


def test_sibling_files_are_read_and_no_provider_or_kernel_shares_an_implementation(liger):
    names = liger.column("select implementation from dim_implementations order by 1")
    assert names == ["huggingface rms_norm 0.5.10", "liger rms_norm 0.5.10", "liger rope 0.5.10"]


def test_speed_is_in_nanoseconds_with_its_quantiles_and_memory_in_mib(liger):
    query = (
        "select statistic, m.value from fact_measurements as m semi join (from results "
        "where board = 'rope') using (run_key)"
    )
    assert liger.mapping(query) == {"median": 512_300, "p20": 501_200, "p80": 523_400}
    assert liger.tuples("select value, unit, latency_ns, rank from results where metric = 'peak_memory'") == [
        (2048.5, "MiB", None, 1)
    ]


def test_a_new_metric_with_a_known_unit_has_its_own_cohort_whatever_its_name(liger):
    query = "select metric, value, unit, cohort_size from results where value in (2000, 3) order by 1"
    assert liger.tuples(query) == [("latency", 2000, "ns", 1), ("reserved", 3, "MiB", 1)]


def test_nan_is_a_run_without_a_value(liger):
    assert liger.column("select ineligible_reason from results where value is null") == ["MISSING_PRIMARY_METRIC"]


def test_the_mode_column_is_trusted_and_no_dtype_is_guessed(liger):
    assert liger.tuples("select workload, dtypes from results where mode = 'no-grad-forward'") == [
        ("H=llama_3 bias=true", [])
    ]


def test_bad_rows_are_rejected_by_line(liger):
    assert liger.mapping("select split_part(locator, ', ', 2), detail from rejected_rows") == {
        "line 7": "y_value_50 cannot be read: quick",
        "line 8": "timestamp cannot be read: March",
        "line 9": "the metric and its unit cannot be read: speed in furlongs",
        "line 10": "the row has 2 cells and the header 15",
    }


def test_an_overwritten_row_stays_as_a_withdrawn_run_and_is_not_held_back(upstream, kwh):
    for day in (20, 21):
        upstream.files[f"liger/{FILES[0]}"] = sheet(
            *(liger_row(n, timestamp=f"2025-03-{day}") for n in range(20))
        ).encode()
        kwh.land("liger")
    assert kwh.build().mapping("select ineligible_reason, count(*) from results group by 1") == {
        None: 20,
        "WITHDRAWN": 20,
    }


def read(content):
    """What staging gets from the file."""
    records = [
        json.loads(record.text) for record in split("", content if isinstance(content, bytes) else content.encode())
    ]
    return [{**record, "cells": {**record["cells"], "timestamp": None}} for record in records]


def respelt(delimiter=",", **respell):
    rows = [{name: respell.get(name, str)(value) for name, value in row.items()} for row in ROWS]
    return sheet(*rows, delimiter=delimiter)


def dated(form):
    from datetime import datetime

    return respelt(timestamp=lambda text: datetime.fromisoformat(text).strftime(form))


HEADER, BODY = CLEAN.split("\r\n", 1)
SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "decimal commas": respelt(";", **dict.fromkeys(QUANTILES, lambda value: str(value).replace(".", ","))),
    "thousands separators": respelt(x_value="{:,}".format, y_value_50="{:,}".format),
    "whole numbers with decimals": respelt(x_value="{:.1f}".format),
    "tabs": respelt("\t"),
    "all quoted": sheet(*ROWS, quoting=csv.QUOTE_ALL),
    "old line ends": CLEAN.replace("\r\n", "\r"),
    "header case and spacing": " " + HEADER.replace("_", " ").title().replace(",", " , ") + "\n" + BODY,
    "reordered columns": sheet(*(dict(reversed(row.items())) for row in ROWS)),
    "empty rows": CLEAN.replace("\r\n", "\r\n\r\n,,,\r\n"),
    "a title": 'sep=,\n"My benchmarks, March\n\n' + CLEAN,
    "a repeated header": CLEAN + HEADER,
    "day first": dated("%d/%m/%Y %H:%M:%S"),
    "month first": dated("%m/%d/%y %I:%M:%S %p"),
    "dotted": dated("%d.%m.%Y %H:%M:%S"),
    "month names": dated("%d %b %Y %H:%M:%S"),
    "year first": dated("%Y/%m/%d %H:%M:%S"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(content):
    assert read(content) == read(CLEAN)
    assert [(row["time"], row["cells"]["y_value_50"]) for row in read(content)] == [
        ("2025-03-24T15:31:39", "0.5123"),
        ("2025-04-05T06:07:08", "1234.5678"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            sheet(liger_row(timestamp="03/04/2025 10:00")),
            '"03/04/2025 10:00" on line 2 is ambiguous: .* day from month',
        ),
        (sheet(liger_row(timestamp="13/04/2025"), liger_row(timestamp="04/13/2025")), "has the day first and"),
        (sheet(liger_row(**dict.fromkeys(QUANTILES, "1.234")), delimiter=";"), '"1.234" on line 2 is ambiguous'),
        (CLEAN.replace("y_value_50", "median"), 'no column "y_value_50"'),
        (CLEAN.replace("x_label", "Y Value 50"), '"y_value_50" twice'),
        (b"PK\x03\x04", "workbook"),
        (CLEAN.encode("utf-16-be"), "UTF-16 with a byte-order mark"),
        (b"", "empty"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(content)


def test_a_quoted_cell_may_span_lines_and_a_stray_quote_spoils_only_its_own_row():
    config = json.dumps({"M": 2048, "eps": 1e-6}, indent=2)
    content = sheet(liger_row(1, extra_benchmark_config_str=config), liger_row(2)) + '"rms_norm,liger\r\n' + BODY
    rows = {record.place: json.loads(record.text) for record in split("", content.encode())}
    assert [(place, row["problem"] is None) for place, row in rows.items()] == [
        ("line 2", True),
        ("line 6", True),
        ("line 7", False),
        ("line 8", True),
        ("line 9", True),
    ]
    assert rows["line 2"]["cells"]["extra_benchmark_config_str"] == config


def test_a_saved_copy_adds_no_run_and_changes_no_digest(kwh, tmp_path):
    for name in ("clean", "decimal commas", "UTF-16"):
        content = SAVED.get(name, CLEAN)
        (tmp_path / f"{name}.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    before = kwh.land("liger", tmp_path / "clean.csv").build().column("select run_digest from results order by 1")
    assert kwh.land("liger", tmp_path).build().column("select run_digest from results order by 1") == before
    assert kwh.column("select rows_kept from load_report") == [2] * 4
