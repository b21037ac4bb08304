"""The data files in a Python wheel. Nothing is unpacked to disk, installed or run."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from warehouse.core import limits
from warehouse.errors import BadInputError, WarehouseError, first_line
from warehouse.ingest.fetch.files import UpstreamFile
from warehouse.ingest.fetch.http import redacted

DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


@dataclass(frozen=True)
class _Member(UpstreamFile):
    wheel: ZipFile = field(kw_only=True, repr=False)

    def _local_bytes(self) -> bytes:
        try:
            with self.wheel.open(self.name) as member:
                return member.read((self.size or 0) + 1)  # Bounded, in case the stated size is false.
        except DAMAGE as error:
            raise _damaged(str(self.wheel.filename), error) from None


@contextmanager
def wheel_files(address: str, wanted: Callable[[str], object]) -> Iterator[list[UpstreamFile]]:
    """The wanted members, which can be read until the block ends."""
    if "://" in address:
        raise BadInputError(f"{redacted(address)} is not read from the web. Get it with pip, and give its path.")
    if not Path(address).is_file():
        raise BadInputError(f"{address} does not exist. Check the path.")
    if Path(address).stat().st_size > limits.DECOMPRESSED_BYTES:
        raise BadInputError(f"{address} is larger than the limit of {limits.in_mib(limits.DECOMPRESSED_BYTES)}.")
    try:
        wheel = ZipFile(address)
    except DAMAGE as error:
        raise _damaged(address, error) from None
    with wheel:
        members = [m for m in wheel.infolist() if wanted(m.filename) and ".." not in m.filename.split("/")]
        if sum(member.file_size for member in members) > limits.DECOMPRESSED_BYTES:
            limit = limits.in_mib(limits.DECOMPRESSED_BYTES)
            raise BadInputError(f"The data files of {address} unpack to more than the limit of {limit}.")
        # The zip reader cannot bound what the other methods unpack to.
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise BadInputError(f"{address} is compressed by another method than deflate, which wheels use.")
        yield [_Member(m.filename, f"{address}/{m.filename}", size=m.file_size, wheel=wheel) for m in members]


def _damaged(address: str, error: Exception) -> WarehouseError:
    """Not a BadInputError, which would pass over the one file and land the rest."""
    return WarehouseError(f"{address} is not a whole wheel ({first_line(error)}). Download it again.")
