"""Where would my run stand?"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from warehouse.api.answer import Answer, Place, opened
from warehouse.contests.board_cases import CONTEST_FORMATS, NoBoardError
from warehouse.contests.rank import BoardPlace, notes_on_places, rank_runs
from warehouse.errors import UsageError, WarehouseError
from warehouse.sources.local.case import Case, Options
from warehouse.sources.local.files import cases_of, content_of
from warehouse.sources.local.formats.profiled import PROFILERS
from warehouse.sources.local.serving import SERVING_FORMATS, runs_in
from warehouse.timings.against_libraries import AgainstLibrary, against_libraries, notes_against_libraries, timed_case
from warehouse.timings.estimates.estimator import Estimator
from warehouse.timings.interconnect import against_interconnect, notes_on_interconnect
from warehouse.workloads.costs import Costs
from warehouse.workloads.serving.standing import ServerStanding, standings

LOCKED = "ncu locks the clocks and flushes the caches, so its times are longer than a sweep's."


def rank(
    results: Any,
    *,
    board: str | None = None,
    gpu: str | None = None,
    operation: str | None = None,
    dtype: str | None = None,
    unit: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    axes: Mapping[str, Any] | None = None,
    server: Mapping[str, Any] | None = None,
    home: Place = None,
) -> Answer[BoardPlace] | Answer[AgainstLibrary] | Answer[ServerStanding]:
    """Where a local run would stand on its board, or else against the libraries. It lands nothing.

    results is a file's path, or rows with operation, value, unit and the axes. Only a contest's own log, or board,
    chooses a board. Against the libraries, `verdict` is wins, ties, loses or impossible, and axes gives the sizes that
    the file lacks. A log of nccl-tests is set against the tables for its GPU and group. A serving benchmark's file is
    set against what `model` expects and the best public run, and server has what it lacks: model, library, version,
    tp, ep, dp, batch, input_tokens or output_tokens.
    """
    given = Options(format=format, encoding=encoding, decimal=decimal, unit=unit, operation=operation, dtype=dtype)
    given = replace(given, server=server or {})
    cases, options = cases_of(*content_of(results), given, notices := list[str]())
    with opened(home) as connection:
        if options.format in SERVING_FORMATS:
            found = standings(Costs(Estimator(connection)), runs_in(cases), gpu, given.server.get("model"))
            caveats = dict.fromkeys(caveat for row in found for caveat in row["caveats"])
            return Answer(ServerStanding, found, list(caveats), notices)
        if options.format == "nccl-tests":
            rows = against_interconnect(Estimator(connection), cases, gpu)
            return Answer(AgainstLibrary, rows, list(notes_on_interconnect(rows)), notices)
        cases = _with_shape(cases, options, axes)
        if board or options.format in CONTEST_FORMATS:
            with suppress(NoBoardError):
                places = rank_runs(connection, cases, board, gpu)
                return Answer(BoardPlace, places, notes_on_places(places), notices)
        rows = against_libraries(Estimator(connection), [timed_case(case, operation, gpu, dtype) for case in cases])
    if not any(row["gpu"] for row in rows):
        no_board = "No board in the warehouse has these cases. " if options.format in CONTEST_FORMATS else ""
        raise WarehouseError(
            f"{no_board}The timings cannot be set against the libraries: {rows[0]['reason']} "
            "For a contest, name its board with --board."
        )
    notes = list(notes_against_libraries(rows))
    return Answer(AgainstLibrary, rows, [*notes, LOCKED] if options.format == "ncu" else notes, notices)


def _with_shape(cases: list[Case], options: Options, axes: Mapping[str, Any] | None) -> list[Case]:
    """A profiler records no shape, so the user gives one for the kernel that takes longest."""
    if options.format not in PROFILERS:
        return [replace(case, axes={**(axes or {}), **case.axes}) for case in cases]
    if not (axes and options.operation):
        raise UsageError(
            f"What {options.format} writes has no shapes. Give that of its longest kernel, as in `--operation gemm "
            "--dtype bf16 m=64 n=4096 k=4096`, or track its kernels with `kwh add`."
        )
    longest = max(cases, key=lambda case: case.value or 0)
    return [replace(case, axes=dict(axes)) for case in cases if case.implementation == longest.implementation]
