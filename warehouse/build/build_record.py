"""The record of the last build, which tells whether another is needed."""

import json
from dataclasses import asdict, dataclass

from warehouse.build.fingerprints import build_fingerprint, fingerprint, staging_fingerprint
from warehouse.core import disk
from warehouse.home import Home
from warehouse.ingest.raw.loads import landed_sources, load_ids
from warehouse.ingest.raw.retraction import retracted_ids
from warehouse.sources import SOURCES


@dataclass(frozen=True)
class BuildRecord:
    code: str
    loads: dict[str, list[str]]
    """The loads that each source was built from."""
    database: str
    """The file's signature. One that anything else has written to is not trusted as a starting point."""
    checksum: str
    raw: str | None
    """As `raw_state` gave it. None if a source failed, so that the next refresh tries again."""
    shapes: str
    staged: dict[str, str]
    """Each source's key in the cache."""

    def save(self, home: Home) -> None:
        disk.replace_text(home.cache / "build.json", json.dumps(asdict(self)))

    def describes(self, home: Home) -> bool:
        is_untouched = home.database.exists() and self.database == disk.signature(home.database)
        return is_untouched and self.code == build_fingerprint()


def last_build(home: Home) -> BuildRecord | None:
    try:
        return BuildRecord(**json.loads((home.cache / "build.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def is_up_to_date(home: Home) -> bool:
    record = last_build(home)
    return record is not None and record.describes(home) and record.raw == raw_state(home)


def raw_state(home: Home) -> str:
    """Changes with the loads, with the code that stages them, and with the sources that are installed."""
    landed = [
        (
            name,
            load_ids(home, name),
            sorted(retracted_ids(home, name)),
            name in SOURCES and staging_fingerprint(SOURCES[name]),
        )
        for name in landed_sources(home)
    ]
    return fingerprint(str(landed), str([(source.name, source.terms) for source in SOURCES.values()]))
