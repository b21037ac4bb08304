"""Arguments and options that several commands take."""

from typing import Annotated

import typer

Sources = Annotated[
    list[str] | None, typer.Argument(metavar="SOURCE", help="Default: all of them.", show_default=False)
]


WithCode = Annotated[bool, typer.Option("--with-code", help="Land submitted code too. KernelBot's is gigabytes.")]


AcceptShrink = Annotated[
    bool, typer.Option("--accept-shrink", help="Apply a load although an input shrank or is gone.")
]
ProjectOption = Annotated[
    str, typer.Option("--project", metavar="NAME", help="What the results are of.", show_default=False)
]
AsFormat = Annotated[
    str | None,
    typer.Option(
        "--as",
        metavar="FORMAT",
        help="sol, kernelbot, popcorn, nvbench, google-benchmark, cutlass, triton or csv. By default, told by content.",
    ),
]
MinChange = Annotated[float, typer.Option(min=0, metavar="PERCENT", help="The least change that counts.")]
