"""Land days of a made-up history of SOL, KernelBot and gpumode in a home. A day always holds the same rows.

    python -m benchmarks.years HOME 1 9             # Lands days 1 to 9, and does not build
    python -m benchmarks.years HOME 10 10 --serve   # Serves day 10 until Ctrl-C; meanwhile:
    kwh --home HOME build                           # All that came before
    kwh --home HOME refresh sol kernelbot gpumode   # Day 10

Land the days in order. The home's kwh.toml is written here, and points every source at loopback or a local folder.
"""

import argparse
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.live_sites import polls_of, results_made
from benchmarks.server import LiveServer

SOURCES = ("sol", "kernelbot", "gpumode")
FLAT_ROWS = 20_000
FLAT_ROWS_A_DAY = 5
DATASET = "made-up-dataset"
HEADING = "# Written by benchmarks.years.\n"


def runs_made(days: int) -> dict[str, int]:
    """By origin."""
    return {**results_made(days), "kernelbot": _flat_rows(days)}


def _flat_rows(day: int) -> int:
    return FLAT_ROWS + FLAT_ROWS_A_DAY * (day - 1)


@contextmanager
def serving(home: Path) -> Iterator[LiveServer]:
    """The sites at their first poll, on the port that the home last used if it is free, so that no address moves."""
    file = home / "kwh.toml"
    settings = file.read_text() if file.exists() else ""
    if (settings or (home / "raw").exists()) and not settings.startswith(HEADING):
        raise SystemExit(f"{home} is a home with other data or settings. Name a new folder.")
    port = re.search(r"127\.0\.0\.1:(\d+)", settings)
    try:
        server = LiveServer(int(port[1]) if port else 0)
    except OSError:
        server = LiveServer(0)
    with server:
        names = ("sol", "gpumode", "flashinfer", "liger", "mlperf", "kernelindex")
        addresses = {name: f"{server.url}/{name}" for name in names} | {"kernelbot": DATASET}
        tables = "".join(f'[sources.{name}]\nurl = "{address}"\n' for name, address in addresses.items())
        (home / DATASET).mkdir(parents=True, exist_ok=True)
        file.write_text(f"{HEADING}request_interval = 0\n{tables}")
        yield server


def land(home: Path, server: LiveServer, days: range, *, leave_last: bool) -> None:
    """Each day, poll gpumode and, with its last poll, load the others. `leave_last` leaves that much for a refresh."""
    # Imported here, so that a process that only serves and measures stays small.
    from benchmarks.generate import write_growing_file
    from warehouse import pipeline
    from warehouse.home import Home

    def ingest(source: str) -> None:
        outcome = pipeline.ingest(Home.at(home), source)
        if outcome.state != "landed":
            raise SystemExit(f"Day {day}, {source}: {outcome.message}")

    for day in days:
        *earlier, last = polls_of(day)
        for poll in earlier:
            server.sites.advance_to(poll)
            ingest("gpumode")
        server.sites.advance_to(last)
        write_growing_file(home / DATASET / "made_up_submissions.parquet", _flat_rows(day), FLAT_ROWS)
        if not (leave_last and day == days[-1]):
            for source in SOURCES:
                ingest(source)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.years", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("home", type=Path)
    parser.add_argument("first_day", type=int, help="counted from 1")
    parser.add_argument("last_day", type=int)
    parser.add_argument("--leave-last", action="store_true", help="do not land each source's last load")
    parser.add_argument("--serve", action="store_true", help="leave those loads, and serve them until Ctrl-C")
    options = parser.parse_args()
    if not 1 <= options.first_day <= options.last_day:
        parser.error("the days must count from 1, and the first must not be after the last")
    with serving(options.home) as server:
        environment = server.environment()
        os.environ.clear()
        os.environ.update(environment)
        days = range(options.first_day, options.last_day + 1)
        land(options.home, server, days, leave_last=options.leave_last or options.serve)
        if options.serve:
            print(f"Serving day {days[-1]}. Run: kwh --home {options.home} refresh {' '.join(SOURCES)}", flush=True)
            with suppress(KeyboardInterrupt):
                while True:  # Once Polars is loaded, Ctrl-C does not end a wait that has no time limit.
                    time.sleep(1)


if __name__ == "__main__":
    main()
