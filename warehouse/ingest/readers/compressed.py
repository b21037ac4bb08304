"""Lines of a zstd file, unpacked as a stream."""

import io
from collections.abc import Iterator

import pyarrow as pa

from warehouse.core import limits
from warehouse.errors import BadInputError, first_line
from warehouse.ingest.readers.text import Record, check_nesting, json_values

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def json_lines(kind: str, body: bytes) -> Iterator[Record]:
    """The lines of a JSON Lines file, compressed or not."""
    if not body.startswith(ZSTD_MAGIC):
        yield from json_values(kind, body)
        return
    try:
        _check_size(body)
        with io.BufferedReader(_unpacked(body), limits.MIB) as stream:
            for number, line in enumerate(iter(lambda: stream.readline(limits.LINE_BYTES + 1), b""), 1):
                if len(line) > limits.LINE_BYTES:
                    raise BadInputError(f"line {number} is longer than {limits.in_mib(limits.LINE_BYTES)}.")
                if text := line.decode("utf-8", "replace").lstrip("\ufeff").strip():
                    check_nesting(text)
                    yield Record(f"line {number}", text)
    except (OSError, pa.ArrowException) as error:
        raise BadInputError(f"it is not a whole zstd file ({first_line(error)}).") from None


def _unpacked(body: bytes) -> pa.CompressedInputStream:
    return pa.CompressedInputStream(pa.BufferReader(body), "zstd")


def _check_size(body: bytes) -> None:
    size = 0
    with _unpacked(body) as stream:
        while chunk := stream.read(8 * limits.MIB):
            size += len(chunk)
            if size > limits.DECOMPRESSED_BYTES:
                raise BadInputError(f"it unpacks to more than the limit of {limits.in_mib(limits.DECOMPRESSED_BYTES)}.")
