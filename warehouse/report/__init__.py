"""The whole warehouse as one HTML file that works offline."""

from datetime import datetime
from pathlib import Path

from warehouse import disk
from warehouse.errors import UsageError
from warehouse.home import Home
from warehouse.report.read import read_report
from warehouse.report.render import render


def write_report(home: Home, out: Path, now: datetime) -> None:
    """Report on a warehouse or a snapshot. An earlier report at `out` is replaced whole or not at all."""
    # The report is renamed into place, which would also replace a device, or the warehouse itself.
    if out.exists() and not out.is_file():
        raise UsageError(f"--out takes a file's name, such as report.html, and {out} is not a regular file.")
    if out.resolve() == home.database.resolve():
        raise UsageError(f"{out} is the warehouse itself. Give --out another name, such as report.html.")
    disk.replace_text(out.resolve(), render(read_report(home, now)))
