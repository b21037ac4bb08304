"""A folder for unfinished work, also when the home is read-only."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse.core.progress import Progress
from warehouse.home import Home, emptied


def is_writable(home: Home) -> bool:
    return os.access(home.path, os.W_OK)


@contextmanager
def work_folder(home: Home, name: str, progress: Progress) -> Iterator[Path]:
    """In the home if it can be: its disk has the room, and the next run clears what a killed one left."""
    if is_writable(home):
        with home.lock(name, progress.note), emptied(home.path / f".{name}") as work:
            yield work
    else:
        with tempfile.TemporaryDirectory(prefix=f"kwh-{name}-") as temporary:
            yield Path(temporary)
