"""Finding the files at an address: a local folder, a URL or a Hub dataset."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from warehouse.errors import BadInputError
from warehouse.ingest.fetch.files import UpstreamFile, local_file
from warehouse.ingest.fetch.http import Http, is_url

HUB_PREFIX = "hf://datasets/"


def list_files(http: Http, address: str, wanted: Callable[[PurePosixPath], bool]) -> list[UpstreamFile]:
    """The wanted files of a Hub dataset or a folder, or the one file that the address names."""
    if address.startswith(HUB_PREFIX):
        from warehouse.ingest.fetch.hub import hub_dataset

        found = hub_dataset(http, address.removeprefix(HUB_PREFIX)).files
        files = [file for file in found if wanted(PurePosixPath(file.name))]
    elif is_url(address):
        return [UpstreamFile(PurePosixPath(unquote(urlsplit(address).path)).name or "index", address)]
    elif "://" in address:
        raise BadInputError("The address must be an http(s) URL or a local path.")
    elif (root := Path(address)).is_file():
        return [local_file(root)]
    elif root.is_dir():
        names = (PurePosixPath(path.relative_to(root).as_posix()) for path in _walk(root))
        files = [local_file(root / name, str(name)) for name in names if wanted(name)]
    else:
        raise BadInputError(f"{address} does not exist. Check the path.")
    if not files:
        raise BadInputError(f"{address} holds no file that this source reads. Check the address.")
    return files


def _walk(folder: Path) -> Iterator[Path]:
    # Unlike rglob, this fails on a folder that it may not read, whose files would otherwise count as gone.
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)
        elif path.is_file():
            yield path


def files_under(address: str, names: Sequence[str]) -> list[UpstreamFile]:
    """A web folder cannot be listed, so its files are asked for by name."""
    parts = urlsplit(address)
    return [UpstreamFile(name, parts._replace(path=f"{parts.path.rstrip('/')}/{name}").geturl()) for name in names]
