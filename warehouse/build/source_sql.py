"""Where a source's SQL lies: its models, and the macros and reference data that they may use."""

from pathlib import Path

from warehouse.build.models import Model, models_in
from warehouse.core.sql_files import sql_path
from warehouse.sources.source import Source


def sql_folder(source: Source) -> Path:
    return source.sql or sql_path("staging", source.name)


def own_models(source: Source) -> dict[str, Model]:
    return models_in(sql_folder(source).glob("*.sql"))


def macro_folders(source: Source) -> list[Path]:
    return [sql_folder(each) / "macros" for each in (*source.uses, source)]


def reference_folders(source: Source) -> list[Path]:
    return [sql_path("reference"), *(sql_folder(each) / "reference" for each in (*source.uses, source))]


def all_models(source: Source) -> dict[str, Model]:
    """Its own, and the reference tables."""
    folders = [*reference_folders(source), sql_folder(source)]
    return models_in(path for folder in folders for path in folder.glob("*.sql"))
