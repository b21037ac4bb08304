"""Landing a user's own results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from warehouse.core.units import parse_time
from warehouse.errors import WarehouseError
from warehouse.home import Home, Location
from warehouse.journal import Outcome


def add(
    results: Any,
    project: str,
    *,
    gpu: str | None = None,
    commit: str | None = None,
    at: datetime | str | None = None,
    unit: str | None = None,
    operation: str | None = None,
    dtype: str | None = None,
    axes: Sequence[str] = (),
    format: str | None = None,
    home: Location | None = None,
    ignore: Sequence[str] = (),
    encoding: str | None = None,
    decimal: str | None = None,
    main: str | None = None,
    server: Mapping[str, Any] | None = None,
) -> Outcome:
    """Land your own results, as `kwh add` does, and build. The outcome's `problems` say what was assumed.

    `results` is a path, or a frame (Polars, pandas, Arrow or a list of dicts) with the plain CSV's columns. `server`
    has what a serving benchmark's file lacks, by the names of the flags, as in `{"tp": 4, "batch": 16}`.
    """
    from warehouse import pipeline
    from warehouse.projects.adding import add_results, beyond_peak
    from warehouse.sources.local.case import Options

    moment = parse_time(at, datetime.now(UTC)).isoformat() if at else None
    options = Options(project, format, gpu, commit, moment, unit, operation, dtype, tuple(axes))
    options = replace(options, ignored=tuple(ignore), encoding=encoding, decimal=decimal, server=server or {})
    outcome = add_results(Home.at(home), [results], options, main=main)
    built = pipeline.build(Home.at(home), only_if_changed=True)
    if not built.ok and (outcome.source in built.failed_sources or not built.failed_sources):
        raise WarehouseError(f"The results were landed, but the build failed: {built.message}")
    warning = outcome.load_id and beyond_peak(Home.at(home), project, outcome.load_id)
    return replace(outcome, problems=[*outcome.problems, warning]) if warning else outcome
