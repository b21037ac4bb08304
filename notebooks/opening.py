"""How the notebooks find their data."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import warehouse
from warehouse.core.database import Connection
from warehouse.demo import run_demo
from warehouse.home import Home
from warehouse.sources.samples import holds_sample

# Jupyter starts a notebook in its own folder, one below the place where `kwh` is usually run.
USUAL_HOME = Path("../data")


def open_warehouse(path: str | None = None) -> Connection:
    return warehouse.connect(located(path))


def located(path: str | None = None) -> Path:
    """The warehouse or snapshot at `path`, else at KWH_HOME, else in ../data, else a fresh demo. It says which.

    A place that was asked for and holds nothing is an error, so that a typo never passes the demo off as real data.
    """
    home = Home.at(path or os.environ.get("KWH_HOME") or _usual_or_demo())
    with warehouse.connect(home.path) as connection:
        is_demo = holds_sample(connection)
    print(f"Opened the {'warehouse' if home.database.exists() else 'snapshot'} in {home.path}.")
    if is_demo:
        print("This is the demo: its rows are made up.")
    return home.path


def _usual_or_demo() -> Path:
    if Home.at(USUAL_HOME).database.exists():
        return USUAL_HOME
    print("No warehouse was found, so the demo is being built in a temporary folder. Set KWH_HOME to use your own.")
    home = Home.at(tempfile.mkdtemp(prefix="kwh-demo-"))
    atexit.register(shutil.rmtree, home.path, ignore_errors=True)
    for outcome in run_demo(home):
        if not outcome.ok:
            raise warehouse.WarehouseError(outcome.message)
    return home.path
