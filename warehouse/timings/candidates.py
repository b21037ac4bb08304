"""What a search's name and filters leave, of the contests and of the timings, before its shape is looked at."""

from dataclasses import replace

from warehouse.core.database import Connection
from warehouse.errors import UsageError
from warehouse.kernels.dtypes import dtype_name
from warehouse.kernels.names import axis_meant, meaning_of
from warehouse.timings import find_runs
from warehouse.timings.find_timings import Timings
from warehouse.timings.search import Search


class Candidates:
    def __init__(self, connection: Connection, asked: Search) -> None:
        self.connection = connection
        search = _normalised(connection, asked)
        self.named = find_runs.named_cases(connection, search)
        self.timings = Timings.of(connection, search)
        self.synonyms = self._synonyms(search)
        if self.synonyms:
            search = self._in_own_names(search)
            self.timings = Timings.of(connection, search)
        self.search = search
        self.cases = [case for case in self.named if find_runs.fits(case, search)]

    def exist(self) -> bool:
        return bool(self.cases) or self.timings.exist()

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
