"""Streaming PyTorch profiler traces, and keeping only a few numbers of each event."""

import gzip
import json
import os
import re
import zlib
from array import array
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import ijson
import numpy as np
import orjson

from warehouse.core import limits
from warehouse.core.wording import joined
from warehouse.errors import BadInputError, first_line, naming
from warehouse.kernels.families import Array
from warehouse.workloads.traces.steps import Step, step_of
from warehouse.workloads.traces.stream import TraceStream, check_size, check_unpacked_size

DEVICES = re.compile(rb'"deviceProperties"\s*:\s*')
RANK = re.compile(r"\[[^\]]*\]")
"""SGLang puts it before each process of a merged trace, as in `[TP01] 123`."""
WITH_SCALARS = re.compile("attention|attn|mha|conv")
ENTRY_BYTES = 300
"""What Python needs to keep a call or a thread, besides its text."""
COLLECTIVE = ("Collective name", "In msg nelems", "Out msg nelems", "dtype", "Group size")
CUT_OFF = "it is cut off or damaged. Export it again, and wait for the profiler to finish"
UNESCAPED = "If it is whole, PyTorch left a name unescaped: record it with with_stack=False."
SUFFIXES = (".json", ".json.gz")


class Call(NamedTuple):
    """An operation or a kernel, with what the trace says of its inputs as JSON."""

    name: str
    inputs: bytes | None


class Columns:
    """Rows of numbers, at eight bytes each."""

    def __init__(self, width: int) -> None:
        self.values, self.width = array("d"), width

    def table(self) -> Array:
        return np.frombuffer(self.values).reshape(-1, self.width)


class Thread(NamedTuple):
    rank: int
    """The number of its file and, in a merged file, of its prefix. Correlation ids repeat between ranks."""
    process: Any
    name: str


@dataclass
class Trace:
    calls: dict[tuple[str, bytes | None], int] = field(default_factory=dict)
    """Each distinct one, with its number."""
    operations: dict[Thread, Columns] = field(default_factory=lambda: defaultdict(lambda: Columns(3)))
    """Start, end and call."""
    launches: dict[Thread, Columns] = field(default_factory=lambda: defaultdict(lambda: Columns(3)))
    """Start, correlation and whether it replays a graph."""
    steps: dict[int, list[Step]] = field(default_factory=lambda: defaultdict(list))
    """For each rank, those that a server annotated."""
    work: Columns = field(default_factory=lambda: Columns(6))
    """On a GPU: correlation, start, µs, call, device and whether it is a kernel, as against a copy or a memset."""
    devices: dict[tuple[int, Any], int] = field(default_factory=dict)
    """Each rank's id of a GPU, with its number."""
    gpus: list[str | None] = field(default_factory=list)
    """The name of each device."""
    has_stacks: bool = False
    _ranks: dict[tuple[Path, str | None], int] = field(default_factory=dict)
    _threads: dict[Any, Thread] = field(default_factory=dict)
    _kept_bytes: int = 0

    def add_file(self, path: Path) -> None:
        self._threads.clear()
        with path.open("rb") as file:
            is_gzip, size = file.peek(2).startswith(b"\x1f\x8b"), path.stat().st_size
            try:
                check_size(size)
                if is_gzip and file.seekable():
                    check_unpacked_size(path)
                stream = TraceStream(gzip.GzipFile(fileobj=file) if is_gzip else file)
                is_list = re.match(rb"\s*\[\s*\{", stream.unread)
                if not (is_list or b'"traceEvents"' in stream.head):
                    raise NoTraceError("it has no traceEvents, so it is no PyTorch profiler trace in UTF-8 JSON.")
                if size and not is_gzip and not _is_closed(os.pread(file.fileno(), 4096, max(size - 4096, 0))):
                    raise BadInputError(f"{CUT_OFF}.")
                events = ijson.items(stream, "item" if is_list else "traceEvents.item", use_float=True)
                for number, event in enumerate(events):
                    stream.last_event_at = stream.size
                    try:
                        self._add(event, path)
                    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
                        raise BadInputError(f"its event {number + 1:,} cannot be read ({first_line(error)}).") from None
            except (ijson.JSONError, EOFError, zlib.error, gzip.BadGzipFile, UnicodeDecodeError) as error:
                advice = UNESCAPED if self.has_stacks else None
                raise BadInputError(joined(f"{CUT_OFF} ({first_line(error)}).", advice)) from None
        names = _gpu_names(stream.head) or _gpu_names(b"".join(stream.tail))
        # ROCm numbers its devices otherwise than it lists them.
        only = next(iter(names.values())) if len(set(names.values())) == 1 else None
        self.gpus += [names.get(device, only) for _, device in list(self.devices)[len(self.gpus) :]]

    def _add(self, event: dict[str, Any], path: Path) -> None:
        if event.get("ph") != "X":
            return
        if (kind := str(event.get("cat")).lower()) == "python_function":
            self.has_stacks = True
            return
        said, name, ids = event.get("args") or {}, str(event.get("name")), (event.get("pid"), str(event.get("tid")))
        thread = self._threads.get(ids) or self._new_thread(ids, path)
        if kind in ("cpu_op", "operator"):
            inputs = None
            if "Input Dims" in said:
                scalars = said.get("Concrete Inputs") if WITH_SCALARS.search(name) else None
                inputs = orjson.dumps([said["Input Dims"], said.get("Input type"), scalars])
            start = float(event["ts"])
            self.operations[thread].values.extend((start, start + event["dur"], self._number(name, inputs)))
        elif kind in ("cuda_runtime", "cuda_driver", "runtime") and "correlation" in said:
            self.launches[thread].values.extend((float(event["ts"]), said["correlation"], "GraphLaunch" in name))
        elif kind in ("kernel", "gpu_memset", "gpu_memcpy", "memset", "memcpy"):
            inputs = orjson.dumps([said.get(key) for key in COLLECTIVE]) if COLLECTIVE[0] in said else None
            if not (0 <= event["dur"] < 1e15 and abs(start := float(event["ts"])) < 1e19):
                raise ValueError(f"{event['dur']} is no duration")
            if (device := self.devices.get(own := (thread.rank, said.get("device", thread.process)))) is None:
                self._keep(str(own))
                device = self.devices[own] = len(self.devices)
            call = self._number(name, inputs)
            self.work.values.extend((said.get("correlation", -1), start, event["dur"], call, device, kind == "kernel"))
        elif kind == "user_annotation" and (step := step_of(name, float(event["ts"]), event["dur"])):
            self._keep("")
            self.steps[thread.rank].append(step)

    def _new_thread(self, ids: tuple[Any, str], path: Path) -> Thread:
        self._keep(str(ids))
        prefix = RANK.match(str(ids[0]))
        rank = self._ranks.setdefault((path, prefix[0] if prefix else None), len(self._ranks))
        return self._threads.setdefault(ids, Thread(rank, *ids))

    def _number(self, name: str, inputs: bytes | None) -> int:
        if (number := self.calls.get((name, inputs))) is None:
            self._keep(name, inputs or b"")
            number = self.calls[name, inputs] = len(self.calls)
        return number

    def _keep(self, name: str, inputs: bytes = b"") -> None:
        if len(name) > limits.VALUE_CHARACTERS:
            raise BadInputError(f"it has a name longer than the limit of {limits.VALUE_CHARACTERS:,} characters.")
        self._kept_bytes += len(name) + len(inputs) + ENTRY_BYTES
        if self._kept_bytes > limits.TRACE_NAMES_BYTES:
            limit = limits.in_mib(limits.TRACE_NAMES_BYTES)
            raise BadInputError(f"its distinct names and shapes pass the limit of {limit}. Trace fewer steps.")


class NoTraceError(BadInputError):
    """In a folder, such a file is passed over."""


def read_trace(path: str | os.PathLike[str], notices: list[str] | None = None) -> Trace:
    """A file, or a folder with one for each rank."""
    trace, place = Trace(), Path(path).expanduser()
    with naming(path):
        if place.is_dir():
            _add_folder(trace, place, [] if notices is None else notices)
        else:
            trace.add_file(place)
        if not trace.work.values:
            raise BadInputError("it has no GPU kernel. Record it with ProfilerActivity.CUDA among the activities.")
        if not trace.work.table()[:, 2].any():
            raise BadInputError("none of its kernels was timed. Record it with a newer PyTorch.")
    return trace


def _add_folder(trace: Trace, folder: Path, notices: list[str]) -> None:
    files = sorted(file for file in folder.iterdir() if file.name.lower().endswith(SUFFIXES) and file.is_file())
    files = [file for file in files if not file.name.startswith(".")]
    # SGLang leaves its merged file beside the ranks' own, and a file may lie beside its packed copy.
    kept = [file for file in files if not file.name.startswith("merged-")] or files
    kept = [file for file in kept if file.with_name(f"{file.name}.gz") not in kept]
    check_size(sum(file.stat().st_size for file in kept))
    notices += [f"{file.name} repeats other files, and was left out." for file in files if file not in kept]
    for file in list(kept):
        with naming(file.name):
            try:
                trace.add_file(file)
            except NoTraceError:
                kept.remove(file)
                notices.append(f"{file.name} is no trace, and was left out.")
    if not kept:
        raise BadInputError(f"it holds no trace that ends in {' or '.join(SUFFIXES)}.")


def _is_closed(ending: bytes) -> bool:
    return ending.rstrip().endswith((b"}", b"]"))


def _gpu_names(edge: bytes) -> dict[Any, str | None]:
    """By id. A GPU in a virtual machine ends in VF."""
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        if found := DEVICES.search(edge):
            listed, _ = json.JSONDecoder().raw_decode(edge[found.end() :].decode(errors="replace"))
            names = {each.get("id", at): " ".join(each.get("name", "").split()) for at, each in enumerate(listed)}
            return {device: name.removesuffix(" VF") or None for device, name in names.items()}
    return {}
