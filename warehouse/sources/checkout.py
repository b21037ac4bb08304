"""Sources whose tables are files in git repositories: on a GitHub host, or in any part of a local checkout."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from warehouse.errors import BadInputError, OutageError
from warehouse.ingest.fetch.files import FinishedFiles, UpstreamFile
from warehouse.ingest.fetch.github import Host, blob_id, raise_if_limited
from warehouse.ingest.fetch.http import Document, RefusedError, is_url, redacted
from warehouse.ingest.fetch.listing import list_files
from warehouse.sources.job import Fetch
from warehouse.sources.table import Table


@dataclass(frozen=True)
class Repositories:
    branches: Sequence[tuple[str, str]]
    """Each repository and branch. Where two have a file of one name, the later one's is read."""
    path: str
    """Matches a wanted file's path in a repository. Its group is the input's name."""
    moved: str
    """Matches a wanted file's own name, in a folder that was copied out of its checkout."""
    optional_branches: Sequence[str] = ()
    unread: Mapping[str, str] = field(default_factory=dict)
    """For the names of files that look wanted and are not, why. It is told where nothing else is found."""


class Checkout:
    def __init__(self, job: Fetch, repositories: Repositories) -> None:
        self.job, self.repositories = job, repositories
        job.http.raise_if_limited = raise_if_limited
        self._others: list[str] = []
        self.files = self._listed() if is_url(job.address) else self._found()
        """By input name."""
        job.landing.guards_only_total = True  # Tables are renamed, split and dropped all the time.

    def blob_id(self, file: UpstreamFile) -> str:
        return str(file.etag) if file.is_remote else blob_id(Path(file.address).read_bytes())

    def read(self, file: UpstreamFile) -> Document:
        """Its etag is its blob id. A download is kept until the load lands, so a failed try is resumed."""
        finished = FinishedFiles(self.job.landing.resumable)
        if document := finished.get(file):
            return document
        document = file.read(self.job.http)
        assert document, "nothing was said to be known"
        document = replace(document, etag=blob_id(document.body))
        if file.is_remote and document.etag != file.etag:
            raise OutageError(f"{document.address} does not match its id in the commit. Try again later.")
        finished.put(file, document)
        return document

    def land_changed(self, files: Mapping[str, UpstreamFile], land: Callable[[str, Document], None]) -> None:
        """A file that `land` refuses is reported, and keeps its last content. The others still load."""
        landing, changed, refused = self.job.landing, [], []
        if not files:
            raise self._nothing_there()
        for name, file in files.items():
            if landing.etag(name) and landing.etag(name) == self.blob_id(file):
                landing.keep(name)
            else:
                changed.append(name)
        for name in self.job.progress.track("Reading files", changed):
            try:
                land(name, self.read(files[name]))
            except BadInputError as error:
                refused.append(str(error))
                landing.skip(name, str(error))
        if len(refused) == len(files):
            raise BadInputError("\n".join(refused))
        landing.problems += [f"Not read: {problem}" for problem in refused]

    def keep_deleted(self, files: Collection[str]) -> None:
        """For an upstream that deletes old files, which says nothing against their results."""
        for name in self.job.landing.previous.keys() - set(files):
            self.job.landing.skip(name, "It was deleted upstream. Its timings stay.")

    def _listed(self) -> dict[str, UpstreamFile]:
        host, files = Host.at(self.job.address), dict[str, UpstreamFile]()
        for repository, branch in self.repositories.branches:
            try:
                listed = host.files(self.job.http, repository, branch)
            except RefusedError as error:
                if error.status in (404, 422) and branch in self.repositories.optional_branches:
                    continue
                raise
            own = {found[1]: file for file in listed if (found := re.fullmatch(self.repositories.path, file.name))}
            if not own:
                self.job.landing.problems.append(f"{repository} has no table where they used to be, on {branch}.")
            files |= own
            self._others += [file.name for file in listed]
        return files

    def _found(self) -> dict[str, UpstreamFile]:
        root = Path(self.job.address).resolve()
        in_place = re.compile(f".*/{self.repositories.path}")
        listed = re.compile("|".join([self.repositories.moved, *self.repositories.unread]))
        files = list_files(self.job.http, self.job.address, lambda path: bool(listed.fullmatch(path.name)))
        self._others = [file.name for file in files if self._why_unread(file.name)]
        files = [file for file in files if not self._why_unread(file.name)]
        paths = {file.name: (root if root.is_file() else root / file.name).as_posix() for file in files}
        named = {found[1]: file for file in files if (found := in_place.fullmatch(paths[file.name]))}
        folder = root.parent if root.is_file() else root
        return named or {f"{folder.name}/{file.name}": file for file in files}

    def _why_unread(self, path: str) -> str | None:
        name = path.rpartition("/")[2]
        return next((why for pattern, why in self.repositories.unread.items() if re.fullmatch(pattern, name)), None)

    def _nothing_there(self) -> BadInputError:
        for path in self._others:
            if why := self._why_unread(path):
                return BadInputError(f"{path}: {why}")
        return BadInputError(f"{redacted(self.job.address)} holds no file that this source reads. Check the address.")


def land_from_git(
    job: Fetch, repositories: Repositories, land: Mapping[str, Table] | Callable[[str, Document], None]
) -> None:
    """Land the wanted files that changed: as the first of these tables that fits, or through `land(name, document)`."""
    from warehouse.sources.table_landing import land_document

    checkout = Checkout(job, repositories)
    checkout.land_changed(checkout.files, land if callable(land) else partial(land_document, job.landing, tables=land))
