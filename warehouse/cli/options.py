"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

from warehouse.cli.root import home_of

Sources = Annotated[
    list[str] | None, typer.Argument(metavar="SOURCE", help="Default: all of them.", show_default=False)
]


WithCode = Annotated[bool, typer.Option("--with-code", help="Land submitted code too. KernelBot's is gigabytes.")]
Gpus = Annotated[
    list[str] | None,
    typer.Option(
        "--gpu",
        help="Fetch only this GPU's tables of aiconfigurator, such as h200. May be repeated.",
        show_default=False,
    ),
]


AcceptShrink = Annotated[
    bool,
    typer.Option("--accept-shrink", help="Apply a load although an input or a part of the source shrank or is gone."),
]
ProjectOption = Annotated[
    str, typer.Option("--project", metavar="NAME", help="What the results are of.", show_default=False)
]
AsFormat = Annotated[
    str | None,
    typer.Option(
        "--as",
        metavar="FORMAT",
        help="sol, kernelbot, popcorn, nvbench, google-benchmark, pytest-benchmark, cutlass, hipblaslt-bench, "
        "tritonbench, triton or csv. By default, told by content.",
    ),
]
Encoding = Annotated[str | None, typer.Option(help="Of a file that is neither Unicode nor Windows-1252, such as gbk.")]
DecimalMark = Annotated[str | None, typer.Option(metavar="MARK", help="point or comma, where 7.125 could be either.")]
MinChange = Annotated[float, typer.Option(min=0, metavar="PERCENT", help="The least change that counts.")]
MainBranch = Annotated[
    str | None,
    typer.Option("--main", metavar="BRANCH", help="By default the remote's default branch, or else main or master."),
]
IncludePrivate = Annotated[
    bool, typer.Option("--include-private", help="Keep your own results, notes and --from loads, and local paths.")
]


def plot_option(what: str) -> Any:
    def checked(context: typer.Context, path: Path | None) -> Path | None:
        if path:
            from warehouse.snapshots.ownership import check_output_file

            check_output_file(path, home_of(context))
        return path

    return typer.Option(metavar="FILE", help=f"Draw {what}, as PNG, SVG or PDF.", callback=checked)
