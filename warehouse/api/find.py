"""What is the fastest known kernel for this?"""

from dataclasses import dataclass
from typing import Any

from warehouse.api.answer import Answer, Place, opened
from warehouse.core.database import Connection
from warehouse.errors import UsageError
from warehouse.timings.find import Found, FoundRow, search_for, with_mine
from warehouse.timings.find_notes import closing_notes, opening_notes, remarks_on, where_mine_stands
from warehouse.timings.search import Search
from warehouse.timings.typed_axes import Axes, as_typed, nanoseconds, parse_axes


@dataclass(frozen=True, kw_only=True)
class FindAnswer(Answer[FoundRow]):
    search: Search
    asked: list[str]
    """The axes of the search, under the rows' own names."""


def find(
    operation: str,
    *shape: Axes,
    gpu: str | None = None,
    dtype: str | None = None,
    library: str | None = None,
    version: str | None = None,
    all_versions: bool = False,
    source: str | None = None,
    licence: str | None = None,
    top: int | None = None,
    limit: int = 10,
    mine: str | None = None,
    home: Place = None,
    **axes: Any,
) -> FindAnswer:
    """The fastest measured kernels for an operation, from libraries and contests.

    operation is a family such as gemm, attention_decode, moe or all_reduce, or part of a board's name. Its axes are
    such as m, n and k, and inventory gives each family's. dtype is the weights' or the cache's, such as bf16 or fp8.
    limit counts cohorts, which are the sets of timings that can be ranked together, and top the rows of each.
    A row whose `match` is nearest is of another shape. The notes then give an estimate of the one that was asked for.
    """
    wanted, ranges, readings = parse_axes(as_typed(shape, axes))
    top, mine_ns = top or (100 if all_versions else 3), nanoseconds(mine) if mine else None
    if min(top, limit) < 1:
        raise UsageError("--top and --limit take a number from 1.")
    search = Search(operation, wanted, gpu, dtype, source, licence, top, limit, library, ranges, version, all_versions)
    with opened(home) as connection:
        found = search_for(connection, search)
        estimated = _estimated(connection, search, found, mine_ns) if found.missing else []
    rows = with_mine(found.rows, mine_ns) if mine_ns else found.rows
    for row in rows:
        row["remarks"] = remarks_on(row)
    closing = [*([where_mine_stands(rows)] if mine_ns and not estimated else []), *closing_notes(found)]
    asked = [found.synonyms.get(name, name) for name in search.asked]
    return FindAnswer(
        FoundRow, rows, closing, [*readings, *estimated, *opening_notes(found)], search=search, asked=asked
    )


def _estimated(connection: Connection, search: Search, found: Found, mine_ns: float | None) -> list[str]:
    """Only for a search that names one whole shape, and has no filter that an estimate would ignore."""
    if search.shapes[1:] or search.ranges or search.source or search.licence:
        return []
    # Imported only now, since NumPy would slow every other search.
    from warehouse.timings.against_libraries import Timed, against_libraries, in_words
    from warehouse.timings.estimates.estimator import Estimator
    from warehouse.timings.estimates.rows import estimate_rows, estimates_in_words
    from warehouse.timings.estimates.shapes import shape_of

    try:
        shape = shape_of(search.operation, found.missing[0], search.gpu, search.dtype, search.library, search.version)
    except UsageError:
        return []
    estimator = Estimator(connection)
    notes = estimates_in_words(estimate_rows(estimator, [shape]))
    return notes + in_words(*against_libraries(estimator, [Timed(shape, mine_ns)])) if notes and mine_ns else notes
