"""Liger-Kernel's benchmark CSV files: speed and peak memory, with their quantiles."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from warehouse.ingest.readers import PLACE, PROBLEM
from warehouse.ingest.readers.text import Record, as_text
from warehouse.sources import made_up
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms
from warehouse.sources.table import Table

FILES = ("all_benchmark_data.csv", "all_benchmark_data_cutile.csv", "all_benchmark_data_cutedsl.csv")
SUBJECT = ("kernel_name", "kernel_provider", "kernel_operation_mode", "metric_name", "x_name", "x_value", "gpu_name")
QUANTILES = ("y_value_50", "y_value_20", "y_value_80")
REQUIRED = (*SUBJECT, *QUANTILES, "metric_unit", "extra_benchmark_config_str", "timestamp", "liger_version")
OPTIONAL = ("x_label",)
ISO_TIME = "iso_timestamp"


def parse(body: bytes) -> Any:
    """The cells, with numbers and dates respelt the one way that staging reads."""
    from warehouse.ingest.readers.csv_table import read_table

    sheet = read_table(body, REQUIRED, OPTIONAL).with_plain_numbers(QUANTILES, ["x_value"])
    sheet = sheet.mapped("x_value", lambda text: re.sub(r"^(\d+)\.0*$", r"\1", text))
    return sheet.mapped("timestamp", sheet.iso_times("timestamp").get, into=ISO_TIME).rows


# `parse` checks the header, and staging the cells. The key lacks the time: a row that was measured again is not lost.
TABLES = {
    "sheet": Table(
        columns={},
        optional=dict.fromkeys([*REQUIRED, *OPTIONAL, ISO_TIME], str),
        key=(*SUBJECT, "extra_benchmark_config_str"),
        parse=parse,
    )
}


def fetch(job: Fetch) -> None:
    from warehouse.sources.table_landing import land_document

    for name, document in job.changed_files(_is_sheet, FILES):
        land_document(job.landing, name, document, TABLES)


def _is_sheet(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def split(kind: str, body: bytes) -> Iterator[Record]:
    """What `parse` gives, row by row. Builds do not use it."""
    for cells in parse(body).to_pylist():
        place, time, problem = cells.pop(PLACE), cells.pop(ISO_TIME), cells.pop(PROBLEM)
        yield Record(place, as_text({"cells": cells, "time": time, "problem": problem}))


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
    tables=TABLES,
    kernelindex_name="liger-kernel",
)
