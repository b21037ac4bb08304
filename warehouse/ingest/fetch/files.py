"""One file of an upstream, local or remote."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from warehouse.core import disk, limits
from warehouse.errors import BadInputError
from warehouse.ingest.fetch.http import Document, Http, is_url, redacted


@dataclass(frozen=True)
class UpstreamFile:
    name: str
    """A label only: it never becomes part of a path that is written."""
    address: str
    etag: str | None = None
    """Changes when the content does, and is known without reading it."""
    size: int | None = None
    sha256: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    blob_id: str | None = None

    @property
    def is_remote(self) -> bool:
        return is_url(self.address)

    def is_as_listed(self, body: bytes) -> bool:
        return (
            self.size in (None, len(body))
            and (self.sha256 is None or self.sha256 == hashlib.sha256(body).hexdigest())
            and (self.blob_id is None or self.blob_id == blob_id(body))
        )

    def content(self, http: Http) -> Document:
        document = self.read(http)
        if document is None:
            raise BadInputError(f"{redacted(self.address)} answered HTTP 304, although no version was named.")
        return document

    def read(self, http: Http, known_etag: str | None = None) -> Document | None:
        """The content, or None if it is still what `known_etag` stood for."""
        if known_etag and known_etag == self.etag:
            return None
        if (self.size or 0) > limits.FILE_BYTES:
            raise BadInputError(f"{self.name} is larger than the limit of {limits.in_mib(limits.FILE_BYTES)}.")
        if not self.is_remote:
            return Document(self.address, self._local_bytes(), etag=self.etag)
        condition = {"If-None-Match": known_etag} if known_etag and not self.etag else {}
        reply = http.get(self.address, limits.FILE_BYTES, {**self.headers, **condition})
        if reply.status == 304:
            return None
        return Document(reply.address, reply.body, reply.status, self.etag or reply.etag)

    def _local_bytes(self) -> bytes:
        return Path(self.address).read_bytes()


@dataclass(frozen=True)
class FinishedFiles:
    """Downloads that a failed try leaves for the next. Only a file whose listing names its version can be kept."""

    folder: Path

    def get(self, file: UpstreamFile) -> Document | None:
        path = self._path(file)
        if path is None or not path.is_file():
            return None
        checksum, _, body = path.read_bytes().partition(b"\n")
        return Document(redacted(file.address), body, 200, file.etag) if checksum == _checksum(body) else None

    def put(self, file: UpstreamFile, document: Document) -> None:
        if (path := self._path(file)) and file.is_as_listed(document.body):
            self.folder.mkdir(parents=True, exist_ok=True)
            # A write that is cut short fails its checksum.
            path.write_bytes(_checksum(document.body) + b"\n" + document.body)

    def _path(self, file: UpstreamFile) -> Path | None:
        if not (file.is_remote and file.etag):
            return None
        return self.folder / _checksum(ascii((file.name, file.etag)).encode()).decode()


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def blob_id(content: bytes) -> str:
    """What git calls a file with these bytes."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def local_file(path: Path, name: str | None = None) -> UpstreamFile:
    return UpstreamFile(name or path.name, str(path), disk.signature(path), path.stat().st_size)
