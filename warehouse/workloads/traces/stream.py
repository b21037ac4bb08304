"""A trace's bytes on their way to the parser, which has no limits of its own."""

import gzip
import re
from collections import deque
from pathlib import Path
from typing import IO

import numpy as np

from warehouse.core import limits
from warehouse.errors import BadInputError
from warehouse.ingest.readers.text import too_deep

EDGE_BYTES = 4 * limits.MIB
"""The GPU's name and the start of the events are within this much of either end."""
FRAME = b'"python_function"'
FRAME_NAME = re.compile(
    FRAME + rb'(,\s*+"name":\s*+")(?:(?:[^"\\]++|\\.)*+(?=",\s*+"\w++":|"\s*+\})|.{0,4096}?(?=",\s*+"pid":))', re.S
)
"""PyTorch does not escape these names. One that is no valid string ends before the process's id."""
LONGEST_FRAME = 4400
OTHER_BYTES = bytes(set(range(256)) - set(b'"[]{}'))
DEPTH_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)


def check_size(size: int) -> None:
    if size > limits.TRACE_BYTES:
        raise BadInputError(
            f"it is larger than the limit of {limits.TRACE_BYTES // limits.GIB} GiB. Trace fewer steps."
        )


def check_unpacked_size(path: Path) -> None:
    """Unpacking alone is many times quicker than parsing up to the limit."""
    size = 0
    with path.open("rb") as packed, gzip.open(packed) as stream:
        while block := stream.read(limits.MIB):
            check_size(size := size + len(block))
            if size > max(limits.TRACE_ANY_RATIO_BYTES, limits.TRACE_RATIO * packed.tell()):
                raise BadInputError(
                    f"it unpacks to more than the limit of {limits.TRACE_RATIO} times its size, as no real trace does."
                )


class TraceStream:
    """It keeps its two ends, empties the names of Python's frames, and refuses to go past the limits."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile) -> None:
        self.stream, self.head, self.tail = stream, stream.read(EDGE_BYTES), deque[bytes](maxlen=64)
        self.unread, self.size, self.last_event_at = self.head.removeprefix(b"\xef\xbb\xbf"), 0, 0
        self.nesting, self.held = Nesting(), b""

    def read(self, size: int) -> bytes:
        while size:
            block, self.unread = self.unread or self.stream.read(size), b""
            self.size += len(block)
            self.tail.append(block)
            check_size(self.size)
            if self.size - self.last_event_at > limits.TRACE_EVENT_BYTES:
                limit = limits.in_mib(limits.TRACE_EVENT_BYTES)
                raise BadInputError(f"it goes past the limit of {limit} for one event.")
            ready = self._without_frames(block)
            if self.nesting.deepest_in(ready) > limits.NESTING:
                raise too_deep()
            if ready or not block:
                return ready
        return b""

    def _without_frames(self, block: bytes) -> bytes:
        """The end of a block is held back, since a name may go on in the next."""
        text = FRAME_NAME.sub(FRAME + rb"\1", self.held + block)
        last = text.rfind(FRAME, -LONGEST_FRAME)
        kept = len(text) if not block else last if last >= 0 else max(len(text) - len(FRAME), 0)
        self.held = text[kept:]
        return text[:kept]


class Nesting:
    """Follows the depth of JSON from one block to the next."""

    def __init__(self) -> None:
        self.depth, self.is_in_string, self.is_escaping = 0, False, False

    def deepest_in(self, block: bytes) -> int:
        if self.is_escaping:
            block = b"\\" + block
        if b"\\" in block:
            block = block.replace(b"\\\\", b"").replace(b'\\"', b"")
            self.is_escaping = block.endswith(b"\\")
        marks = np.frombuffer(block.translate(None, OTHER_BYTES), np.uint8)
        if not marks.size:
            return self.depth
        in_string = np.logical_xor.accumulate(marks == ord('"')) ^ self.is_in_string
        depths = self.depth + np.cumsum(np.where(in_string, 0, DEPTH_STEPS[marks]))
        self.depth, self.is_in_string = int(depths[-1]), bool(in_string[-1])
        return int(depths.max())
