"""The files that people's tools write, told apart by content."""

import re
from collections.abc import Callable
from importlib import import_module

from warehouse.errors import BadInputError, UsageError
from warehouse.readers.text import decode
from warehouse.sources.local.case import Case, Options

# The first whose signature is in a file is its format. Each is a module here with a `read`.
JSON_SIGNATURES = {
    "sol": r'"tolerance"\s*:',
    "nvbench": r'"devices"\s*:.*"benchmarks"\s*:|"benchmarks"\s*:.*"devices"\s*:',
    "google-benchmark": r'"benchmarks"\s*:',
}
TEXT_SIGNATURES = {
    "popcorn": r'⏱|❌.*failed testing|"leaderboard"\s*:.*"runs"\s*:|"runs"\s*:.*"leaderboard"\s*:',
    "kernelbot": r"\bbenchmark(-count|\.\d+\.spec):",
    "cutlass": r"(?i)\bOperation ?_?Kind\W+.{0,2000}?\bDisposition\b|\bDisposition\W+.{0,2000}?\bOperation ?_?Kind\b",
    "csv": r"(?im)^([^\n]*[,;\t|])?\W*(operation|value)\W*([,;\t|]|$)",
    "triton": r"\d[\s\"]*[,;\t|][\s\"]*\d",
}
FORMATS = (*JSON_SIGNATURES, *TEXT_SIGNATURES)


def format_of(body: bytes) -> str:
    if body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1")):
        raise BadInputError("it is a workbook, an archive or Parquet. Save it as CSV.")
    content = decode(body)
    if not content.strip():
        raise BadInputError("it is empty.")
    is_json = re.match(r'[\s\ufeff]*((```|//|#).*\s*)?(\[\s*)?\{\s*"', content)
    signatures = JSON_SIGNATURES | {"popcorn": TEXT_SIGNATURES["popcorn"]} if is_json else TEXT_SIGNATURES
    if found := next((name for name, pattern in signatures.items() if re.search(pattern, content, re.DOTALL)), None):
        return found
    if is_json and '"definition"' in content:
        raise BadInputError("it looks like FlashInfer's traces. Land those with `kwh ingest flashinfer --from`.")
    raise BadInputError(f"its format is not known. Name it with --as: {', '.join(FORMATS)}.")


def read_cases(body: bytes, options: Options) -> list[Case]:
    if options.format not in FORMATS:
        raise UsageError(f'--as takes {", ".join(FORMATS)}, and not "{options.format}".')
    module = "plain" if options.format == "csv" else str(options.format).replace("-", "_")
    read: Callable[[bytes, Options], list[Case]] = import_module(f"{__name__}.{module}").read
    if not (cases := read(body, options)):
        raise BadInputError(f"it holds no result, read as {options.format}.")
    return cases
