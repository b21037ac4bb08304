"""What `kwh sql` lets a statement do: read any file, and write none.

DuckDB can forbid access to files, but not writing alone. So its settings are locked, and statements, pragmas and table
functions are allowed by name. A statement's type is no guide: even a SELECT can hold a COPY, in a CTE.
"""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import duckdb

from warehouse.core.database import Connection, column, literal
from warehouse.errors import WarehouseError

QUERIES = {
    "(", "select", "from", "with", "values", "table", "describe", "desc", "show", "summarize", "pivot", "pivot_wider",
    "unpivot", "pivot_longer",
}  # fmt: skip
# The warehouse is attached read-only and nothing else can be attached, so these change only what is in memory.
STATEMENTS = QUERIES | {
    "call", "execute", "deallocate", "set", "reset", "use", "insert", "update", "delete", "merge", "truncate", "alter",
    "comment", "analyze", "vacuum", "detach", "begin", "start", "commit", "end", "rollback", "abort",
}  # fmt: skip
OBJECTS = {"table", "view", "macro", "function", "type", "sequence", "schema", "index"}
MODIFIERS = {"or", "replace", "temp", "temporary", "local", "unique", "recursive"}
PRAGMAS = {
    "collations", "database_list", "database_size", "extension_versions", "functions", "metadata_info", "platform",
    "show", "show_databases", "show_tables", "show_tables_expanded", "storage_info", "table_info", "user_agent",
    "version", "enable_optimizer", "disable_optimizer", "enable_profiling", "disable_profiling", "enable_profile",
    "disable_profile", "enable_progress_bar", "disable_progress_bar", "add_parquet_key",
}  # fmt: skip
# Not `query` or `json_execute_serialized_sql`: they run text that cannot be checked beforehand.
TABLE_FUNCTIONS = re.compile(
    r"(read|parquet|duckdb|pragma|test)_\w+|range|generate_series|repeat|repeat_row|unnest|glob|sniff_csv|summary"
    r"|json_each|json_tree|query_table|pg_timezone_names|icu_calendar_names|which_secret"
)
SETTINGS = (
    "TimeZone", "Calendar", "threads", "worker_threads", "memory_limit", "max_memory", "operator_memory_limit",
    "max_temp_directory_size", "max_execution_time", "max_expression_depth", "schema", "search_path",
    "file_search_path", "default_collation", "default_order", "default_null_order", "null_order", "integer_division",
    "ieee_floating_point_ops", "order_by_non_integer_literal", "scalar_subquery_error_on_multiple_rows",
    "preserve_identifier_case", "preserve_insertion_order", "binary_as_string", "pivot_limit", "pivot_filter_threshold",
    "explain_output", "errors_as_json", "enable_profiling", "profiling_coverage", "tracked_metrics", "enable_optimizer",
    "disabled_optimizers", "prefer_range_joins", "enable_progress_bar", "enable_progress_bar_print",
    "progress_bar_time", "enable_external_file_cache", "parquet_metadata_cache", "disable_parquet_prefetching",
)  # fmt: skip
# DuckDB's parser takes these for spaces, and its tokenizer for letters.
UNICODE_SPACES = re.compile("[\u00a0\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff]")


@dataclass(frozen=True)
class ReadOnly:
    """A connection with locked settings. Each statement must pass `check` before it runs there."""

    connection: Connection
    refused_functions: frozenset[str]

    def check(self, statement: str) -> None:
        words = _words(statement)
        for word, following in pairwise(words):
            if following == "(" and word.strip('"') in self.refused_functions:
                raise _refusal(word.strip('"') + "()")
        if _copies_out(words):
            raise _refusal("COPY")
        _check_kind(words)


@contextmanager
def read_only(connection: Connection, *, has_spill_folder: bool = False) -> Iterator[ReadOnly]:
    functions = column(connection, "select function_name from duckdb_functions() where function_type = 'table'")
    settings = column(connection, "select name from duckdb_settings()")
    allowed = ", ".join(literal(name) for name in SETTINGS if name in settings)
    # By default a large query spills into the current folder, which may be raw or a snapshot.
    with tempfile.TemporaryDirectory(prefix="kwh-sql-", ignore_cleanup_errors=True) as spill:
        if not has_spill_folder:
            connection.execute(f"set temp_directory = {literal(spill)}")
        connection.execute(f"set allowed_configs = [{allowed}]; set lock_configuration = true")
        yield ReadOnly(connection, frozenset(name for name in functions if not TABLE_FUNCTIONS.fullmatch(name)))


def is_query(statement: str) -> bool:
    """Also a PIVOT, which DuckDB types as several statements."""
    return next(iter(_words(statement)), "") in {*QUERIES, "explain"}


def _words(statement: str) -> list[str]:
    """Lower-case tokens without comments. Strings and quoted names keep their quotes, so they match no keyword."""
    text = UNICODE_SPACES.sub(" ", statement)
    tokens, encoded = duckdb.tokenize(text), text.encode()
    ends = [start for start, _ in tokens[1:]] + [len(encoded)]
    words = (
        encoded[start:end].decode(errors="replace").strip().lower()
        for (start, kind), end in zip(tokens, ends, strict=False)
        if kind.name != "comment"
    )
    return [word for word in words if word != ";"]


def _copies_out(words: Sequence[str]) -> bool:
    """A column may be called `copy`, but only the statement goes on to a `to`."""
    rest = words[words.index("copy") :] if "copy" in words else []
    return any(word == "to" and before != "similar" for before, word in pairwise(rest))


def _check_kind(words: Sequence[str]) -> None:
    match words:
        case ["explain", "analyze" | "analyse" | "verbose", *rest]:
            _check_kind(["explain", *rest])
        case ["explain", "(", option, *rest] if option not in QUERIES and ")" in rest:
            _check_kind(rest[rest.index(")") + 1 :])
        case ["explain", *rest]:
            _check_kind(rest)
        case ["prepare", *rest] if "as" in rest:
            _check_kind(rest[rest.index("as") + 1 :])
        case ["pragma", _, "=", *_]:
            pass  # A setting, which the lock decides on.
        case ["pragma", name, *_]:
            if name.strip('"') not in PRAGMAS:
                raise _refusal(f"PRAGMA {name}")
        case ["create" | "drop" as verb, *rest]:
            kind = next((word for word in rest if word not in MODIFIERS), "")
            # `persistent` and `in` put a secret into a file, and `drop` would remove one.
            is_secret_in_memory = (verb, kind) == ("create", "secret") and "in" not in rest
            if kind not in OBJECTS and not is_secret_in_memory:
                raise _refusal(f"{verb} {kind}".upper())
        case ["update", "extensions", *_]:
            raise _refusal("UPDATE EXTENSIONS")
        case [first, *_] if first not in STATEMENTS:
            raise _refusal(first.upper())


def _refusal(what: str) -> WarehouseError:
    return WarehouseError(
        f"kwh sql is read-only, so it does not run {what}. To save rows, use --format csv and redirect the output."
    )
