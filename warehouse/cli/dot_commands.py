"""The commands of `kwh sql` that start with a dot, as in DuckDB's own prompt."""

import shutil
from dataclasses import dataclass
from fnmatch import fnmatchcase

from warehouse.cli.output import print_dicts, say
from warehouse.cli.root import Format
from warehouse.core.database import Connection, Row, identifier, rows
from warehouse.core.escaping import printable
from warehouse.core.wording import cut
from warehouse.errors import WarehouseError
from warehouse.timings.inventory import PUBLISHED

HELP = "End a query with ;   .tables   .columns TABLE   .schema [TABLE]   .mode table|csv|json   .timer on|off   .quit"
MODES = {form.value: form for form in Format} | dict.fromkeys(("duckbox", "box", "column"), Format.TABLE)
COLUMNS = """
    select column_name as name, any_value(data_type) as type, max(comment) as comment from duckdb_columns()
    where database_name in ('warehouse', 'memory') and schema_name in ('main', 'adapted') and table_name = ?
    group by name order by max(column_index)
"""


@dataclass
class Display:
    form: Format
    is_timed: bool = False


def run_dot_command(connection: Connection, text: str, display: Display) -> None:
    match text.strip().rstrip(";").lower().split():
        case [".tables", *pattern] if not pattern[1:]:
            _print_tables(_tables(connection, *pattern), display.form)
        case [".columns", name]:
            print_dicts([c for table in _tables(connection, name) for c in _columns(connection, table)], display.form)
        case [".schema", *pattern] if not pattern[1:]:
            for table in _tables(connection, *pattern):
                columns = ",\n".join(f"    {_name(c['name'])} {c['type']}" for c in _columns(connection, table))
                print(printable(f"CREATE TABLE {_name(table['name'])} (\n{columns}\n);", keep="\n"))
        case [".mode"]:
            say(f"The mode is {display.form}.")
        case [".mode", mode] if mode in MODES:
            display.form = MODES[mode]
        case [".timer", "on" | "off" as state]:
            display.is_timed = state == "on"
        case [".help"]:
            say(HELP)
        case _:
            raise WarehouseError(HELP)


def _tables(connection: Connection, pattern: str = "%") -> list[Row]:
    found = [row for row in rows(connection, PUBLISHED) if fnmatchcase(row["name"].lower(), pattern.replace("%", "*"))]
    if not found:
        raise WarehouseError(f'No table is called "{pattern}". See .tables')
    return found


def _columns(connection: Connection, table: Row) -> list[Row]:
    return rows(connection, COLUMNS, [table["name"]])


def _name(name: str) -> str:
    return name if name.isidentifier() else identifier(name)


def _print_tables(tables: list[Row], form: Format) -> None:
    """A table's description is cut to the line."""
    if form is not Format.TABLE:
        print_dicts(tables, form)
        return
    room = max(shutil.get_terminal_size().columns - max(len(row["name"]) for row in tables) - 2, 8)
    comments = (" ".join((row["comment"] or "").split()) for row in tables)
    print_dicts([row | {"comment": cut(text, room)} for row, text in zip(tables, comments, strict=True)], form)
