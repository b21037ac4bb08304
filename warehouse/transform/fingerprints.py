"""Fingerprints of the code that a piece of the build was made by."""

import hashlib
import json
from functools import cache

import duckdb

from warehouse import disk
from warehouse.models import PACKAGE, SQL, read_models


def fingerprint(*parts: str) -> str:
    return hashlib.sha256(json.dumps([duckdb.__version__, *parts]).encode()).hexdigest()[:24]


@cache
def code_fingerprint(*sql_parts: str) -> str:
    """Covers these parts of sql/, and all the Python that stands between raw and a model."""
    roots = [*(SQL / part for part in sql_parts), *(PACKAGE / p for p in ("raw", "readers", "sources", "transform"))]
    files = [path for root in roots for path in ([root] if root.is_file() else sorted(root.rglob("*.*")))]
    return fingerprint(*(path.name + disk.sha256_of(path) for path in files if "__pycache__" not in path.parts))


def staging_fingerprint(source: str) -> str:
    return code_fingerprint(
        "macros", "reference", "code", "shapes.sql", "raw.sql", "records.sql", "unusable_loads.sql", f"staging/{source}"
    )


def index_fingerprint(source: str) -> str:
    own = read_models(f"staging/{source}").values()
    return fingerprint(
        code_fingerprint("macros", "records.sql"), *(model.sql for model in own if model.materialize == "indexed")
    )


@cache
def analysis_fingerprint() -> str:
    """Without the Python, since analysing gigabytes again at every upgrade would be slow."""
    return fingerprint(disk.sha256_of(SQL / "code" / "techniques.sql"))


def shapes_fingerprint() -> str:
    return fingerprint(disk.sha256_of(SQL / "shapes.sql"))


def build_fingerprint() -> str:
    return code_fingerprint(".")
