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
        "tritonbench, triton, csv, nccl-tests, nsys, rocprof, ncu, vllm-bench, sglang-bench or aiperf. "
        "By default, told by content.",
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
ModelArgument = Annotated[
    str,
    typer.Argument(metavar="MODEL", help="A config.json or its folder, a name from `kwh list models`, or a Hub id."),
]
KvDtype = Annotated[str | None, typer.Option(help="Of the cache: bf16 or fp8. By default, what the server would use.")]


def _of_server(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="What a serving benchmark's file lacks")


ServedModel = Annotated[str | None, _of_server("The model that was served.")]
ServerLibrary = Annotated[str | None, _of_server("Such as vllm, sglang or trtllm.")]
ServerVersion = Annotated[str | None, _of_server("Of that library.")]
ServerTp = Annotated[int | None, _of_server("The number of GPUs.")]
ServerEp = Annotated[int | None, _of_server("Into how many groups they divide the experts.")]
ServerDp = Annotated[int | None, _of_server("Into how many groups they divide the requests for attention.")]
ServerBatch = Annotated[int | None, _of_server("The requests in flight.", "--batch", "--concurrency")]
ServerTokens = Annotated[int | None, _of_server("The mean of a request.")]


def server_flags(context: typer.Context) -> dict[str, Any]:
    from warehouse.sources.local.serving import FLAGS

    return {name: context.params[name] for name in FLAGS}


def plot_option(what: str) -> Any:
    def checked(context: typer.Context, path: Path | None) -> Path | None:
        if path:
            from warehouse.snapshots.ownership import check_output_file

            check_output_file(path, home_of(context))
        return path

    return typer.Option(metavar="FILE", help=f"Draw {what}, as PNG, SVG or PDF.", callback=checked)
