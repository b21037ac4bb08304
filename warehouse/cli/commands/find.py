"""`kwh find`."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

import typer

from warehouse.answers import find as find_answer
from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import print_dicts, print_labelled, say
from warehouse.database import Row
from warehouse.errors import UsageError
from warehouse.escaping import printable
from warehouse.rights import label
from warehouse.units import readable_ns


@app.command(
    rich_help_panel=ASKING,
    epilog=examples(
        "kwh find gemm --gpu mi300x m=1024 n=1536 k=7168", "kwh find rmsnorm --dtype bf16 --licence apache"
    ),
)
def find(
    context: typer.Context,
    operation: Annotated[
        str, typer.Argument(metavar="OPERATION", help="A family, or part of an operation's name.", show_default=False)
    ],
    axes: Annotated[list[str] | None, typer.Argument(metavar="AXIS=VALUE", show_default=False)] = None,
    gpu: Annotated[str | None, typer.Option(help="Such as b200, mi300x or sm_90.")] = None,
    dtype: Annotated[str | None, typer.Option(help="An input's dtype, such as bf16 or fp8.")] = None,
    source: Annotated[str | None, typer.Option(help="Who measured it.")] = None,
    licence: Annotated[
        str | None, typer.Option("--licence", "--license", help="Part of the code's or the source's licence.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Runs for each cohort.")] = 3,
    limit: Annotated[int, typer.Option(min=1, help="Cohorts, the most contested first.")] = 10,
    form: FormatOption = Format.TABLE,
) -> None:
    """The fastest known kernels for an operation, cohort by cohort."""
    wanted = {}
    for axis in axes or []:
        name, _, value = axis.partition("=")
        if not (name and value):
            raise UsageError(f'"{axis}" is not an axis. Write it as in m=1024.')
        wanted[name.lower()] = value
    with opened(home_of(context)) as connection:
        found = find_answer.find(
            connection, find_answer.Search(operation, wanted, gpu, dtype, source, licence, top, limit)
        )
    if any(run["match"] == "nearest" for run in found.runs):
        notice = printable(f"No result has exactly {' '.join(axes or [])}. These are the nearest shapes.")
        (print if form is Format.TABLE else say)(notice)
    if form is not Format.TABLE:
        print_dicts(found.runs, form)
    else:
        for _, group in groupby(found.runs, lambda run: run["comparison_key"]):
            _print_cohort(list(group), list(wanted))
    if found.cohorts_left_out:
        say(f"\n{found.cohorts_left_out:,} more cohorts match. Add filters, or raise --limit.")


def _print_cohort(runs: Sequence[Row], axes: Sequence[str]) -> None:
    first = runs[0]
    workload = first["workload"]
    if axes and workload.startswith("suite"):
        workload = f"a whole {workload}, one being " + " ".join(f"{axis}={first['axes'][axis]}" for axis in axes)
    elif any(f"{axis}=" not in workload.lower() for axis in axes):
        workload = " ".join(f"{axis}={value}" for axis, value in first["axes"].items())
    setting = [first["operation"], workload, "/".join(first["dtypes"]), first["gpu"], first["mode"], first["source"]]
    if first["division"] != first["gpu"]:
        setting[-1] += f" {first['division']}"
    print("\n" + printable(" · ".join(filter(None, setting))))
    print_labelled(
        ["rank", first["statistic"], "author", "written in", "run key"],
        [
            [f"{r['rank']} of {r['cohort_size']}", readable_ns(r["latency_ns"]), r["author"],
             ", ".join(r["techniques"] or [r["language"] or ""]), r["run_key"]]
            for r in runs
        ],
        list(map(label, runs)),
    )  # fmt: skip
