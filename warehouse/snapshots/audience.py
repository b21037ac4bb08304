"""Whom a snapshot or a report is for, and so which rows it may hold."""

from enum import Enum
from pathlib import Path

from warehouse.build.older import open_database
from warehouse.build.public_build import Unwanted, connect_without
from warehouse.core.database import Connection, column, rows
from warehouse.core.progress import Progress
from warehouse.core.wording import counted
from warehouse.errors import UsageError
from warehouse.home import Home
from warehouse.sources.source import OWN

LOCAL_PATH = r"""(^|[\s"'(=`])(file:|~?/|[A-Za-z]:\\|\\\\)\S+"""
"""For DuckDB and for Python. The first group is what comes before the path."""


class Audience(Enum):
    OWNER = "every row"
    OTHERS = "no private row and no local path"
    ANYONE = "no private row, no local path, and nothing that its source's terms forbid passing on"

    @classmethod
    def of(cls, include_private: bool, redistributable_only: bool) -> "Audience":
        if include_private and redistributable_only:
            raise UsageError("Private rows may not be passed on. Give --include-private or --redistributable-only.")
        if include_private:
            return cls.OWNER
        return cls.ANYONE if redistributable_only else cls.OTHERS

    def connect(self, home: Home, work: Path, progress: Progress) -> Connection:
        """Its reader must still keep to `sources`."""
        if self is Audience.OWNER:
            return open_database(home)
        return connect_without(Unwanted(unlicensed_boards=self is Audience.ANYONE), home, work, progress)

    def sources(self, connection: Connection) -> list[str]:
        """Those whose rows it may see."""
        known = rows(connection, "select source, is_redistributable from dim_sources order by source")
        if self is Audience.ANYONE:
            return [row["source"] for row in known if row["is_redistributable"]]
        hides_own = self is Audience.OTHERS and OWN in private_loads(connection)
        return [row["source"] for row in known if not (hides_own and row["source"] == OWN)]

    def left_out(self, connection: Connection) -> str | None:
        """A sentence on the private rows that it does not get. Since a CI log may be public, it names no project."""
        if self is Audience.OWNER or not (loads := private_loads(connection)):
            return None
        counts = {}
        if loads.pop(OWN, 0):
            own = "select coalesce(sum(timings), 0), count(distinct library) from timing_coverage where source = ?"
            ((timings, projects),) = connection.execute(own, [OWN]).fetchall()
            counts[f"{counted(timings, 'timing')} of {counted(projects, 'project')}"] = timings
            (notes,) = column(connection, "select count(*) from notes")
            counts[counted(notes, "note")] = notes
        counts |= {f"{counted(count, 'load')} of {source} (--from)": count for source, count in loads.items()}
        listed = ", ".join(what for what, count in counts.items() if count) or "your own results"
        advice = " --include-private keeps them." if self is Audience.OTHERS else ""
        return f"Left out as private: {listed}.{advice}"


def private_loads(connection: Connection) -> dict[str, int]:
    """How many each source has, of those that have any."""
    query = "select source, count(distinct load_id) from load_report where is_private group by source order by source"
    return dict(connection.execute(query).fetchall())
