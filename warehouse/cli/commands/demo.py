"""`kwh demo`."""

import os
import shlex

import typer

from warehouse.cli.app import LOADING, Call, app, examples
from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.output import TerminalProgress
from warehouse.home import Home


@app.command(rich_help_panel=LOADING, epilog=examples("kwh demo", "kwh --home /tmp/try demo"))
def demo(context: typer.Context) -> None:
    """Run the whole pipeline offline on a built-in sample, in ./kwh-demo unless a home is given."""
    from warehouse.cli.render_estimate import print_estimate
    from warehouse.cli.render_standings import print_standings
    from warehouse.connection import connect
    from warehouse.contests.leaderboard import leaderboard
    from warehouse.demo import BOARD, QUERY, run_demo
    from warehouse.sources.local import DEMO_PROJECT
    from warehouse.timings.estimates.estimator import Estimator
    from warehouse.timings.estimates.rows import estimate_rows
    from warehouse.timings.estimates.shapes import shape_of

    call: Call = context.obj
    home = call.home if call.is_home_given else Home.at("kwh-demo")
    print_outcomes(run_demo(home, TerminalProgress()))
    print("\nThe sample has five real submissions. Every other row is made up, and its name says so.")
    with connect(home.path) as connection:
        print_standings(leaderboard(connection, BOARD))
        print("\nA shape that was never measured, from the made-up library timings:")
        shape = shape_of("gemm", {"m": 100, "n": 14336, "k": 8192}, "h100", "bf16")
        print_estimate(estimate_rows(Estimator(connection), [shape]), with_points=False)
    folder = shlex.quote(str(home.path) if call.is_home_given else os.path.relpath(home.path))
    kwh = f"kwh --home {folder}"
    print(f'\nTry:\n  {kwh} sql "{QUERY}"\n  {kwh} show kernelbot:3700\n  {kwh} report')
    print(f"  {kwh} estimate gemm --gpu h100 --dtype bf16 m=100 n=14336 k=8192")
    print(f"  {kwh} model {folder}/config.json --gpu h100 --batch 16\n  {kwh} profile {folder}/trace.json")
    print(f"  {kwh} find gemm --gpu h100 m=4096 n=4096 k=4096\n  {kwh} regressions --project {DEMO_PROJECT}")
