"""Streaming a PyTorch profiler trace, and keeping only a few numbers of each event."""

import gzip
import os
import re
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import ijson
import orjson

from warehouse.core import limits
from warehouse.errors import BadInputError, first_line
from warehouse.workloads.trace_stream import TraceStream, check_size, check_unpacked_size

DEVICE = re.compile(rb'"deviceProperties"\s*:\s*\[\s*\{[^{}]*?"name"\s*:\s*"([^"]*)"')
ENTRY_BYTES = 300
"""What Python needs to keep a call or a thread, besides its text."""
COLLECTIVE = ("Collective name", "In msg nelems", "Out msg nelems", "dtype", "Group size")
CUT_OFF = "it is cut off or damaged. Export it again, and wait for the profiler to finish"


class Call(NamedTuple):
    """An operation or a kernel, with what the trace says of its inputs as JSON."""

    name: str
    inputs: bytes | None


class Columns:
    """Rows of numbers, at eight bytes each."""

    def __init__(self, width: int) -> None:
        self.values, self.width = array("d"), width

    def __iter__(self) -> Iterator[tuple[float, ...]]:
        return zip(*[iter(self.values)] * self.width, strict=True)


@dataclass
class Trace:
    gpu: str | None = None
    calls: dict[tuple[str, bytes | None], int] = field(default_factory=dict)
    """Each distinct one, with its number."""
    operations: dict[Any, Columns] = field(default_factory=lambda: defaultdict(lambda: Columns(3)))
    """For each thread: start, end and call."""
    launches: dict[Any, Columns] = field(default_factory=lambda: defaultdict(lambda: Columns(3)))
    """For each thread: start, correlation and whether it replays a graph."""
    work: Columns = field(default_factory=lambda: Columns(4))
    """On the GPU: correlation, µs, call and whether it is a kernel, as against a copy or a memset."""
    threads: set[Any] = field(default_factory=set)
    kept_bytes: int = 0

    def add(self, event: dict[str, Any]) -> None:
        if event.get("ph") != "X" or (kind := str(event.get("cat")).lower()) == "python_function":
            return
        said, name, thread = event.get("args") or {}, str(event.get("name")), (event.get("pid"), str(event.get("tid")))
        if thread not in self.threads:
            self._keep(str(thread))
            self.threads.add(thread)
        if kind in ("cpu_op", "operator"):
            scalars = said.get("Concrete Inputs") if "attention" in name else None
            inputs = (
                orjson.dumps([said["Input Dims"], said.get("Input type"), scalars]) if "Input Dims" in said else None
            )
            start = float(event["ts"])
            self.operations[thread].values.extend((start, start + event["dur"], self._number(name, inputs)))
        elif kind in ("cuda_runtime", "cuda_driver", "runtime") and "correlation" in said:
            self.launches[thread].values.extend((float(event["ts"]), said["correlation"], "GraphLaunch" in name))
        elif kind in ("kernel", "gpu_memset", "gpu_memcpy", "memset", "memcpy"):
            inputs = orjson.dumps([said.get(key) for key in COLLECTIVE]) if COLLECTIVE[0] in said else None
            if not 0 <= event["dur"] < 1e15:
                raise ValueError(f"{event['dur']} is no duration")
            row = said.get("correlation", -1), event["dur"], self._number(name, inputs), kind == "kernel"
            self.work.values.extend(row)

    def _number(self, name: str, inputs: bytes | None) -> int:
        if (number := self.calls.get((name, inputs))) is None:
            self._keep(name, inputs or b"")
            number = self.calls[name, inputs] = len(self.calls)
        return number

    def _keep(self, name: str, inputs: bytes = b"") -> None:
        if len(name) > limits.VALUE_CHARACTERS:
            raise BadInputError(f"it has a name longer than the limit of {limits.VALUE_CHARACTERS:,} characters.")
        self.kept_bytes += len(name) + len(inputs) + ENTRY_BYTES
        if self.kept_bytes > limits.TRACE_NAMES_BYTES:
            limit = limits.in_mib(limits.TRACE_NAMES_BYTES)
            raise BadInputError(f"its distinct names and shapes pass the limit of {limit}. Trace fewer steps.")


def read_trace(path: str | os.PathLike[str]) -> Trace:
    trace, place = Trace(), Path(path).expanduser()
    with place.open("rb") as file:
        is_gzip, size = file.peek(2).startswith(b"\x1f\x8b"), place.stat().st_size
        try:
            check_size(size)
            if is_gzip and file.seekable():
                check_unpacked_size(place)
            stream = TraceStream(gzip.GzipFile(fileobj=file) if is_gzip else file)
            is_list = re.match(rb"\s*\[\s*\{", stream.unread)
            if not (is_list or b'"traceEvents"' in stream.head):
                raise BadInputError("it has no traceEvents, so it is no PyTorch profiler trace in UTF-8 JSON.")
            if (
                not is_gzip
                and size
                and not os.pread(file.fileno(), 4096, max(size - 4096, 0)).rstrip().endswith((b"}", b"]"))
            ):
                raise BadInputError(f"{CUT_OFF}.")
            for number, event in enumerate(
                ijson.items(stream, "item" if is_list else "traceEvents.item", use_float=True)
            ):
                stream.last_event_at = stream.size
                try:
                    trace.add(event)
                except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
                    raise BadInputError(f"its event {number + 1:,} cannot be read ({first_line(error)}).") from None
        except (ijson.JSONError, EOFError, zlib.error, gzip.BadGzipFile, UnicodeDecodeError) as error:
            raise BadInputError(f"{CUT_OFF} ({first_line(error)}).") from None
    if not trace.work.values:
        raise BadInputError("it has no GPU kernel. Record it with ProfilerActivity.CUDA among the activities.")
    named = DEVICE.search(stream.head) or DEVICE.search(b"".join(stream.tail))
    trace.gpu = named[1].decode(errors="replace") if named and named[1] else None
    return trace
