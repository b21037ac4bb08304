"""One dataset file, split into its table and its code. A finished one survives an interrupted ingest."""

import base64
import binascii
import contextlib
import hashlib
import json
import re
import shutil
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.core import disk
from warehouse.errors import BadInputError
from warehouse.ingest.fetch.parquet import ParquetReader
from warehouse.ingest.raw.code import CodeWriter, hashes_in
from warehouse.sources.kernelbot.layouts import PER_SHAPE, Layout, layout_of

CODE_BATCH_ROWS = 64
NUMBER_FIELD = re.compile(r"run_result\.benchmark\.\d+\.(mean|std|err|best|worst|runs)")
LINK_SCHEMA = pa.schema(
    {
        "submission_id": pa.string(),
        "code_sha256": pa.string(),
        "manifest_sha256": pa.string(),
        "manifest_size": pa.int64(),
    }
)


class Download:
    """`known_code` holds the hashes of texts that need not be stored again; None means that no code is wanted."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.receipt = folder, folder / "receipt.json"
        self.table, self.links, self.texts = (folder / f"{name}.parquet" for name in ("table", "links", "texts"))
        self.columns: list[str] = []

    def is_finished(self, needs_table: bool, known_code: set[str] | None) -> bool:
        try:
            self.columns, checksums = json.loads(self.receipt.read_bytes())
        except (FileNotFoundError, ValueError, TypeError):
            return False
        if checksums != self._checksums() or (needs_table and not self.table.exists()):
            return False
        # It left out texts that another file had brought, and that file may have changed since.
        return known_code is None or (
            self.links.exists() and hashes_in([self.links]) - known_code <= self.text_hashes()
        )

    def run(self, reader: ParquetReader, needs_table: bool, known_code: set[str] | None) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.columns = reader.schema.names
        layout = layout_of(reader.file.name, self.columns)
        if needs_table:
            self._copy_table(reader, layout)
        if known_code is not None:
            self._copy_code(reader, layout, set(known_code))
        disk.replace_text(self.receipt, json.dumps([self.columns, self._checksums()]))

    def text_hashes(self) -> set[str]:
        return hashes_in([self.texts] if self.texts.exists() else [])

    def row_keys(self, layout: Layout) -> Any:
        keys = pq.ParquetFile(self.table).read(list(layout.key))
        return pc.binary_join_element_wise(*(part.cast(pa.string()) for part in keys), "/", null_handling="replace")

    def _checksums(self) -> dict[str, str]:
        return {path.name: disk.sha256_of(path) for path in self.folder.glob("*.parquet")}

    def _copy_table(self, reader: ParquetReader, layout: Layout) -> None:
        if layout is PER_SHAPE:
            result_type = reader.schema.field("run_result").type
            if not (pa.types.is_struct(result_type) or pa.types.is_null(result_type)):
                raise BadInputError(f'The column "run_result" of {reader.file.name} holds {result_type}, not a struct.')
        reader.copy_columns([name for name in self.columns if name != "code"], self.table, NUMBER_FIELD.fullmatch)

    def _copy_code(self, reader: ParquetReader, layout: Layout, known: set[str]) -> None:
        links: dict[str, tuple[str, str, int]] = {}
        batches = reader.batches(["submission_id", "code"], CODE_BATCH_ROWS) if "code" in self.columns else []
        with contextlib.closing(CodeWriter(self.texts, known)) as texts:
            for row in (row for batch in batches for row in batch.to_pylist()):
                submission, code = str(row["submission_id"]), row["code"]
                if code is None or row["submission_id"] is None or submission in links:
                    continue
                if not isinstance(code, str | bytes):
                    raise BadInputError(f'The column "code" of {reader.file.name} holds neither text nor bytes.')
                content = _real_bytes(code)
                sha256 = texts.add(content)
                if layout is PER_SHAPE and isinstance(code, bytes):
                    # KernelIndex hashes binary code as the base64 text that it was served.
                    served = base64.b64encode(content)
                    links[submission] = (sha256, hashlib.sha256(served).hexdigest(), len(served))
                else:
                    links[submission] = (sha256, sha256, len(content))
        columns = [list(links), *([link[n] for link in links.values()] for n in range(3))]
        pq.write_table(pa.table(columns, schema=LINK_SCHEMA), self.links, compression="zstd")


def _real_bytes(code: str | bytes) -> bytes:
    content = code.encode() if isinstance(code, str) else code
    if content.startswith(b"\\x"):  # PostgreSQL's hex form
        with contextlib.suppress(binascii.Error):
            return binascii.unhexlify(content[2:])
    return content
