"""Fingerprints of what a piece of the build was made from, and the record of the last build."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cache

import duckdb

from warehouse import disk
from warehouse.home import Home
from warehouse.raw.loads import landed_sources, load_ids
from warehouse.transform.models import PACKAGE, SQL


def fingerprint(*parts: str) -> str:
    return hashlib.sha256(json.dumps([duckdb.__version__, *parts]).encode()).hexdigest()[:24]


@cache
def recipe(*sql_parts: str) -> str:
    """Covers these parts of sql/, and all the Python that stands between raw and a model."""
    roots = [*(SQL / part for part in sql_parts), *(PACKAGE / p for p in ("raw", "readers", "sources", "transform"))]
    files = [path for root in roots for path in ([root] if root.is_file() else sorted(root.rglob("*.*")))]
    return fingerprint(*(path.name + disk.sha256_of(path) for path in files if "__pycache__" not in path.parts))


def staging_recipe(source: str) -> str:
    return recipe("macros", "reference", "shapes.sql", f"staging/{source}")


def whole_recipe() -> str:
    return recipe(".")


@dataclass(frozen=True)
class BuildRecord:
    recipe: str
    loads: dict[str, list[str]]
    database: str
    """The file's signature. One that anything else has written to is not trusted as a starting point."""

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
    landed = {source: load_ids(home, source) for source in landed_sources(home)}
    return record is not None and record.describes(home) and record.loads == landed
