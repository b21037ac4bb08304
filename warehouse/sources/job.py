"""What a source's `fetch` is given: its address, a client, and the load that it fills."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from warehouse.core.progress import Progress
from warehouse.errors import BadInputError, naming
from warehouse.ingest.fetch.files import FinishedFiles, UpstreamFile
from warehouse.ingest.fetch.http import Document, Http, RefusedError, is_url
from warehouse.ingest.fetch.listing import files_under, list_files
from warehouse.ingest.readers.text import members, parse_json
from warehouse.sources.table import Table

if TYPE_CHECKING:
    from warehouse.ingest.raw.landing import Landing


@dataclass(frozen=True)
class Fetch:
    """One ingest of one source."""

    address: str
    with_code: bool
    http: Http
    landing: "Landing"
    progress: Progress
    gpus: Sequence[str] = ()
    """For a source that is split by GPU, those to fetch. By default, all."""

    def api(self, path: str, query: str = "") -> tuple[Document, dict[str, Any]]:
        """A reply and its `data`."""
        if not is_url(self.address):
            raise BadInputError("The address must be the API's base URL, starting with http:// or https://.")
        reply = self.http.api(self.address, path, query)
        with naming(reply.address):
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

    def land_tables(self, tables: Mapping[str, Table], web_names: Sequence[str] = ()) -> None:
        """Land each CSV or Parquet file at the address as the first kind whose columns it has."""
        from warehouse.sources.table_landing import land_document, land_parquet

        def all_but_parquet(files: list[UpstreamFile]) -> list[UpstreamFile]:
            # Only a file whose size is known can be read by range.
            ranged = [file for file in files if file.size is not None and file.name.lower().endswith(".parquet")]
            for file in ranged:
                land_parquet(self.landing, file, self.http, self.progress, tables)
            return [file for file in files if file not in ranged]

        for name, document in self.changed_files(_is_table, web_names, choose=all_but_parquet):
            land_document(self.landing, name, document, tables)

    def _if_changed(self, file: UpstreamFile) -> Iterator[tuple[str, Document]]:
        finished, known_etag = FinishedFiles(self.landing.resumable), self.landing.etag(file.name)
        if known_etag != file.etag and (document := finished.get(file)):
            yield file.name, document
        elif document := file.read(self.http, known_etag):
            yield file.name, document
            finished.put(file, document)  # Only once the source has accepted it, or a bad reply would stick.
        else:
            self.landing.keep(file.name)


def _is_table(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", ".parquet")
