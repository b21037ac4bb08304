"""What a source declares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from warehouse.core.database import Connection
from warehouse.ingest.fetch.http import canonical
from warehouse.ingest.readers.text import Record, whole_reply
from warehouse.sources.job import Fetch

OWN = "local"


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
    """For each kind of table, which staging reads as `raw_<kind>`: a `Table`, or a function that gives the SELECT of a
    Parquet file's `position` and columns, and with None selects no rows."""
    precedence: Precedence = Precedence.MEASURER
    kernelindex_name: str | None = None
    """What manifests call the source, if it measures results itself."""
    is_api: bool = False
    at_most_daily: bool = False
    """Its terms limit how often the public address is fetched."""
    describing_kinds: Sequence[str] = ()
    """The kinds of input that hold no results, such as a list of boards."""

    sql: Path | None = None
    """The folder of its staging models. A built-in source's is sql/staging/<name>."""
    uses: Sequence["Source"] = ()
    """The sources whose macros and reference data its models may use besides their own."""
    has_optional_code: bool = False
    """Its submitted code is landed only with --with-code."""
    is_split_by_gpu: bool = False
    """Its `fetch` reads only the files of `job.gpus`."""
    keeps_rows: bool = False
    """Its rows are observations: one that the upstream overwrites or deletes stays, and is not withdrawn."""

    @property
    def is_fetched(self) -> bool:
        """False for the user's own results, which have no upstream."""
        return self.name != OWN

    def is_limited_at(self, address: str) -> bool:
        """Whether the daily limit holds there: at the public address however it is spelt, and not at a mirror."""
        return self.at_most_daily and (given := canonical(address)) is not None and given == canonical(self.address)
