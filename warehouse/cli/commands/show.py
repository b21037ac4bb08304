"""`kwh show`: one record in full."""

import json
import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import print_code, print_dicts, print_fields, say
from warehouse.cli.render_run import distinct_values, print_doubts, print_provenance, print_run, print_runs
from warehouse.cli.render_timing import print_notes, print_timing
from warehouse.contests.lookup import FORMS, Subject, code_of, look_up, meanings
from warehouse.contests.show import describe, manifests
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.errors import WarehouseError
from warehouse.projects.notes import notes_on
from warehouse.rights import label
from warehouse.timings.show import timing


@app.command(
    rich_help_panel=ASKING,
    epilog=examples("kwh show kernelbot:3700", "kwh show sol:1451 --manifest", "kwh show f958fdfa --format json"),
)
def show(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help=f"A timing_key, or {FORMS}.", show_default=False)],
    manifest: Annotated[bool, typer.Option("--manifest", help="Print the canonical manifests, one a line.")] = False,
    source: Annotated[bool, typer.Option("--source", "--code", help="Print the landed code.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Everything about a timing, a run, an implementation or a submission."""
    home = home_of(context)
    with opened(home) as connection:
        if found := timing(connection, name):
            found["notes"] = notes_on(connection, [found])[0]
            _show_timing(found, manifest, source, form)
            return
        if manifest or source:
            subject = look_up(connection, name)
            if manifest and form is Format.TABLE:
                for row in manifests(connection, subject):
                    print(printable(row["manifest"]))
            elif manifest:
                print_dicts(manifests(connection, subject), form)
            if source:
                _print_code(code_of(connection, home, subject), form)
            return
        subjects = [look_up(connection, each) for each in meanings(connection, name)]
        descriptions = [describe(connection, subject, datetime.now(UTC).date()) for subject in subjects]
        everything = [row for described in descriptions for row in described]
        for row, notes in zip(everything, notes_on(connection, everything), strict=True):
            row["notes"] = notes
    if subjects[1:]:
        say(f"Several sources have a submission of that number: {' and '.join(each.name for each in subjects)}.")
    if form is not Format.TABLE:
        print_dicts(everything, form)
        return
    for subject, described in zip(subjects, descriptions, strict=True):
        if subject is not subjects[0]:
            print("\n")
        _show_subject(subject, described)


def _show_subject(subject: Subject, described: list[Row]) -> None:
    first = described[0]
    labels = sorted(set(map(label, described)))
    heading = [subject.name, first["author"], distinct_values(described, "board"), first["title"]]
    heading += labels if len(labels) == 1 else [f"partly {text}" for text in labels if text]
    print(printable(" · ".join(filter(None, heading))))
    titles = dict.fromkeys(row["run_title"] for row in described)
    print_fields(
        "What it is", [("title", title) for title in titles] + [("problem", (first.get("description") or "")[:400])]
    )
    if len(subject.runs) == 1:
        print_run(first)
    elif subject.runs:
        print_runs(described)
    else:
        print_fields("No run", [(row["attempt_key"], row["status"]) for row in described])
    print_doubts(described)
    print_notes(described)
    print_provenance(described, subject.name)


def _show_timing(found: Row, manifest: bool, source: bool, form: Format) -> None:
    texts = found.pop("manifests")
    if source:
        raise WarehouseError(f"A timing has no code. Its kernel is {found['implementation']} of {found['library']}.")
    if manifest and form is Format.TABLE:
        print(*map(printable, texts.values()), sep="\n")
    elif manifest:
        print_dicts([{"kind": json.loads(t)["kind"], "digest": d, "manifest": t} for d, t in texts.items()], form)
    elif form is Format.TABLE:
        print_timing(found)
    else:
        print_dicts([found], form)


def _print_code(files: dict[str, str], form: Format) -> None:
    if form is not Format.TABLE:
        print_dicts([{"file_name": name, "code": text} for name, text in files.items()], form)
        return
    for name, text in files.items():
        if len(files) > 1:
            print(f"\n==> {printable(name)} <==")
        print_code(text)
    if sys.stdout.isatty():
        say("")
