"""Submitted code, stored once for each distinct text. It is data: hashed and searched, never run."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.core import limits
from warehouse.errors import BadInputError, WarehouseError
from warehouse.home import Home
from warehouse.ingest.raw.loads import damaged, landed_sources, read_loads

SCHEMA = pa.schema(
    {"code_sha256": pa.string(), "size_bytes": pa.int64(), "line_count": pa.int64(), "content": pa.binary()}
)
# Small row groups let any reader take one text, or all of them, in little memory.
ROW_GROUP_BYTES = 8 * limits.MIB


class CodeWriter:
    def __init__(self, path: Path, known: set[str]) -> None:
        self.path, self.known = path, known
        self._writer: Any = None
        self._pending: dict[str, bytes] = {}
        self._pending_bytes = 0

    def add(self, content: bytes) -> str:
        if len(content) > limits.CODE_TEXT_BYTES:
            raise BadInputError(f"One source text is larger than {limits.in_mib(limits.CODE_TEXT_BYTES)}.")
        sha256 = hashlib.sha256(content).hexdigest()
        if sha256 not in self.known:
            self.known.add(sha256)
            self._pending[sha256] = content
            self._pending_bytes += len(content)
            if self._pending_bytes >= ROW_GROUP_BYTES:
                self._flush()
        return sha256

    def close(self) -> None:
        """Leaves no file if no text was new."""
        self._flush()
        if self._writer:
            self._writer.close()

    def _flush(self) -> None:
        if not self._pending:
            return
        texts = list(self._pending.values())
        lines = [text.count(b"\n") + (bool(text) and not text.endswith(b"\n")) for text in texts]
        self._writer = self._writer or pq.ParquetWriter(
            self.path, SCHEMA, compression="zstd", use_dictionary=False, write_statistics=False
        )
        self._writer.write_table(pa.table([list(self._pending), list(map(len, texts)), lines, texts], schema=SCHEMA))
        self._pending, self._pending_bytes = {}, 0


def hashes_in(paths: Iterable[Path]) -> set[str]:
    return {sha256 for path in paths for sha256 in pq.ParquetFile(path).read(["code_sha256"])[0].to_pylist()}


def landed_code(home: Home, wanted: set[str]) -> Iterator[tuple[str, bytes]]:
    """The wanted texts, each checked against its hash."""
    left = set(wanted)
    loads = [load for source in landed_sources(home) for load in read_loads(home, source)]
    for path in (load.folder / name for load in loads for name in load.code_files):
        try:
            with pq.ParquetFile(path) as file:
                for group in range(file.num_row_groups):
                    if not left:
                        return
                    hashes = file.read_row_group(group, ["code_sha256"])[0].to_pylist()
                    if left.isdisjoint(hashes):
                        continue
                    for sha256, text in zip(hashes, file.read_row_group(group, ["content"])[0], strict=True):
                        if sha256 in left:
                            left.remove(sha256)
                            content = text.as_py()
                            if hashlib.sha256(content).hexdigest() != sha256:
                                raise damaged(path, "is damaged: a text does not match its hash")
                            yield sha256, content
        except (OSError, pa.ArrowException):
            raise damaged(path, "cannot be read") from None
    if left:
        raise WarehouseError(f"The code with SHA-256 {min(left)} is not in {home.raw}, where code is kept.")
