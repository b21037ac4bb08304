"""Telling a file's format from its head. Each needs evidence of its own, and none takes what the others leave."""

import re

from warehouse.errors import BadInputError
from warehouse.ingest.readers.spreadsheet import HEADER_WITHIN_LINES, words_of
from warehouse.sources.local.case import axis_name
from warehouse.sources.local.formats.columns import value_unit
from warehouse.sources.local.formats.triton import is_triton
from warehouse.sources.local.formats.tritonbench import is_tritonbench_header

FORMATS = (
    *("sol", "nvbench", "google-benchmark", "pytest-benchmark", "popcorn", "kernelbot"),
    *("cutlass", "hipblaslt-bench", "tritonbench", "triton", "csv"),
    *("nccl-tests", "nsys", "rocprof", "ncu", "vllm-bench", "sglang-bench", "aiperf"),
)
HEAD = 64 * 1024
# The first format whose keys are all there is the one.
JSON_KEYS = [
    ("pytest-benchmark", {"machine_info"}),
    ("pytest-benchmark", {"benchmarks", "fullname", "stats"}),
    ("sol", {"tolerance"}),
    ("nvbench", {"devices", "benchmarks"}),
    ("nvbench", {"benchmarks", "axes"}),
    ("popcorn", {"leaderboard", "runs"}),
    ("google-benchmark", {"benchmarks"}),
]
# A log may start with any amount of compiler output, so it is searched to its end. These take linear time.
LOG_MARKS = {
    "popcorn": r"⏱| failed testing|\*\*\w[^\n*]{0,60} on (GitHub|Modal)\b|# Running failed",
    "kernelbot": r"benchmark(-count|\.\d{1,9}\.spec):|test-count:|Benchmark \d{1,9}: [\d.]{1,20} ms",
    "hipblaslt-bench": r"hipblaslt-Gflops",
    "cutlass": r"CSV Results:|Operation ?_?Kind\b",
}
NVBENCH = "NVBench's {}. Run it with `--json FILE`, and add that."
GOOGLE = "Google Benchmark's {}. Run it with `--benchmark_out=FILE --benchmark_out_format=json`, and add that."
OTHER_OUTPUTS = [
    ({"benchmark", "device_name", "skipped"}, NVBENCH.format("CSV")),
    ({"samples", "cpu_time", "noise", "gpu_time"}, NVBENCH.format("Markdown")),
    ({"name", "iterations", "real_time", "time_unit"}, GOOGLE.format("CSV")),
    ({"benchmark", "time", "cpu", "iterations"}, GOOGLE.format("console output")),
    ({"min", "max", "mean", "stddev", "iqr", "outliers"}, "pytest-benchmark's table. Add its `--benchmark-json FILE`."),
]
# In lower case, with a space for each run of other characters than letters, digits and line ends.
MARKS = {
    "nsys": r"time total time (\w+ )?(instances|num calls|count|calls|operations)|duration \w+ corrid"
    r"|instances [^\n]{0,200}total time|total time [^\n]{0,200}instances",
    "rocprof": r"total ?duration ?ns|kernelname gpu id|dispatch id .{0,200}kernel name|kernel name correlation id",
    "ncu": r"prof connected to process|id process id|metric (name metric unit|unit metric name)|gpu time duration sum",
    "nccl-tests": r"nthread \d+ ngpus \d+|size count type .{0,30}time algbw busbw",
    "aiperf": r"metric avg min max|nvidia (aiperf|genai perf)|request throughput\s+unit requests sec"
    r"|(?s:\A(?=.*inter token latency \ws?\b).*)(metric [^\n]{0,99}avg|avg [^\n]{0,99}metric)",
    "sglang-bench": r"(?s)\A(?=.*total input tokens \d).*(server info|random input len|traffic request rate \w+\nmax)",
    "vllm-bench": r"total input tokens \d",
}
LATE_MARKS = {"ncu": '"ID","Process ID"', "nccl-tests": "(elements)  "}
"""Their tables may follow any amount of other output."""


def format_of(text: str, given: str | None = None) -> str:
    """Some tools' shares, counts and totals would pass for axes and times, so --as cannot overrule their marks."""
    words = re.sub(r"[^a-z0-9\n]+", " ", text[:HEAD].lower()).replace(" \n", "\n").replace("\n ", "\n")
    marked = next((name for name, mark in MARKS.items() if re.search(mark, words)), None)
    marked = marked or next((name for name, mark in LATE_MARKS.items() if mark in text), None)
    if (marked, given) == ("rocprof", "nsys"):  # They are the same kind of summary.
        return "rocprof"
    if marked and given in FORMATS and given not in MARKS:
        raise BadInputError(f"it is in the format {marked}, and not {given}. Leave out --as.")
    return given or marked or _told_by_layout(text)


def _told_by_layout(text: str) -> str:
    if not (head := text.lstrip()[:HEAD].replace("\r\n", "\n").replace("\r", "\n")):
        raise BadInputError("it is empty.")
    keys = set(re.findall(r'"(\w{1,20})" ?:', head)) if re.search(r"(?m)^[ \t]{0,20}(\[\s{0,99})?\{", head) else set()
    if "⏱" not in head and (found := next((name for name, needed in JSON_KEYS if needed <= keys), None)):
        return found
    if "definition" in keys:
        raise BadInputError("it looks like FlashInfer's traces. Land those with `kwh ingest flashinfer --from`.")
    lines = head.splitlines()[:HEADER_WITHIN_LINES]
    headers = [set(map(axis_name, words_of(line))) for line in lines]
    if any({"operationkind", "operation_kind"} & names and "disposition" in names for names in headers):
        return "cutlass"
    if any(map(is_tritonbench_header, lines)):
        return "tritonbench"
    if any("value" in names and len(names) > 1 for names in headers):
        return "csv"
    if found := next((name for name, mark in LOG_MARKS.items() if re.search(mark, text)), None):
        return found
    spaced = [set(map(axis_name, line[:1000].split())) for line in lines]
    for needed, advice in OTHER_OUTPUTS:
        if any(needed <= names for names in [*headers, *spaced]):
            raise BadInputError(f"it is {advice}")
    if any({"operation", "value"} & names for names in headers):
        return "csv"
    if is_triton(lines):
        return "triton"
    if any(len(words := words_of(line)) > 1 and any(map(value_unit, words)) for line in lines):
        return "csv"
    raise BadInputError(
        f"its format is not known. Name it with --as: {', '.join(FORMATS)}. A plain CSV needs a column such as `value` "
        "or `time_us`, and `triton` is for a column of values for each implementation."
    )
