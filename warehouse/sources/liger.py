"""Liger-Kernel's benchmark CSV files: speed and peak memory, with their quantiles."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from warehouse.readers.text import Record, as_text, parse_record
from warehouse.sources import made_up
from warehouse.sources.fields import fields_of, reading
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms

FILES = ("all_benchmark_data.csv", "all_benchmark_data_cutile.csv", "all_benchmark_data_cutedsl.csv")
SUBJECT = ("kernel_name", "kernel_provider", "kernel_operation_mode", "metric_name", "x_name", "x_value", "gpu_name")
QUANTILES = ("y_value_50", "y_value_20", "y_value_80")
REQUIRED = (*SUBJECT, *QUANTILES, "metric_unit", "extra_benchmark_config_str", "timestamp", "liger_version")
OPTIONAL = ("x_label",)


def fetch(job: Fetch) -> None:
    for name, document in job.changed_files(_is_sheet, FILES):
        with reading(name):
            rows = [parse_record(record) for record in split("", document.body)]
        cells = [row["cells"] for row in rows]
        job.landing.note_fields("row", fields_of(cells), REQUIRED + OPTIONAL)
        # Without the time: a row that upstream measured again and overwrote is not a lost one.
        keys = [as_text([row.get(field) for field in (*SUBJECT, "extra_benchmark_config_str")]) for row in cells]
        job.landing.add_documents(name, "sheet", [document], keys)


def _is_sheet(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def split(kind: str, body: bytes) -> Iterator[Record]:
    """Each row's cells, with numbers and dates respelt the one way that staging reads."""
    from warehouse.readers.spellings import decimal_mark, iso_times, plain_number
    from warehouse.readers.spreadsheet import read_sheet

    sheet = read_sheet(body, REQUIRED, OPTIONAL)
    sound = {line: row for line, row in sheet.rows.items() if line not in sheet.problems}
    mark = decimal_mark([(line, row[name]) for line, row in sound.items() for name in QUANTILES], sheet.delimiter)
    times = iso_times([(line, row["timestamp"]) for line, row in sound.items()])
    for line, row in sheet.rows.items():
        if line in sound:
            row.update({name: plain_number(row[name], mark) for name in QUANTILES})
            row["x_value"] = re.sub(r"^(\d+)\.0*$", r"\1", plain_number(row["x_value"], mark))
        record = {"cells": row, "time": times.get(row.get("timestamp", "")), "problem": sheet.problems.get(line)}
        yield Record(f"line {line}", as_text(record))


def sample() -> Mapping[str, bytes]:
    lines = [",".join(REQUIRED)]
    for provider, cost in zip(made_up.AUTHORS, (1.0, 2.3), strict=False):
        for size in (1024, 4096):
            for metric, unit, value in (("speed", "ms", size * cost / 9e4), ("memory", "MB", size * cost / 30)):
                subject = f"made_up_norm,{provider},full,{metric},H,{size},NVIDIA B200"
                quantiles = f"{value},{value * 0.98},{value * 1.02}"
                lines.append(f'{subject},{quantiles},{unit},"{{""M"": 2048}}",2026-02-01 12:00:00,0.0.0')
    return {FILES[0]: "\n".join(lines).encode()}


SOURCE = Source(
    name="liger",
    address="https://raw.githubusercontent.com/linkedin/Liger-Kernel/main/benchmark/data/",
    cron="50 3 * * *",
    terms=Terms(
        title="Liger-Kernel benchmarks",
        url="https://github.com/linkedin/Liger-Kernel",
        licence="BSD-2-Clause",
        licence_url="https://opensource.org/license/bsd-2-clause",
        attribution="Liger-Kernel, Copyright 2024 LinkedIn Corporation",
        rights="May be redistributed with the copyright notice and the licence.",
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    split=split,
    kernelindex_name="liger-kernel",
)
