"""What the last build was made of, which tells whether another is needed."""

import json
from dataclasses import asdict, dataclass

from warehouse.build.fingerprints import (
    build_fingerprint,
    engine_fingerprint,
    fingerprint,
    own_models_fingerprint,
    staging_fingerprint,
)
from warehouse.core import disk
from warehouse.home import Home
from warehouse.ingest.raw.loads import landed_sources, load_ids
from warehouse.ingest.raw.retraction import retracted_ids
from warehouse.sources import SOURCES


@dataclass(frozen=True)
class LastBuild:
    code: str
    """Of the engine. Only a database that the same one built is a starting point."""
    loads: dict[str, list[str]]
    """The loads that each source was built from."""
    database: str
    """The file's signature, which spares reading it when nothing has touched it."""
    checksum: str
    raw: str | None
    """As `raw_state` gave it. None if a source failed, so that the next refresh tries again."""
    schemas: str
    staged: dict[str, str]
    """Each source's key in the cache."""
    has_own_models: bool = False

    def save(self, home: Home) -> None:
        disk.replace_text(home.cache / "build.json", json.dumps(asdict(self)))

    def describes(self, home: Home, trusts_signature: bool = True) -> bool:
        """A copy of the file will do, and one that anything else has written to will not."""
        if not (home.database.exists() and self.code == engine_fingerprint()):
            return False
        is_untouched = trusts_signature and self.database == disk.signature(home.database)
        return is_untouched or self.checksum == disk.checksum_of(home.database)


def last_build(home: Home) -> LastBuild | None:
    try:
        return LastBuild(**json.loads((home.cache / "build.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def is_up_to_date(home: Home) -> bool:
    last = last_build(home)
    return last is not None and last.raw == raw_state(home) and last.describes(home)


def raw_state(home: Home) -> str:
    """Changes with the loads, with any SQL, and with the sources that are installed."""
    landed = [
        (
            name,
            load_ids(home, name),
            sorted(retracted_ids(home, name)),
            name in SOURCES and staging_fingerprint(SOURCES[name]),
        )
        for name in landed_sources(home)
    ]
    installed = [(source.name, source.terms) for source in SOURCES.values()]
    return fingerprint(str(landed), str(installed), build_fingerprint(), own_models_fingerprint(home.models))
