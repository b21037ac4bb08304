"""Child processes that never outlive their parent, and the signals that stop the parent."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import IO

GRACE_SECONDS = 4

Child = subprocess.Popen[bytes]


@contextmanager
def child(module: str, *arguments: str, log: IO[bytes] | None = None, files: Sequence[int] = ()) -> Iterator[Child]:
    """Run a module that calls `die_with_parent`, and end it on the way out."""
    process = subprocess.Popen(
        # -P and the parent's own path: a folder called flows in the working directory must not stand in for ours.
        [sys.executable, "-P", "-m", module, *arguments],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        stdout=log or sys.stderr,
        stderr=log,
        pass_fds=files,
        # Ctrl-C then reaches only the parent, which stops a run before the server that it reports to.
        start_new_session=True,
    )
    with process:
        try:
            yield process
        finally:
            end(process)


def end(process: Child) -> None:
    process.terminate()
    try:
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def die_with_parent() -> None:
    """Standard input is a pipe that only the parent holds, so it ends when the parent does, even by kill -9."""

    def watch() -> None:
        while os.read(0, 1):
            pass
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


class Stop:
    """Turns the first SIGTERM or Ctrl-C into a quiet exit from the block, and ignores more while it cleans up."""

    def __init__(self) -> None:
        self.is_requested = False

    def __enter__(self) -> "Stop":
        self._handlers = {number: signal.signal(number, self._request) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *error: object) -> bool:
        if not self.is_requested:
            for number, handler in self._handlers.items():
                signal.signal(number, handler)
        return self.is_requested

    def _request(self, number: int, frame: FrameType | None) -> None:
        if not self.is_requested:
            self.is_requested = True
            raise KeyboardInterrupt
