"""How long would each library take for this shape?"""

import os
from typing import TYPE_CHECKING, Any

from warehouse.api.answer import Answer, Place, opened
from warehouse.errors import UsageError
from warehouse.timings.estimates.estimator import Estimator
from warehouse.timings.estimates.rows import EstimateRow, estimate_rows, notes_on_many_shapes, notes_on_one_shape
from warehouse.timings.estimates.shapes import read_shapes, shape_of, typed_values
from warehouse.timings.typed_axes import Axes, as_typed

if TYPE_CHECKING:
    import polars as pl


def estimate(
    operation: str | None = None,
    *shape: Axes,
    gpu: str | None = None,
    dtype: str | None = None,
    library: str | None = None,
    version: str | None = None,
    shapes: "str | os.PathLike[str] | pl.DataFrame | None" = None,
    home: Place = None,
    **axes: Any,
) -> Answer[EstimateRow]:
    """Each library's time for any shape, with a 90% range and its basis: measured, interpolated or extrapolated.

    It needs gpu, dtype and the operation's axes, such as m, n and k for gemm. A refusal names those that are missing.
    Where latency_ns is null, `reason` says why. In Python, shapes is a CSV or a frame of many.
    """
    values, notices = typed_values(as_typed(shape, axes))
    if (shapes is None and not operation) or (shapes is not None and values):
        raise UsageError("Give either an operation and its axes, or --shapes FILE.")
    if shapes is None:
        asked: list[Any] = [shape_of(operation or "", values, gpu, dtype, library, version)]
    else:
        defaults = {"operation": operation, "gpu": gpu, "dtype": dtype, "library": library, "version": version}
        table = shapes if isinstance(shapes, str | os.PathLike) else shapes.write_csv().encode()
        asked = read_shapes(table, defaults, notices)
    with opened(home) as connection:
        rows = estimate_rows(Estimator(connection), asked)
    notes = notes_on_one_shape(rows) if shapes is None else list(notes_on_many_shapes(rows))
    return Answer(EstimateRow, rows, notes, notices)
