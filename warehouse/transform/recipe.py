"""Fingerprints of what a piece of the build was made from, and the record of the last build."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cache

import duckdb

from warehouse import disk
from warehouse.home import Home
from warehouse.raw.loads import landed_sources, load_ids
from warehouse.raw.retraction import retracted_ids
from warehouse.transform.models import PACKAGE, SQL, read_models


def fingerprint(*parts: str) -> str:
    return hashlib.sha256(json.dumps([duckdb.__version__, *parts]).encode()).hexdigest()[:24]


@cache
def recipe(*sql_parts: str) -> str:
    """Covers these parts of sql/, and all the Python that stands between raw and a model."""
    roots = [*(SQL / part for part in sql_parts), *(PACKAGE / p for p in ("raw", "readers", "sources", "transform"))]
    files = [path for root in roots for path in ([root] if root.is_file() else sorted(root.rglob("*.*")))]
    return fingerprint(*(path.name + disk.sha256_of(path) for path in files if "__pycache__" not in path.parts))


def staging_recipe(source: str) -> str:
    return recipe(
        "macros", "reference", "code", "shapes.sql", "raw.sql", "records.sql", "unusable_loads.sql", f"staging/{source}"
    )


def index_recipe(source: str) -> str:
    own = read_models(f"staging/{source}").values()
    return fingerprint(recipe("macros", "records.sql"), *(model.sql for model in own if model.materialize == "indexed"))


@cache
def code_recipe() -> str:
    """Without the Python, since analysing gigabytes again at every upgrade would be slow."""
    return fingerprint(disk.sha256_of(SQL / "code" / "techniques.sql"))


def shapes_recipe() -> str:
    return fingerprint(disk.sha256_of(SQL / "shapes.sql"))


def whole_recipe() -> str:
    return recipe(".")


@dataclass(frozen=True)
class BuildRecord:
    recipe: str
    loads: dict[str, list[str]]
    """The loads that each source was built from."""
    database: str
    """The file's signature. One that anything else has written to is not trusted as a starting point."""
    checksum: str
    raw: str | None
    """What raw held. None if a source failed, so that the next refresh tries again."""
    shapes: str
    staged: dict[str, str]
    """Each source's key in the cache."""

    def save(self, home: Home) -> None:
        disk.replace_text(home.cache / "build.json", json.dumps(asdict(self)))

    def describes(self, home: Home) -> bool:
        is_untouched = home.database.exists() and self.database == disk.signature(home.database)
        return is_untouched and self.recipe == whole_recipe()


def last_build(home: Home) -> BuildRecord | None:
    try:
        return BuildRecord(**json.loads((home.cache / "build.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def is_up_to_date(home: Home) -> bool:
    record = last_build(home)
    return record is not None and record.describes(home) and record.raw == raw_state(home)


def raw_state(home: Home) -> str:
    return fingerprint(str([(s, load_ids(home, s), sorted(retracted_ids(home, s))) for s in landed_sources(home)]))
