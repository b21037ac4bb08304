"""Streaming one file's code into raw. A finished file survives an interrupted ingest and is not fetched again."""

import base64
import binascii
import contextlib
import hashlib
import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse import disk
from warehouse.errors import BadInputError
from warehouse.fetch.parquet import ParquetReader
from warehouse.raw.code import CodeWriter, hashes_in
from warehouse.raw.landing import Landing
from warehouse.raw.loads import CODE_LINKS
from warehouse.sources.kernelbot.layouts import PER_SHAPE, layout_of

BATCH_ROWS = 64
LINKS, TEXTS, RECEIPT = "links.parquet", "texts.parquet", "receipt.json"
LINK_SCHEMA = pa.schema(
    {
        "submission_id": pa.string(),
        "code_sha256": pa.string(),
        "manifest_sha256": pa.string(),
        "manifest_size": pa.int64(),
    }
)


def land_code(landing: Landing, reader: ParquetReader, name: str, fingerprint: str) -> None:
    folder = landing.resumable / hashlib.sha256(fingerprint.encode()).hexdigest()
    known = landing.code.known
    if not _is_finished(folder, known):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        _stream(reader, folder, set(known))
        disk.replace_text(folder / RECEIPT, json.dumps(_checksums(folder)))
    if (new := _texts_in(folder)) - known:
        known |= new
        landing.adopt(folder / TEXTS, "code")
    landing.add_table(name, CODE_LINKS, fingerprint, None, folder / LINKS, None)


def _is_finished(folder: Path, known: set[str]) -> bool:
    try:
        if json.loads((folder / RECEIPT).read_bytes()) != _checksums(folder):
            return False
    except (FileNotFoundError, ValueError):
        return False
    # It left out texts that another file had brought, and that file may have changed since.
    return hashes_in([folder / LINKS]) - known <= _texts_in(folder)


def _checksums(folder: Path) -> dict[str, str]:
    return {path.name: disk.sha256_of(path) for path in folder.glob("*.parquet")}


def _texts_in(folder: Path) -> set[str]:
    return hashes_in(folder.glob(TEXTS))


def _stream(reader: ParquetReader, folder: Path, known: set[str]) -> None:
    is_per_shape = layout_of(reader.file.name, reader.schema.names) is PER_SHAPE
    links: dict[str, tuple[str, str, int]] = {}
    with contextlib.closing(CodeWriter(folder / TEXTS, known)) as texts:
        for batch in reader.batches(["submission_id", "code"], BATCH_ROWS):
            for submission, code in zip(batch["submission_id"].to_pylist(), batch["code"].to_pylist(), strict=True):
                if code is None or submission is None or str(submission) in links:
                    continue
                if not isinstance(code, str | bytes):
                    raise BadInputError(f'The column "code" of {reader.file.name} holds neither text nor bytes.')
                content = _real_bytes(code)
                sha256 = texts.add(content)
                if is_per_shape and isinstance(code, bytes):
                    # KernelIndex hashes binary code as the base64 text that it was served.
                    served = base64.b64encode(content)
                    links[str(submission)] = (sha256, hashlib.sha256(served).hexdigest(), len(served))
                else:
                    links[str(submission)] = (sha256, sha256, len(content))
    columns = [list(links), *([link[n] for link in links.values()] for n in range(3))]
    pq.write_table(pa.table(columns, schema=LINK_SCHEMA), folder / LINKS, compression="zstd")


def _real_bytes(code: str | bytes) -> bytes:
    content = code.encode() if isinstance(code, str) else code
    if content.startswith(b"\\x"):  # PostgreSQL's hex form
        with contextlib.suppress(binascii.Error):
            return binascii.unhexlify(content[2:])
    return content
