"""Where the SQL is: inside the package in a wheel, and beside it in a clone."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
SQL = PACKAGE / "sql" if (PACKAGE / "sql").is_dir() else PACKAGE.parent / "sql"


def sql_path(*parts: str) -> Path:
    return SQL.joinpath(*parts)
