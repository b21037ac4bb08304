"""Commands that fill the warehouse and watch over it."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from warehouse.cli.app import LOADING, Call, Format, FormatOption, app, examples, home_of
from warehouse.cli.output import TerminalProgress, print_dicts, print_table, printable, say
from warehouse.home import Home
from warehouse.journal import Outcome
from warehouse.units import readable_age, readable_size

Sources = Annotated[
    list[str] | None, typer.Argument(metavar="SOURCE", help="Default: all of them.", show_default=False)
]
WithCode = Annotated[bool, typer.Option("--with-code", help="Land submitted code too. KernelBot's is gigabytes.")]
AcceptShrink = Annotated[
    bool, typer.Option("--accept-shrink", help="Apply a load although an input shrank or is gone.")
]


def _tell(outcomes: Iterable[Outcome]) -> None:
    """Print each outcome as it comes, and exit 1 if any went wrong."""
    all_ok = True
    for outcome in outcomes:
        for problem in outcome.problems:
            say(printable(f"{outcome.source}: {problem}"))
        line = printable(f"{outcome.source}: {outcome.message}")
        if outcome.ok:
            print(line, flush=True)
        else:
            say(line)
        all_ok &= outcome.ok
    if not all_ok:
        raise typer.Exit(1)


@app.command(rich_help_panel=LOADING, epilog=examples("kwh demo", "kwh --home /tmp/try demo"))
def demo(context: typer.Context) -> None:
    """Run the whole pipeline offline on a built-in sample, in ./kwh-demo unless a home is given."""
    from warehouse.answers.leaderboard import leaderboard
    from warehouse.cli.answer_commands import print_standings
    from warehouse.database import connect
    from warehouse.demo import BOARD, QUERY, run_demo

    call: Call = context.obj
    home = call.home if call.is_home_given else Home.at("kwh-demo")
    _tell(run_demo(home, TerminalProgress()))
    print("\nThe sample has five real submissions. Every other row is made up, and its name says so.")
    with connect(home.path) as connection:
        print_standings(leaderboard(connection, BOARD))
    kwh = f"kwh --home {shlex.quote(os.path.relpath(home.path) if not call.is_home_given else str(home.path))}"
    print(f'\nTry:\n  {kwh} sql "{QUERY}"\n  {kwh} show kernelbot:3700\n  {kwh} report')


@app.command(
    rich_help_panel=LOADING,
    epilog=examples("kwh refresh", "kwh refresh kernelbot gpumode", "kwh refresh kernelbot --with-code"),
)
def refresh(
    context: typer.Context, sources: Sources = None, with_code: WithCode = False, accept_shrink: AcceptShrink = False
) -> None:
    """Ingest the sources, then build if anything changed. One that fails does not stop the others."""
    from warehouse import pipeline

    progress = TerminalProgress()
    _tell(
        pipeline.refreshing(
            home_of(context), sources, with_code=with_code, accept_shrink=accept_shrink, progress=progress
        )
    )


@app.command(
    rich_help_panel=LOADING,
    epilog=examples("kwh ingest sol", "kwh ingest liger --from my_benchmarks.csv", "kwh ingest kernelbot --with-code"),
)
def ingest(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="`kwh status --all` lists them.", show_default=False)],
    address: Annotated[
        str | None,
        typer.Option("--from", metavar="URL_OR_PATH", help="Add private rows from here instead of the usual address."),
    ] = None,
    with_code: WithCode = False,
    accept_shrink: AcceptShrink = False,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="What --from names is a copy of the public upstream, so not private.")
    ] = False,
) -> None:
    """Land one source in raw, without building."""
    from warehouse import pipeline

    home, progress = home_of(context), TerminalProgress()
    outcome = pipeline.ingest(
        home, source, address, with_code=with_code, accept_shrink=accept_shrink, mirror=mirror, progress=progress
    )
    _tell([outcome])


@app.command(rich_help_panel=LOADING, epilog=examples("kwh build", "kwh build --fresh"))
def build(
    context: typer.Context,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ignore everything that earlier builds cached.")] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Build although the warehouse holds rows that raw no longer gives.")
    ] = False,
) -> None:
    """Verify raw and build the warehouse from it. Needs no network."""
    from warehouse import pipeline

    _tell([pipeline.build(home_of(context), fresh=fresh, accept_loss=accept_loss, progress=TerminalProgress())])


@app.command(
    rich_help_panel=LOADING,
    epilog=examples("kwh retract kernelbot 20260816T031000123456Z", "kwh retract sol 20260816T031000123456Z --undo"),
)
def retract(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="SOURCE", show_default=False)],
    load_id: Annotated[str, typer.Argument(metavar="LOAD_ID", help="As in the table load_report.", show_default=False)],
    undo: Annotated[bool, typer.Option("--undo", help="Use the load again.")] = False,
) -> None:
    """Go on as if a load had not landed, and build. Raw keeps it."""
    from warehouse import pipeline

    home, progress = home_of(context), TerminalProgress()
    pipeline.retract(home, source, load_id, undo=undo, progress=progress)
    print(f"{source}: load {load_id} {'is in use' if undo else 'is retracted'}.", flush=True)
    _tell([pipeline.build(home, only_if_changed=True, progress=progress)])


@app.command(rich_help_panel=LOADING, epilog=examples("kwh status", "kwh status --format json"))
def status(
    context: typer.Context,
    form: FormatOption = Format.TABLE,
    everything: Annotated[bool, typer.Option("--all", help="List sources that were never landed too.")] = False,
) -> None:
    """Each source's last load, age, counts, size and problems. Exits 1 if one is stale, failed or held."""
    from warehouse.status import disk_use, statuses

    home, now = home_of(context), datetime.now(UTC)
    found = [entry for entry in statuses(home, now) if everything or entry.state != "never"]
    if not found:
        say(f"Nothing has been landed in {home.path}. Run `kwh refresh`, or `kwh demo` to look around.")
    if form is not Format.TABLE:
        print_dicts([asdict(entry) for entry in found], form)
    elif found:
        print_table(
            ["source", "state", "checked", "changed", "loads", "runs", "rejected", "out of scope", "raw", "cache"],
            [
                [
                    e.source,
                    e.state,
                    readable_age(e.checked_at, now),
                    readable_age(e.loaded_at, now),
                    e.loads,
                    e.runs,
                    e.rejected,
                    e.out_of_scope,
                    readable_size(e.raw_bytes),
                    readable_size(e.cache_bytes),
                ]
                for e in found
            ],
        )
        print("On disk: " + ", ".join(f"{name} {readable_size(size)}" for name, size in disk_use(home).items()) + ".")
        for entry in found:
            for problem in entry.problems:
                print(printable(f"{entry.source}: {problem}"))
    if not all(entry.ok for entry in found):
        raise typer.Exit(1)


@app.command(rich_help_panel=LOADING, epilog=examples("kwh serve", "kwh serve gpumode --every 3600 --port 4300"))
def serve(
    context: typer.Context,
    sources: Sources = None,
    every: Annotated[
        int | None, typer.Option(min=1, metavar="SECONDS", help="Run everything this often instead of on its cron.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For the Prefect server and its UI; 0 picks one.")] = 4200,
) -> None:
    """Run the schedules under Prefect until stopped: ingest, build and snapshot."""
    from flows.serve import serve as serve_schedules

    serve_schedules(home_of(context), sources, every, port, say)
