"""Fingerprints of the code that a piece of the build was made by."""

import hashlib
import inspect
import json
import os
import sys
from functools import cache
from pathlib import Path

import duckdb

from warehouse.build.models import PACKAGE, sql_path
from warehouse.build.source_sql import macro_folders, own_models, reference_folders, sql_folder
from warehouse.core import disk
from warehouse.sources.source import Source

SHARED_PYTHON = ("ingest/raw", "ingest/readers", "core/decoding.py", "build", "sources/source.py", "sources/table.py")
"""What stands between raw and a model for every source."""
LASTING_FILES = ("state.sql", "analysed_code.sql")


def fingerprint(*parts: str) -> str:
    return hashlib.sha256(json.dumps([duckdb.__version__, *parts]).encode()).hexdigest()[:24]


def code_fingerprint(*parts: str | Path) -> str:
    """Covers the shared Python and these files or folders, which are in sql/ unless they are absolute."""
    return fingerprint(_shared_python(), *(_files_fingerprint(sql_path(str(part))) for part in parts))


def staging_fingerprint(source: Source) -> str:
    shared = ("macros", "code", "schemas", "raw", "timings", "checks/staging")
    own = (sql_folder(source), *macro_folders(source), *reference_folders(source), *_own_python(source))
    return fingerprint(code_fingerprint(*shared, *own), repr((source.terms, source.precedence)))


def index_fingerprint(source: Source) -> str:
    code = code_fingerprint("macros", "raw/record_index.sql", *macro_folders(source), *_own_python(source))
    return fingerprint(code, *(model.sql for model in own_models(source).values() if model.materialize == "indexed"))


def analysis_fingerprint() -> str:
    """Without the Python, since analysing gigabytes again at every upgrade would be slow."""
    return fingerprint(_files_fingerprint(sql_path("code")))


def schemas_fingerprint() -> str:
    return _files_fingerprint(sql_path("schemas"))


def state_fingerprint() -> str:
    """Of the tables that outlast a change of code."""
    return fingerprint(*(_files_fingerprint(sql_path("schemas", "runner", name)) for name in LASTING_FILES))


def engine_fingerprint() -> str:
    """What every model of the marts depends on. When it changes, they are built into an empty file."""
    return code_fingerprint("macros", "reference", "schemas", "raw", "columns.toml")


def build_fingerprint() -> str:
    """All that comes after staging."""
    return fingerprint(engine_fingerprint(), code_fingerprint("intermediate", "marts", "checks"))


def own_models_fingerprint(folder: Path) -> str:
    return _files_fingerprint(folder) if folder.is_dir() else ""


@cache
def _shared_python() -> str:
    return fingerprint(*(_files_fingerprint(PACKAGE / part) for part in SHARED_PYTHON))


def _own_python(source: Source) -> list[Path]:
    """The built-in module or the plug-in's package that its functions come from."""
    if source.sql is None:
        return sorted(path for path in (PACKAGE / "sources").glob("*") if path.stem == source.name)
    modules = (inspect.getmodule(getattr(f, "func", f)) for f in (source.fetch, source.sample, source.split))
    packages = {module.__name__.partition(".")[0] for module in modules if module} - {PACKAGE.name}
    files = [Path(file) for name in packages if (file := getattr(sys.modules[name], "__file__", None))]
    return sorted(file.parent if file.name == "__init__.py" else file for file in files)


def _files_fingerprint(root: Path) -> str:
    """Not cached, since SQL may be edited under a running process. A build asks often, so it avoids pathlib."""
    paths = [str(root)] if root.is_file() else []
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        paths += [f"{folder}{os.sep}{name}" for name in sorted(names) if not name.startswith(".")]
    return fingerprint(*(_checksum(path, os.stat(path).st_ctime_ns) for path in paths if os.path.isfile(path)))  # noqa: PTH113, PTH116


@cache
def _checksum(path: str, changed_at: int) -> str:
    return Path(path).name + disk.sha256_of(Path(path))
