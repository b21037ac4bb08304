"""Fingerprints of the code that a piece of the build was made by."""

import hashlib
import inspect
import json
import os
import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path

import duckdb

from warehouse.build.source_sql import macro_folders, own_models, reference_folders, sql_folder
from warehouse.core import disk
from warehouse.core.sql_files import PACKAGE, sql_path
from warehouse.core.version import __version__
from warehouse.sources import SOURCES
from warehouse.sources.source import Source

NOT_SHARED_BY_STAGING = ("staging", "intermediate", "marts", "checks/marts", "snapshot", "columns.toml", "README.md")
"""Of sql/. What is left out is listed, so that a new folder counts without being named."""
LASTING_FILES = ("state.sql", "analysed_code.sql")


def fingerprint(*parts: str) -> str:
    return hashlib.sha256(json.dumps([duckdb.__version__, *parts]).encode()).hexdigest()[:24]


def code_fingerprint(*parts: str | Path) -> str:
    """Covers all of the package's Python, and these files or folders, which are in sql/ unless they are absolute."""
    return fingerprint(_package_fingerprint(), *(_files_fingerprint(sql_path(str(part))) for part in parts))


def staging_fingerprint(source: Source) -> str:
    shared = _files_fingerprint(sql_path(), without=NOT_SHARED_BY_STAGING)
    own = code_fingerprint(sql_folder(source), *macro_folders(source), *reference_folders(source))
    return fingerprint(shared, own, _plug_in_fingerprint(source), repr((source.terms, source.precedence)))


def index_fingerprint(source: Source) -> str:
    code = code_fingerprint("macros", "raw/record_index.sql", *macro_folders(source))
    indexed = (model.sql for model in own_models(source).values() if model.materialize == "indexed")
    return fingerprint(code, _plug_in_fingerprint(source), *indexed)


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
    return code_fingerprint("macros", "reference", "schemas", "raw", "columns.toml", "published.json")


def build_fingerprint() -> str:
    """All that comes after staging."""
    return fingerprint(engine_fingerprint(), code_fingerprint("intermediate", "marts", "checks"))


def own_models_fingerprint(folder: Path) -> str:
    return _files_fingerprint(folder) if folder.is_dir() else ""


@cache
def _package_fingerprint() -> str:
    """Every file, since any of them may be a helper that some source imports."""
    return fingerprint(__version__, _files_fingerprint(PACKAGE, without=("sql",)))


def _plug_in_fingerprint(source: Source) -> str:
    """What its installation lists, and the packages that its code is in, which an editable one does not list."""
    plug_ins = [each for each in (source, *source.uses) if each.sql]
    parts = [SOURCES.installed_files.get(each.name, "") for each in plug_ins]
    for name in sorted({package for each in plug_ins for package in _packages_of(each)}):
        if file := getattr(sys.modules[name], "__file__", None):
            parts.append(_files_fingerprint(Path(file).parent if Path(file).name == "__init__.py" else Path(file)))
    return fingerprint(*parts)


def _packages_of(source: Source) -> set[str]:
    parsers = [getattr(table, "parse", table) for table in source.tables.values()]
    functions = filter(None, (source.fetch, source.sample, source.split, *parsers))
    modules = (inspect.getmodule(getattr(function, "func", function)) for function in functions)
    return {module.__name__.partition(".")[0] for module in modules if module} - {PACKAGE.name}


def _files_fingerprint(root: Path, without: Collection[str] = ()) -> str:
    """Not cached, since SQL may be edited under a running process. A build asks often, so it avoids pathlib."""
    paths, left_out = [str(root)] if root.is_file() else [], {str(root / name) for name in without}
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(n for n in folders if n != "__pycache__" and f"{folder}{os.sep}{n}" not in left_out)
        paths += [f"{folder}{os.sep}{name}" for name in sorted(names) if not name.startswith(".")]
    files = (path for path in paths if path not in left_out and os.path.isfile(path))  # noqa: PTH113
    return fingerprint(*(_checksum(path, os.stat(path).st_ctime_ns) for path in files))  # noqa: PTH116


@cache
def _checksum(path: str, changed_at: int) -> str:
    return Path(path).name + disk.sha256_of(Path(path))
