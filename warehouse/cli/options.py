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
