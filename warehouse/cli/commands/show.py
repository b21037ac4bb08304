"""`kwh show`: one record in full."""

import sys
from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

import typer

from warehouse.api import show as api
from warehouse.cli.output import present, print_code, say
from warehouse.cli.render_run import print_subject
from warehouse.cli.render_timing import print_timing
from warehouse.cli.root import ASKING, Format, FormatOption, command, home_of, opener
from warehouse.contests.lookup import FORMS
from warehouse.core.database import Row
from warehouse.core.escaping import printable


@command(ASKING, "kwh show kernelbot:3700", "kwh show sol:1451 --manifest", "kwh show f958fdfa --format json")
def show(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help=f"A timing_key, or {FORMS}.")],
    manifest: Annotated[bool, typer.Option("--manifest", help="Print the canonical manifests, one a line.")] = False,
    source: Annotated[bool, typer.Option("--source", "--code", help="Print the landed code.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Everything about a timing, a run, an implementation or a submission."""
    home = opener(context)
    if manifest:
        present(api.manifests(name, home=home), form, _print_manifests)
    if source:
        present(api.code(name, home_of(context), home=home), form, _print_code)
    if not (manifest or source):
        present(api.show(name, home=home), form, _print_results)


def _print_manifests(found: Sequence[Row]) -> None:
    print(*(printable(row["manifest"]) for row in found), sep="\n")


def _print_results(found: Sequence[Row]) -> None:
    if "attempt_key" not in found[0]:
        print_timing(found[0])
        return
    for number, (_, described) in enumerate(groupby(found, lambda row: row["id"])):
        if number:
            print("\n")
        print_subject(list(described))


def _print_code(files: Sequence[Row]) -> None:
    for file in files:
        if files[1:]:
            print(f"\n==> {printable(file['file_name'])} <==")
        print_code(file["code"])
    if sys.stdout.isatty():
        say("")
