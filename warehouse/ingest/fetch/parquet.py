"""Reading some columns of a large Parquet file without fetching the others."""

import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.core import disk, limits
from warehouse.core.progress import Progress
from warehouse.errors import BadInputError, first_line
from warehouse.ingest.fetch.files import UpstreamFile
from warehouse.ingest.fetch.http import Http, RefusedError
from warehouse.ingest.fetch.regroup import bounded_batches

GAP_WORTH_A_REQUEST = 4096
COPIED_ROWS = 4096


class ParquetReader:
    """A remote file is mirrored into a sparse local one, holding only the byte ranges that were asked for."""

    def __init__(self, file: UpstreamFile, http: Http, scratch: Path, progress: Progress) -> None:
        self.file, self.http, self.scratch, self.progress = file, http, scratch, progress
        self.path = scratch / "mirror.parquet" if file.is_remote else Path(file.address)
        self._direct_url: str | None = None
        if file.is_remote:
            self._mirror_footer()
        self.metadata = pq.read_metadata(self.path)
        self.schema = self.metadata.schema.to_arrow_schema()

    def batches(self, columns: Collection[str], rows: int) -> Iterator[Any]:
        self._fetch(columns)
        with self._open() as parquet, self._reading() as advance:
            for batch in parquet.iter_batches(rows, columns=list(columns), use_threads=False):
                yield batch
                advance(batch.num_rows)

    def bounded_batches(
        self, columns: Collection[str], most_rows: int, holds_numbers: Callable[[str], object]
    ) -> Iterator[Any]:
        """For many columns, any of which may hold long texts."""
        self._fetch(columns)
        with tempfile.TemporaryFile(dir=self.scratch) as spool, self._reading() as advance:
            yield from bounded_batches(self._open, columns, most_rows, spool, advance, holds_numbers)

    def copy_columns(
        self, columns: Collection[str], target: Path, holds_numbers: Callable[[str], object] = lambda path: False
    ) -> None:
        schema = pa.schema(entry for entry in self.schema if entry.name in columns)
        options = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
        with pq.ParquetWriter(target, schema, **options) as writer:
            for batch in self.bounded_batches(schema.names, COPIED_ROWS, holds_numbers):
                batch.validate(full=True)  # Invalid UTF-8 would otherwise stop every later build.
                writer.write_batch(batch)

    def _reading(self) -> AbstractContextManager[Callable[[int], None]]:
        return self.progress.task(f"Reading {self.file.name}", self.metadata.num_rows)

    def _open(self, **options: Any) -> Any:
        # Without pre-buffering, a gigabyte of text in one row group is read a page at a time.
        paged = {"pre_buffer": False, "buffer_size": limits.MIB, "page_checksum_verification": True}
        return pq.ParquetFile(self.path, metadata=self.metadata, **paged, **options)

    def _fetch(self, columns: Collection[str]) -> None:
        chunks = [
            chunk
            for group in map(self.metadata.row_group, range(self.metadata.num_row_groups))
            for chunk in map(group.column, range(group.num_columns))
            if any(chunk.path_in_schema == name or chunk.path_in_schema.startswith(f"{name}.") for name in columns)
        ]
        if sum(chunk.total_uncompressed_size for chunk in chunks) > limits.TABLE_BYTES:
            raise BadInputError(f"{self.file.name} unpacks to more than {limits.in_mib(limits.TABLE_BYTES)}.")
        if self.file.is_remote:
            self._mirror(_spans(chunks))

    def _mirror_footer(self) -> None:
        size = self.file.size or 0
        if size < 12:
            raise pa.ArrowInvalid("it is too short")
        with self.path.open("wb") as mirror:
            mirror.truncate(size)
        self._mirror([range(size - 8, size)])
        with self.path.open("rb") as mirror:
            mirror.seek(size - 8)
            length, magic = int.from_bytes(mirror.read(4), "little"), mirror.read(4)
        if magic != b"PAR1" or not 0 < length <= min(size - 12, limits.FILE_BYTES):
            raise pa.ArrowInvalid("it does not end in a Parquet footer")
        self._mirror([range(size - 8 - length, size - 8)])

    def _mirror(self, spans: list[range]) -> None:
        if any(span.start < 0 or span.stop > (self.file.size or 0) for span in spans):
            raise pa.ArrowInvalid("its footer points outside the file")
        label, total = f"Fetching {self.file.name}", sum(map(len, spans))
        with self.path.open("r+b") as mirror, self.progress.task(label, total) as advance:
            for span in spans:
                if self._direct_url:
                    try:
                        self.http.copy_range(self._direct_url, {}, span, mirror, advance)
                        continue
                    except RefusedError:
                        pass  # The signed address has expired, or wants the token: ask the Hub again.
                url = self.http.copy_range(self.file.address, self.file.headers, span, mirror, advance)
                self._direct_url = url if url != self.file.address else None


def _spans(chunks: list[Any]) -> list[range]:
    spans: list[range] = []
    for start, size in sorted((_start(chunk), chunk.total_compressed_size) for chunk in chunks if chunk.num_values):
        if spans and start - spans[-1].stop <= GAP_WORTH_A_REQUEST:
            spans[-1] = range(spans[-1].start, max(spans[-1].stop, start + size))
        else:
            spans.append(range(start, start + size))
    return spans


def _start(chunk: Any) -> int:
    return int(min(offset for offset in (chunk.dictionary_page_offset, chunk.data_page_offset) if offset))


def content_id(file: UpstreamFile) -> str:
    """The same for the same bytes, on the Hub and in a folder."""
    return file.sha256 or (str(file.etag) if file.is_remote else disk.sha256_of(Path(file.address)))


@contextmanager
def open_parquet(file: UpstreamFile, http: Http, scratch: Path, progress: Progress) -> Iterator[ParquetReader]:
    try:
        yield ParquetReader(file, http, scratch, progress)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # The disk's fault, not the file's.
        raise BadInputError(f"{file.name} is not readable Parquet ({first_line(error)}).") from None
    finally:
        (scratch / "mirror.parquet").unlink(missing_ok=True)
