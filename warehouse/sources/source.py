"""What a source declares, and the tools that it fetches with."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import rfc8785

from warehouse.database import Connection
from warehouse.errors import BadInputError
from warehouse.fetch.files import FinishedFiles, UpstreamFile, files_under, list_files
from warehouse.fetch.http import Document, Http, RefusedError, canonical, is_url
from warehouse.progress import Progress
from warehouse.readers.text import Record, members, parse_json, whole_reply

if TYPE_CHECKING:
    from warehouse.raw.landing import Landing


class Precedence(IntEnum):
    """Whose copy of a result is kept when several origins have it: the lowest."""

    MEASURER = 0
    BOARD = 1
    INDEX = 2


@dataclass(frozen=True)
class Terms:
    title: str
    url: str
    licence: str
    licence_url: str
    attribution: str
    rights: str
    is_redistributable: bool


@dataclass(frozen=True)
class Fetch:
    """One ingest of one source."""

    address: str
    with_code: bool
    http: Http
    landing: "Landing"
    progress: Progress

    def api(self, path: str, query: str = "") -> tuple[Document, dict[str, Any]]:
        """A reply and its `data`."""
        if not is_url(self.address):
            raise BadInputError("The address must be the API's base URL, starting with http:// or https://.")
        reply = self.http.api(self.address, path, query)
        with reading(reply.address):
            data = members(parse_json(reply.body)).get("data")
            if not isinstance(data, dict):
                raise BadInputError('it has no "data" object.')
        return reply, data

    def changed_files(
        self,
        wanted: Callable[[PurePosixPath], bool],
        web_names: Sequence[str] = (),
        *,
        choose: Callable[[list[UpstreamFile]], list[UpstreamFile]] = list,
        on_missing: Callable[[str], None] = lambda name: None,
    ) -> Iterator[tuple[str, Document]]:
        """Each file at the address that may have changed.

        `choose` picks among the wanted files of a listing. A web folder has none, so there `web_names` are tried, and
        `on_missing` is told of each that is absent.
        """
        is_web_folder = is_url(self.address) and not PurePosixPath(urlsplit(self.address).path).suffix[1:].isalpha()
        if not (web_names and is_web_folder):
            for file in self.progress.track("Reading files", choose(list_files(self.http, self.address, wanted))):
                yield from self._if_changed(file)
            return
        missing = 0
        for file in files_under(self.address, web_names):
            try:
                yield from self._if_changed(file)
            except RefusedError as error:
                missing += 1
                if error.status != 404 or missing == len(web_names):
                    raise
                on_missing(file.name)

    def _if_changed(self, file: UpstreamFile) -> Iterator[tuple[str, Document]]:
        finished, known_etag = FinishedFiles(self.landing.resumable), self.landing.etag(file.name)
        if known_etag != file.etag and (document := finished.get(file)):
            yield file.name, document
        elif document := file.read(self.http, known_etag):
            yield file.name, document
            finished.put(file, document)  # Only once the source has accepted it, or a bad reply would stick.
        else:
            self.landing.keep(file.name)


@dataclass(frozen=True)
class Source:
    name: str
    address: str
    """The public one."""
    cron: str
    terms: Terms
    fetch: Callable[[Fetch], None]
    sample: Callable[[], Mapping[str, bytes]]
    """Makes the demo's files or, for an API, its replies by path and query."""
    split: Callable[[str, bytes], Iterable[Record]] = whole_reply
    """Cuts a landed document of a kind into the records that staging reads as `raw_records`."""
    tables: Mapping[str, Callable[[Connection, Path | None], str]] = field(default_factory=dict)
    """For each kind of landed table, the SELECT of a file's `position` and columns. Given None, it selects no rows."""
    precedence: Precedence = Precedence.MEASURER
    kernelindex_name: str | None = None
    """What manifests call the source, if it measures results itself."""
    is_api: bool = False
    at_most_daily: bool = False
    """Its terms limit how often the public address is fetched."""
    describing_kinds: Sequence[str] = ()
    """The kinds of input that hold no results, such as a list of boards."""

    def is_limited_at(self, address: str) -> bool:
        """Whether the daily limit holds there: at the public address however it is spelt, and not at a mirror."""
        return self.at_most_daily and (given := canonical(address)) is not None and given == canonical(self.address)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Put the name of the file or reply in front of what is wrong with it."""
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{name}: {error}") from None


def list_in(reply: Document, data: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(rows := data.get(key), list):
        raise BadInputError(f'{reply.address} has no list "{key}".')
    return rows


def require_fields(name: str, rows: Sequence[Any], required: Iterable[str]) -> None:
    """A field that one row lacks rejects the row. One that every row lacks means that the format changed."""
    found = fields_of(rows)
    if found and (missing := [name for name in required if name not in found]):
        raise BadInputError(f'{name} has no field "{missing[0]}" in any row.')


def fields_of(rows: Iterable[Any]) -> set[str]:
    return {name for row in rows for name in members(row)}


def content_hash(value: Any) -> str | None:
    """Equal for equal JSON, however it was spelt. None if it has no canonical form."""
    try:
        return hashlib.sha256(rfc8785.dumps(value)).hexdigest()
    except (rfc8785.CanonicalizationError, UnicodeError):
        return None


def numeric_id(value: Any) -> str | None:
    """An upstream's id, if it is safe to put into an address."""
    text = str(value)
    return text if text.isascii() and text.isdecimal() else None
