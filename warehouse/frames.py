"""The commands as functions that return Polars frames, with the columns of their `--format json`.

`home` is a warehouse's folder or a snapshot. By default it is `KWH_HOME`, or else `./data`.
"""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from warehouse.connection import connect
from warehouse.core.database import Row
from warehouse.errors import UsageError, WarehouseError
from warehouse.home import Location

if TYPE_CHECKING:
    import polars as pl

Axes = str | Mapping[str, Any]
"""As on the command line, such as "m=64" or "kv_len>=8k", or several by name."""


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
    home: Location | None = None,
    **axes: Any,
) -> "pl.DataFrame":
    """The fastest measured kernels for a shape, or for the nearest ones: `match` says which.

    >>> find("gemm", gpu="h200", dtype="bf16", m=[1, 64], n=4096, k=4096)  # doctest: +SKIP
    """
    from warehouse.timings import find as answer
    from warehouse.timings.search import Search
    from warehouse.timings.typed_axes import as_typed, nanoseconds, parse_axes

    wanted, ranges, _ = parse_axes(as_typed([*shape, axes.pop("axes", {}), axes]))
    top = top or (100 if all_versions else 3)
    search = Search(
        operation, wanted, gpu, dtype, source, licence, top, limit, library, ranges, None, version, all_versions
    )
    with connect(home) as connection:
        found = answer.find(connection, search)
    return _frame((answer.with_mine(found, nanoseconds(mine)) if mine else found).runs)


def estimate(
    operation: str | None = None,
    *shape: Axes,
    gpu: str | None = None,
    dtype: str | None = None,
    library: str | None = None,
    version: str | None = None,
    shapes: "str | os.PathLike[str] | pl.DataFrame | None" = None,
    home: Location | None = None,
    **axes: Any,
) -> "pl.DataFrame":
    """Each library's time for a shape, with its 90% range. `shapes` is a CSV or a frame of many.

    >>> estimate("gemm", gpu="h200", dtype="bf16", m=64, n=14336, k=8192)  # doctest: +SKIP
    """
    from warehouse.timings.estimates.estimator import Estimator
    from warehouse.timings.estimates.rows import estimate_rows
    from warehouse.timings.estimates.shapes import read_shapes, shape_of, typed_values
    from warehouse.timings.typed_axes import as_typed

    values, notices = typed_values(as_typed([*shape, axes.pop("axes", {}), axes]))[0], list[str]()
    if (shapes is None and not operation) or (shapes is not None and values):
        raise UsageError("Give either an operation and its axes, or shapes.")
    if shapes is None:
        asked = [shape_of(operation or "", values, gpu, dtype, library, version)]
    else:
        defaults = {"operation": operation, "gpu": gpu, "dtype": dtype, "library": library, "version": version}
        table = shapes if isinstance(shapes, str | os.PathLike) else shapes.write_csv().encode()
        asked = read_shapes(table, defaults, notices)  # type: ignore[assignment]
    with connect(home) as connection:
        return _frame(estimate_rows(Estimator(connection), asked), notices)


def model(
    config: "str | os.PathLike[str] | dict[str, Any]",
    gpu: str | Sequence[str],
    *,
    tp: int = 1,
    ep: int = 1,
    dtype: str | None = None,
    kv_dtype: str | None = None,
    batch: int = 1,
    input_tokens: int = 1024,
    output_tokens: int = 1024,
    library: str | None = None,
    home: Location | None = None,
) -> "pl.DataFrame":
    """What serving a model costs on each GPU and library. `config` is a config.json, its content or a Hub id.

    `kernels` and `worth_writing` are lists: `.explode("kernels")` gives a row for each kernel.
    """
    from warehouse.workloads.worth import advised_model

    load = {"tp": tp, "ep": ep, "batch": batch, "input_tokens": input_tokens, "output_tokens": output_tokens}
    with connect(home) as connection:
        _, found = advised_model(connection, config, gpu, library, dtype=dtype, kv_dtype=kv_dtype, **load)
    return _frame(found)


def profile(trace: "str | os.PathLike[str]", *, gpu: str | None = None, home: Location | None = None) -> "pl.DataFrame":
    """Each operation and shape of a PyTorch profiler trace, beside the time that the libraries' tables expect."""
    from warehouse.timings.estimates.estimator import Estimator
    from warehouse.workloads.profile import profile_trace

    with connect(home) as connection:
        return _frame(profile_trace(Estimator(connection, for_serving=True), trace, gpu))


def leaderboard(
    board: str | None = None,
    *,
    at: str | date | None = None,
    division: str | None = None,
    limit: int | None = None,
    home: Location | None = None,
) -> "pl.DataFrame":
    """A board's standings, today or `at` a time or at "deadline". Without a board, the boards. Caveats are warnings."""
    from warehouse.contests.standings import standings_of

    with connect(home) as connection:
        found = standings_of(connection, board, at.isoformat() if isinstance(at, date) else at, division, limit)
    return _frame(found.rows, found.warnings)


def regressions(
    project: str,
    *,
    base: str | None = None,
    head: str | None = None,
    all: bool = False,
    min_change: float = 5,
    main: str | None = None,
    home: Location | None = None,
) -> "pl.DataFrame":
    """The cases of a project that changed between two commits, or `all` of them. `min_change` is in percent.

    It raises if it could not judge, since an empty frame would read as a pass. A project's first commit only warns.
    """
    from warehouse.projects.gate import judge
    from warehouse.projects.lineage import Lineage
    from warehouse.projects.regressions import is_change
    from warehouse.projects.series import read_project

    with connect(home) as connection:
        judged = judge(Lineage(read_project(connection, project), main), base, head, min_change / 100)
    if judged.not_judged:
        raise WarehouseError(judged.not_judged)
    if not judged.cases:
        return _frame([{"series": "", "verdict": "", "change": 0.0}], ["Nothing was compared."]).clear()
    return _frame(judged.cases, judged.remarks).filter([all or is_change(row) for row in judged.cases])


def _frame(rows: Sequence[Row], notices: Iterable[str] = ()) -> "pl.DataFrame":
    import polars as pl

    for notice in notices:
        warnings.warn(notice, stacklevel=3)
    return pl.DataFrame(rows, infer_schema_length=None, strict=False)
