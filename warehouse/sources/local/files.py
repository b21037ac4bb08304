"""Reading a user's file or frame, with its name in front of what is wrong with it."""

import io
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from warehouse.core import limits
from warehouse.core.decoding import EncodingError, decoded
from warehouse.errors import BadInputError, UsageError, first_line, naming
from warehouse.ingest.readers.extent import check_extent, check_lengths
from warehouse.sources.local.case import Case, File, Options
from warehouse.sources.local.formats import format_of, read_cases
from warehouse.sources.local.serving import SERVING_FORMATS

TERMINAL_COLOURS = re.compile(r"\x1b\[[\d;]{0,20}m")


def content_of(results: Any) -> tuple[str, bytes]:
    """A name and the bytes of a path, or of a frame as a plain CSV."""
    if isinstance(results, str | os.PathLike):
        path = Path(results).expanduser()
        if path.is_dir() or not path.exists():
            problem = "is a folder. Name the files in it" if path.is_dir() else "does not exist"
            raise BadInputError(f"{path} {problem}.")
        with path.open("rb") as file:
            name, body = path.name, file.read(limits.ADDED_BYTES + 1)
    else:
        name, body = "frame.csv", _as_csv(results)
    if len(body) > limits.ADDED_BYTES:
        raise BadInputError(f"{name} is larger than the limit of {limits.in_mib(limits.ADDED_BYTES)}. Add it in parts.")
    return name, body


def cases_of(name: str, body: bytes, options: Options, notices: list[str] | None = None) -> tuple[list[Case], Options]:
    """And the options with the file's name and format. What was assumed or left out is added to `notices`."""
    with naming(name):
        if body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1")):
            raise BadInputError("it is a workbook, an archive or Parquet. Save it as CSV.")
        try:
            text, encoding = decoded(body, options.encoding)
        except EncodingError as error:
            raise BadInputError(f"{error} Or name its encoding with --encoding.") from None
        check_extent(text := TERMINAL_COLOURS.sub("", text))
        file = File(text, replace(options, format=format_of(text, options.format), file_name=name))
        if any(options.server.values()) and file.options.format not in SERVING_FORMATS:
            raise UsageError(f"it is read as {file.options.format}, and the flags that describe a server do not apply.")
        if not (options.encoding or encoding.startswith(("utf", "ascii"))):
            file.notices.append("It is not UTF-8, and was read as Windows-1252. --encoding names another.")
        cases = read_cases(file)
        check_lengths([c.operation, c.implementation, c.gpu, c.dtype, c.commit, *c.axes.values()] for c in cases)
    if notices is not None:
        notices += [f"{name}: {notice}" for notice in dict.fromkeys(file.notices)]
    return cases, replace(file.options, server={})


def _as_csv(frame: Any) -> bytes:
    import polars as pl

    try:
        if hasattr(frame, "to_csv") and hasattr(frame, "columns") and hasattr(frame, "index"):
            # A named index, as a groupby leaves, holds axes.
            return str(frame.to_csv(index=any(frame.index.names))).encode()
        table = frame.collect() if isinstance(frame, pl.LazyFrame) else pl.DataFrame(frame, infer_schema_length=None)
        table.write_csv(written := io.BytesIO())
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise UsageError(f"The results must be a path or a flat frame ({first_line(error)}).") from None
    return written.getvalue()
