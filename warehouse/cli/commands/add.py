"""`kwh add`."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.options import (
    AsFormat,
    DecimalMark,
    Encoding,
    MainBranch,
    ProjectOption,
    ServedModel,
    ServerBatch,
    ServerDp,
    ServerEp,
    ServerLibrary,
    ServerTokens,
    ServerTp,
    ServerVersion,
    server_flags,
)
from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.output import say
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import OWN, command, home_of
from warehouse.core.units import parse_time


@command(
    OWN,
    "kwh add nvbench.json --project softmax",
    "kwh add layer-norm.csv --project norms --gpu H100 --unit GB/s",
    "kwh add vllm-result.json --project chat --gpu H200 --tp 4",
)
def add(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    project: ProjectOption,
    given_format: AsFormat = None,
    gpu: Annotated[str | None, typer.Option(help="Needed if the file names none. It overrides the file's.")] = None,
    commit: Annotated[str | None, typer.Option(help="By default the file's, or else git's HEAD.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="When it was measured. It orders the commits.")] = None,
    unit: Annotated[str | None, typer.Option(help="Of values that have none, such as ms or GB/s.")] = None,
    operation: Annotated[str | None, typer.Option(help="What was computed, such as gemm.")] = None,
    dtype: Annotated[str | None, typer.Option(help="Of inputs whose dtype the file does not give.")] = None,
    axis: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column that is part of the case. May be repeated.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out. May be repeated.")
    ] = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
    main: MainBranch = None,
    model: ServedModel = None,
    library: ServerLibrary = None,
    version: ServerVersion = None,
    tp: ServerTp = None,
    ep: ServerEp = None,
    dp: ServerDp = None,
    batch: ServerBatch = None,
    input_tokens: ServerTokens = None,
    output_tokens: ServerTokens = None,
) -> None:
    """Land your own benchmark results, privately, and build."""
    from warehouse import pipeline
    from warehouse.projects.adding import add_results, beyond_peak
    from warehouse.sources.local.case import Options

    home, progress = home_of(context), TerminalProgress()
    moment = parse_time(at, datetime.now(UTC)).isoformat() if at else None
    axes, ignored = (tuple(name for names in each or [] for name in names.split(",")) for each in (axis, ignore))
    options = Options(project, given_format, gpu, commit, moment, unit, operation, dtype, axes)
    options = replace(options, ignored=ignored, encoding=encoding, decimal=decimal, server=server_flags(context))
    print_outcomes([added := add_results(home, paths, options, progress, main)])
    print_outcomes([pipeline.build(home, only_if_changed=True, progress=progress)])
    if added.load_id and (warning := beyond_peak(home, project, added.load_id)):
        say(warning)
