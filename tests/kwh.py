"""A home folder, driven as a user drives it."""

import base64
import gzip
import io
import json
import os
import re
import subprocess
import sys
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest

import warehouse
from warehouse import cli, pipeline
from warehouse.core.database import column, rows
from warehouse.core.progress import SILENT
from warehouse.home import Home
from warehouse.report.read import reports
from warehouse.snapshots.audience import Audience
from warehouse.status import statuses

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "warehouse"]
LOAD_COLUMNS = (
    "load_id",
    "loaded_at",
    "first_seen_at",
    "last_seen_at",
    "withdrawn_at",
    "disqualified_seen_at",
    "address",
)


def rest_slow(cases):
    """The first of several costly cases of one rule runs by default, and the others with `-m slow`."""
    return [pytest.param(*case, marks=[pytest.mark.slow] * bool(number)) for number, case in enumerate(cases)]


def unpacked(content):
    """A file's bytes with a report's packed data in plain text, where a search for a leak can see it."""
    data = re.compile(rb'(?<=")H4sI[A-Za-z0-9+/=]+(?=")')
    return data.sub(lambda found: gzip.decompress(base64.b64decode(found[0])), content)


def read_report(home, now, audience=Audience.OTHERS):
    with closing(reports(home, now, audience, SILENT)) as each:
        return next(each)


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


class Kwh:
    def __init__(self, path):
        self.path, self.home = Path(path), Home.at(path)

    def command(self, *arguments):
        return [*COMMAND, "--home", str(self.path), *map(str, arguments)]

    def run(self, *arguments, env=None, stdin=""):
        """The command, in this process unless it needs another environment."""
        if env:
            return self.spawn(*arguments, env=env, stdin=stdin)
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", io.StringIO(stdin)):
            code = cli.run(["--home", str(self.path), *map(str, arguments)])
        return Finished(code, out.getvalue(), err.getvalue())

    def spawn(self, *arguments, env=None, stdin=""):
        """The real command, in a process of its own."""
        environment = {**os.environ, **(env or {})}
        done = subprocess.run(
            self.command(*arguments), input=stdin, capture_output=True, text=True, env=environment, timeout=300
        )
        assert "Traceback" not in done.stderr, done.stderr
        return Finished(done.returncode, done.stdout, done.stderr)

    def ingest(self, source, address=None, **options):
        """Returns the outcome, good or bad."""
        return pipeline.ingest(self.home, source, address and str(address), **options)

    def land(self, source, address=None, **options):
        outcome = self.ingest(source, address, **options)
        assert outcome.ok, outcome.message
        return self

    def build(self, **options):
        outcome = pipeline.build(self.home, **options)
        assert outcome.ok and not outcome.problems, outcome
        return self

    def refresh(self, *sources, **options):
        for source in sources:
            self.land(source, **options)
        return self.build(only_if_changed=True)

    def rows(self, sql, *parameters):
        with warehouse.connect(self.path) as connection:
            return rows(connection, sql, parameters)

    def tuples(self, sql, *parameters):
        with warehouse.connect(self.path) as connection:
            return connection.execute(sql, parameters).fetchall()

    def column(self, sql, *parameters):
        with warehouse.connect(self.path) as connection:
            return column(connection, sql, parameters)

    def one(self, sql, *parameters):
        (value,) = self.column(sql, *parameters)
        return value

    def mapping(self, sql, *parameters):
        return dict(self.tuples(sql, *parameters))

    def loads(self, source):
        return sorted((self.path / "raw" / source).glob("*Z"))

    def status(self, source, after=timedelta()):
        return next((entry for entry in statuses(self.home, datetime.now(UTC) + after) if entry.source == source), None)

    def contents(self, without=()):
        """Every table's and view's rows, in a form that can be compared."""
        with warehouse.connect(self.path) as connection:
            tables = connection.execute(
                "select table_name, list(column_name order by column_index) from duckdb_columns() "
                "where database_name = current_database() and schema_name = 'main' group by all"
            ).fetchall()
            return {
                table: column(connection, f"select t::varchar from (select {kept} from {table}) t order by 1")
                for table, names in tables
                if (kept := ", ".join(f'"{name}"' for name in names if name not in without))
                and not (without and table == "changes")
            }
