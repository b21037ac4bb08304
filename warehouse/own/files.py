"""Reading a user's file or frame, with its name in front of what is wrong with it."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from warehouse import limits
from warehouse.errors import BadInputError, UsageError, first_line
from warehouse.sources.local.case import Case, Options
from warehouse.sources.local.formats import format_of, read_cases


def content_of(results: Any) -> tuple[str, bytes]:
    """A name and the bytes of a path, or of a frame as a plain CSV."""
    if not isinstance(results, str | os.PathLike):
        return "frame.csv", _as_csv(results)
    path = Path(results).expanduser()
    if path.is_dir() or not path.exists():
        raise BadInputError(f"{path} {'is a folder. Name the files in it' if path.is_dir() else 'does not exist'}.")
    if path.stat().st_size > limits.FILE_BYTES:
        raise BadInputError(f"{path} is larger than the limit of {limits.in_mib(limits.FILE_BYTES)}.")
    return path.name, path.read_bytes()


def cases_of(name: str, body: bytes, options: Options) -> tuple[list[Case], Options]:
    """And the options with the file's name and format."""
    with naming(name):
        options = replace(options, format=options.format or format_of(body), file_name=name)
        return read_cases(body, options), options


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except (BadInputError, UsageError) as error:
        raise type(error)(f"{name}: {error}") from None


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
