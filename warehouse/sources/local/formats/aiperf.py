"""The CSV of aiperf and genai-perf: a table of statistics, and one of single values. Each name has its unit."""

import re

from warehouse.core.units import NS_PER_UNIT
from warehouse.errors import BadInputError
from warehouse.sources.local.case import Case, File, axis_name
from warehouse.sources.local.formats.sheets import measure, plain_rows, whole_sheet
from warehouse.sources.local.serving import ServingRun, serving_cases
from warehouse.sources.local.units import parse_unit

HEADER = re.compile(r'(?im)^(?:.{0,200}[,;\t])??[ "]{0,9}(?:metric|endpoint)[ "]{0,9}(?:[,;\t].*|\r?)$')
TPOT, TTFT = "inter_token_latency", "time_to_first_token"
READ = (TPOT, TTFT, "output_token_throughput", "input_sequence_length", "output_sequence_length")
COUNTS = ("request_count", "error_request_count")


def read(file: File) -> list[Case]:
    found = _means(file)
    if TPOT not in found:
        raise BadInputError('it has no row "Inter Token Latency". Add aiperf\'s CSV, of a run with --streaming.')
    tpot_ms, ttft_ms, throughput, input_tokens, output_tokens = map(found.get, READ)
    passed, failed = (found.get(name, 0) for name in COUNTS)
    run = ServingRun(
        "its run",
        "aiperf",
        "mean",
        tpot_ms,
        ttft_ms,
        throughput,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        failed_share=failed / (passed + failed) if failed else 0,
    )
    return serving_cases(file, [run])


def _means(file: File) -> dict[str, float]:
    """With times in milliseconds. A table of the GPUs' telemetry may follow, which is not read."""
    headers, found = list(HEADER.finditer(file.text)), dict[str, float]()
    for header, end in zip(headers, [*(each.start() for each in headers[1:]), None], strict=False):
        if "endpoint" in header[0].lower():
            continue
        column, above = "avg" if "avg" in header[0].lower() else "value", file.text.count("\n", 0, header.start())
        sheet = whole_sheet(file.text[header.start() : end], ["metric", column], lines_before=above)
        for place, row in plain_rows(file, sheet, [column], []):
            title, _, unit = row["metric"].partition("(")
            if (name := axis_name(title)) not in (*READ, *COUNTS):
                continue
            if name in found:
                raise BadInputError(f'{place}: it has "{title.strip()}" twice. Add each run as a file of its own.')
            if (value := measure(place, column, row[column])) is not None:
                found[name] = value * _in_ms(place, unit.strip(") ")) if name in (TPOT, TTFT) else value
    return found


def _in_ms(place: str, spelt: str) -> float:
    if not (unit := parse_unit(spelt)) or unit.metric != "latency":
        raise BadInputError(f'{place}: "{spelt[:40]}" is no unit of time.')
    return NS_PER_UNIT[unit.name] / 1e6
