"""Sources whose tables are files in git repositories: on a GitHub host, or in any part of a local checkout."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path

from warehouse.errors import BadInputError, OutageError
from warehouse.ingest.fetch.files import FinishedFiles, UpstreamFile, blob_id
from warehouse.ingest.fetch.github import Host
from warehouse.ingest.fetch.http import Document, RefusedError, is_url, redacted
from warehouse.ingest.fetch.listing import list_files
from warehouse.sources.job import Fetch
from warehouse.sources.table import Table

CONCURRENT_DOWNLOADS = 8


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

    def why_unread(self, path: str) -> str | None:
        name = path.rpartition("/")[2]
        return next((why for pattern, why in self.unread.items() if re.fullmatch(pattern, name)), None)


class Checkout:
    """Lands those of a listing's files that changed."""

    def __init__(self, job: Fetch, files: Mapping[str, UpstreamFile]) -> None:
        self.job, self.files = job, files
        """By input name."""
        self._finished = FinishedFiles(job.landing.resumable)
        job.landing.guards_only_total = True  # Tables are renamed, split and dropped all the time.

    def content_id(self, file: UpstreamFile) -> str:
        """What the listing calls the content or, for a local file, what git would."""
        return str(file.etag) if file.is_remote else blob_id(file.content(self.job.http).body)

    def is_changed(self, name: str, file: UpstreamFile) -> bool:
        last = self.job.landing.previous.get(name)
        return last is None or not (last.fingerprint == file.sha256 or last.etag == self.content_id(file))

    def read(self, file: UpstreamFile) -> Document:
        """Its etag is its content id. A download is kept until the load lands, so a failed try is resumed."""
        if document := self._finished.get(file):
            return document
        document = file.content(self.job.http)
        if not file.is_remote:
            return replace(document, etag=blob_id(document.body))
        if not file.is_as_listed(document.body):
            raise OutageError(f"{document.address} does not match its id in the commit. Try again later.")
        self._finished.put(file, document)
        return document

    def download(self, files: Sequence[UpstreamFile]) -> None:
        """Several at a time, for `read` to find. Not for GitHub, which limits concurrent requests."""
        context = copy_context()

        def keep(file: UpstreamFile) -> None:
            with suppress(BadInputError):  # `land_changed` meets it again, and reports it.
                context.copy().run(self.read, file)

        # Unlike an executor, this pool does not wait for a thread that is sitting out a rate limit.
        with ThreadPool(CONCURRENT_DOWNLOADS) as pool, self.job.progress.task("Downloading", len(files)) as advance:
            for _ in pool.imap_unordered(keep, files):
                advance(1)

    def land_changed(self, files: Mapping[str, UpstreamFile], land: Callable[[str, Document], None]) -> None:
        """A file that `land` refuses is reported, and keeps its last content. The others still load."""
        landing, changed, refused = self.job.landing, [], []
        for name, file in files.items():
            if self.is_changed(name, file):
                changed.append(name)
            else:
                landing.keep(name)
        for name in self.job.progress.track("Reading files", changed):
            try:
                land(name, self.read(files[name]))
            except BadInputError as error:
                refused.append(str(error))
                landing.skip(name, str(error))
        if refused and len(refused) == len(files):
            raise BadInputError("\n".join(refused))
        landing.problems += [f"Not read: {problem}" for problem in refused]

    def keep_deleted(self, files: Collection[str]) -> None:
        """For an upstream that deletes old files, which says nothing against their results."""
        for name in self.job.landing.previous.keys() - set(files):
            self.job.landing.keep_absent(name)


def repository_files(job: Fetch, repositories: Repositories) -> dict[str, UpstreamFile]:
    """By input name. Each branch that exists must have some."""
    return _on_host(job, repositories) if is_url(job.address) else _in_folder(job, repositories)


def wanted_files(listed: Sequence[UpstreamFile], repositories: Repositories, place: str) -> dict[str, UpstreamFile]:
    """By input name, of a listing whose names are whole paths. `place` names it where it has none."""
    files = {found[1]: file for file in listed if (found := re.fullmatch(repositories.path, file.name))}
    if not files:
        raise _nothing_there(listed, repositories, place)
    return files


def _on_host(job: Fetch, repositories: Repositories) -> dict[str, UpstreamFile]:
    host, files = Host.at(job.address), dict[str, UpstreamFile]()
    job.http.raise_if_limited = host.raise_if_limited
    for repository, branch in repositories.branches:
        try:
            listed = host.files(job.http, repository, branch)
        except RefusedError as error:
            if error.status in (404, 422) and branch in repositories.optional_branches:
                continue
            raise
        files |= wanted_files(listed, repositories, f"The branch {branch} of {repository} at {redacted(job.address)}")
    return files


def _in_folder(job: Fetch, repositories: Repositories) -> dict[str, UpstreamFile]:
    root = Path(job.address).resolve()
    in_place = re.compile(f".*/{repositories.path}")
    names = re.compile("|".join([repositories.moved, *repositories.unread]))
    listed = list_files(job.http, job.address, lambda path: bool(names.fullmatch(path.name)))
    if not (files := [file for file in listed if not repositories.why_unread(file.name)]):
        raise _nothing_there(listed, repositories, job.address)
    paths = {file.name: (root if root.is_file() else root / file.name).as_posix() for file in files}
    named = {found[1]: file for file in files if (found := in_place.fullmatch(paths[file.name]))}
    folder = root.parent if root.is_file() else root
    return named or {f"{folder.name}/{file.name}": file for file in files}


def _nothing_there(listed: Sequence[UpstreamFile], repositories: Repositories, place: str) -> BadInputError:
    for file in listed:
        if why := repositories.why_unread(file.name):
            return BadInputError(f"{file.name}: {why}")
    return BadInputError(f"{place} holds no file that this source reads. They have moved, or the address is wrong.")


def land_from_git(
    job: Fetch, repositories: Repositories, land: Mapping[str, Table] | Callable[[str, Document], None]
) -> None:
    """Land the wanted files that changed: as the first of these tables that fits, or through `land(name, document)`."""
    from warehouse.sources.table_landing import land_document

    checkout = Checkout(job, repository_files(job, repositories))
    checkout.land_changed(checkout.files, land if callable(land) else partial(land_document, job.landing, tables=land))
