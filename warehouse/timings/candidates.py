"""What a search's name and filters leave, of the contests and of the timings, before its shape is looked at."""

from dataclasses import replace

from warehouse.build.models import sql_path
from warehouse.core.database import Connection, column
from warehouse.core.vocabulary import axis_meant, meaning_of
from warehouse.errors import UsageError
from warehouse.timings import find_runs
from warehouse.timings.find_timings import Timings
from warehouse.timings.search import Search


def dtype_name(connection: Connection, text: str) -> str:
    """As the warehouse spells it. float8 stands for any of its kinds."""
    macros = sql_path("macros", "15_names.sql").read_text("utf-8")
    connection.execute(macros.replace("create temp", "create or replace temp"))
    return str(column(connection, "select replace(canonical_dtype(?), 'float8', 'fp8')", [text])[0])


def has_vocabulary(connection: Connection) -> bool:
    return "timings" in column(connection, "show tables")


class Candidates:
    def __init__(self, connection: Connection, asked: Search) -> None:
        self.connection, self.has_vocabulary = connection, has_vocabulary(connection)
        search = _normalised(connection, asked)
        self.named = find_runs.named_cases(connection, search, self.has_vocabulary)
        self.timings = self._timings(search)
        self.synonyms = self._synonyms(search)
        if self.synonyms:
            search = self._in_own_names(search)
            self.timings = self._timings(search)
        self.search = search
        self.cases = [case for case in self.named if find_runs.fits(case, search)]

    def exist(self) -> bool:
        return bool(self.cases) or self.timings.exist()

    def _timings(self, search: Search) -> Timings:
        return Timings.of(self.connection, search) if self.has_vocabulary else Timings(self.connection, search, False)

    def _synonyms(self, search: Search) -> dict[str, str]:
        """A name that some timing really has is no synonym."""
        meaning = meaning_of(search.operation)
        families = meaning.families if meaning else {*self.timings.families, *(case["family"] for case in self.named)}
        meant = {name: axis for name in search.asked if (axis := axis_meant(name, families)) != name}
        real = self.timings.axis_names() if meant else set()
        return {name: axis for name, axis in meant.items() if name not in real}

    def _in_own_names(self, search: Search) -> Search:
        axes = {self.synonyms.get(name, name): value for name, value in search.axes.items()}
        if len(axes) < len(search.axes):
            taken = ", ".join(f"{name} is {axis}" for name, axis in self.synonyms.items())
            raise UsageError(f"One axis is given under two names: {taken}.")
        for case in self.named:  # A contest still answers to its own names.
            case["known"] |= {axis: case["axes"][name] for name, axis in self.synonyms.items() if name in case["axes"]}
        ranges = [each._replace(axis=self.synonyms.get(each.axis, each.axis)) for each in search.ranges]
        return replace(search, axes=axes, ranges=ranges)


def _normalised(connection: Connection, search: Search) -> Search:
    search = replace(search, library=search.library and search.library.lower())
    dtype = search.dtype and dtype_name(connection, search.dtype)
    return replace(search, dtype="fp8_e4m3", scaling="block") if dtype == "fp8_block" else replace(search, dtype=dtype)
