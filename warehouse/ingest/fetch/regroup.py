"""Rows of a Parquet file in batches of bounded size, however much text its row groups hold.

A reader keeps a page of every column that it reads, and one page can hold a thousand long texts. So where texts are
long, the columns are read one at a time into a spool file, and the rows are put together again from there.
The file's largest page must still fit in memory.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import IO, Any

import pyarrow as pa

from warehouse.core.limits import MIB

BATCH_BYTES = 16 * MIB
PIECE_BYTES = MIB // 4
"""The most that a column holds in memory beyond the batch, unless one value is larger."""
MEASURED_BYTES = 32 * MIB
"""A column chunk up to this size is read whole, to find its longest value."""
ORDINARY_BATCHES = 8
NUMBER_BYTES = 32
SMALL_CHUNK_BYTES = 256
FEWEST_ROWS = 16
SPOOL_OPTIONS = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)

Opener = Callable[..., Any]
"""Opens the file as a ParquetFile, with further options."""


@dataclass(frozen=True)
class _Piece:
    first_row: int
    unpacked_bytes: int
    offset: int
    length: int


@dataclass
class _Column:
    """A column, or one field of a struct column."""

    leaves: list[int] = field(default_factory=list)
    pieces: deque[_Piece] = field(default_factory=deque)
    rest: Any = ()

    def take(self, rows: int, spool: IO[bytes]) -> Any:
        arrays = []
        while rows:
            if not len(self.rest):
                piece = self.pieces.popleft()
                spool.seek(piece.offset)
                self.rest = pa.ipc.open_stream(spool.read(piece.length)).read_next_batch().column(0)
            arrays.append(self.rest[:rows])
            self.rest = self.rest[rows:] if rows < len(self.rest) else ()
            rows -= len(arrays[-1])
        return pa.concat_arrays(arrays)


def bounded_batches(
    open_file: Opener,
    names: Collection[str],
    most_rows: int,
    spool: IO[bytes],
    advance: Callable[[int], None],
    holds_numbers: Callable[[str], object],
) -> Iterator[Any]:
    """Batches of a few times `BATCH_BYTES` at most. `advance` is given amounts that add up to the file's rows.

    `holds_numbers` tells by its path a text column whose values are short, and need not be measured.
    """
    with open_file() as parquet:
        schema = pa.schema(entry for entry in parquet.schema_arrow if entry.name in names)
        parts = {entry.name: _parts(parquet, entry) for entry in schema}
        columns, rows = [column for found in parts.values() for column in found], parquet.metadata.num_rows
        lengths = {
            leaf: NUMBER_BYTES
            if holds_numbers(parquet.metadata.schema.column(leaf).path)
            else _longest_value(open_file, parquet.metadata, leaf)
            for column in columns
            for leaf in column.leaves
        }
        if _is_ordinary(parquet.metadata, lengths, most_rows):
            for batch in parquet.iter_batches(most_rows, columns=schema.names, use_threads=False):
                yield batch
                advance(batch.num_rows)
            return
        for number, column in enumerate(columns):
            longest = max(lengths[leaf] for leaf in column.leaves)
            _spool(parquet, column, min(most_rows, max(FEWEST_ROWS, BATCH_BYTES // longest)), spool)
            advance(rows * (number + 1) // len(columns) - rows * number // len(columns))
    for start, stop in pairwise(_cuts(columns, rows, most_rows)):
        arrays = [_joined(entry, [part.take(stop - start, spool) for part in parts[entry.name]]) for entry in schema]
        yield pa.RecordBatch.from_arrays(arrays, schema=schema)


def _is_ordinary(metadata: Any, lengths: Mapping[int, int], rows: int) -> bool:
    """Whether it is safe to read all the columns at once, which takes half the time."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    largest = max((sum(group.column(leaf).total_uncompressed_size for leaf in lengths) for group in groups), default=0)
    return max(largest, min(rows, metadata.num_rows) * sum(lengths.values())) <= ORDINARY_BATCHES * BATCH_BYTES


def _parts(parquet: Any, entry: Any) -> list[_Column]:
    depth = 2 if pa.types.is_struct(entry.type) else 1
    parts: dict[tuple[str, ...], _Column] = {}
    for leaf, path in enumerate(parquet.reader.column_paths):
        if path[0] == entry.name:
            parts.setdefault(tuple(path[:depth]), _Column()).leaves.append(leaf)
    return list(parts.values())


def _longest_value(open_file: Opener, metadata: Any, leaf: int) -> int:
    """An upper bound, in bytes. The footer gives none that is of use: a text that repeats is stored only once."""
    longest = 1
    for group in range(metadata.num_row_groups):
        chunk = metadata.row_group(group).column(leaf)
        size = chunk.total_uncompressed_size
        if chunk.physical_type != "BYTE_ARRAY" or size <= longest:
            continue
        if SMALL_CHUNK_BYTES < size <= MEASURED_BYTES:
            size = _measured(open_file, group, leaf) or size
        longest = max(longest, size)
    return longest


def _measured(open_file: Opener, group: int, leaf: int) -> int | None:
    import pyarrow.compute as pc

    try:
        with open_file(read_dictionary=[leaf]) as parquet:
            values = parquet.reader.read_row_group(group, [leaf], use_threads=False).column(0)
        while pa.types.is_struct(values.type):
            (values,) = values.flatten()
        if not pa.types.is_dictionary(values.type):
            return None
        return max(pc.max(pc.binary_length(chunk.dictionary)).as_py() or 1 for chunk in values.chunks)
    except (pa.ArrowException, OSError, ValueError):
        return None  # Not every encoding can be read as a dictionary. Damage shows when the column itself is read.


def _spool(parquet: Any, column: _Column, batch_rows: int, spool: IO[bytes]) -> None:
    groups, row = range(parquet.metadata.num_row_groups), 0
    for group in groups:
        for batch in parquet.reader.iter_batches(batch_rows, [group], column.leaves, use_threads=False):
            for piece in _halved(batch):
                offset, packed = spool.tell(), pa.BufferOutputStream()
                with pa.ipc.new_stream(packed, piece.schema, options=SPOOL_OPTIONS) as writer:
                    writer.write_batch(piece)
                column.pieces.append(_Piece(row, piece.nbytes, offset, spool.write(packed.getvalue())))
                row += piece.num_rows
    if row != parquet.metadata.num_rows:
        raise pa.ArrowInvalid("a column does not have as many rows as its footer says")


def _halved(batch: Any) -> Iterator[Any]:
    size, middle = batch.nbytes, batch.num_rows // 2
    halves = [batch[:middle], batch[middle:]] if middle and size > PIECE_BYTES else []
    # Halves that share most of their bytes, as with a dictionary, would only be stored twice.
    if halves and sum(half.nbytes for half in halves) < 1.5 * size:
        for half in halves:
            yield from _halved(half)
    else:
        yield batch


def _cuts(columns: Sequence[_Column], rows: int, most_rows: int) -> list[int]:
    """The first row of each batch, and the end."""
    cuts, size = {*range(0, rows, most_rows), rows}, 0
    for first_row, unpacked_bytes in sorted((p.first_row, p.unpacked_bytes) for c in columns for p in c.pieces):
        if size + unpacked_bytes > BATCH_BYTES:
            cuts.add(first_row)
            size = 0
        size += unpacked_bytes
    return sorted(cuts)


def _joined(entry: Any, parts: Sequence[Any]) -> Any:
    if not pa.types.is_struct(entry.type):
        return parts[0]
    members = [part.field(0) for part in parts]
    return pa.StructArray.from_arrays(members, fields=list(entry.type), mask=parts[0].is_null())
