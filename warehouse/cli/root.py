"""The root of the command line, and the options that commands share."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from warehouse.api.answer import Opener
from warehouse.connection import open_any
from warehouse.core.version import __version__
from warehouse.home import Home

F = TypeVar("F", bound=Callable[..., None])
LOADING, ASKING, OWN, SHARING = "Load", "Ask", "Your own kernels", "Share"

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", "-f", help="json is an array of objects.")]


@dataclass(frozen=True)
class Call:
    home: Home
    is_home_given: bool


def home_of(context: typer.Context) -> Home:
    call: Call = context.obj
    return call.home


def opener(context: typer.Context) -> Opener:
    """The way in for a question."""
    home = home_of(context)
    return Opener(home, partial(open_any, home, cache(partial(print, file=sys.stderr))))


def command(panel: str, *lines: str) -> Callable[[F], F]:
    """Adds a command, under a heading of --help and with these examples."""

    def add(function: F) -> F:
        return app.command(function.__name__.rstrip("_"), rich_help_panel=panel, epilog=_examples(*lines))(function)

    return add


def _examples(*lines: str) -> str:
    """An epilog for --help, where only a blank line ends a line."""
    return "\n\n".join(["Examples:", *lines])


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"kernel-warehouse {__version__}")
        raise typer.Exit


@app.callback(epilog=_examples("kwh demo", "kwh refresh kernelbot", "kwh leaderboard trimul"))
def root(
    context: typer.Context,
    home: Annotated[
        Path | None,
        typer.Option(envvar="KWH_HOME", metavar="DIR", help="The warehouse's folder.", show_default="./data"),
    ] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """GPU kernel benchmark results from public leaderboards, in one DuckDB warehouse."""
    context.obj = Call(Home.at(home), home is not None)
