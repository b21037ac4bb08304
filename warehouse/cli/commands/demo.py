"""`kwh demo`."""

import os
import shlex
from collections.abc import Sequence
from typing import cast

import typer

from warehouse.api.estimate import estimate
from warehouse.api.leaderboard import leaderboard
from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.output import present
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.render_estimate import print_estimate
from warehouse.cli.render_standings import print_standings
from warehouse.cli.root import LOADING, Call, Format, command
from warehouse.contests.leaderboard import Standing
from warehouse.demo import BOARD, QUERY, run_demo
from warehouse.home import Home
from warehouse.sources.local import DEMO_PROJECT


@command(LOADING, "kwh demo", "kwh --home /tmp/try demo")
def demo(context: typer.Context) -> None:
    """Run the whole pipeline offline on a built-in sample, in ./kwh-demo unless a home is given."""
    call: Call = context.obj
    home = call.home if call.is_home_given else Home.at("kwh-demo")
    print_outcomes(run_demo(home, TerminalProgress()))
    print("\nThe sample has five real submissions. Every other row is made up, and its name says so.")
    print_standings(cast(Sequence[Standing], leaderboard(BOARD, home=home.path).rows))
    print("\nA shape that was never measured, from the made-up library timings:")
    present(
        estimate("gemm", gpu="h100", dtype="bf16", m=100, n=14336, k=8192, home=home.path), Format.TABLE, print_estimate
    )
    folder = shlex.quote(str(home.path) if call.is_home_given else os.path.relpath(home.path))
    kwh = f"kwh --home {folder}"
    print(f'\nTry:\n  {kwh} sql "{QUERY}"\n  {kwh} show kernelbot:3700\n  {kwh} report')
    print(f"  {kwh} estimate gemm --gpu h100 --dtype bf16 m=100 n=14336 k=8192")
    print(f"  {kwh} plan {folder}/config.json --input-tokens 1024 --output-tokens 1024 --tokens-per-s 80")
    print(f"  {kwh} model {folder}/config.json --gpu h100 --batch 16\n  {kwh} profile {folder}/trace.json")
    print(f"  {kwh} find gemm --gpu h100 m=4096 n=4096 k=4096\n  {kwh} regressions --project {DEMO_PROJECT}")
