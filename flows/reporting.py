"""How a flow run shows in Prefect: its log, its artifact and its final state."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from prefect import State, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.context import TaskRunContext
from prefect.states import Completed, Failed

from warehouse.core.escaping import printable
from warehouse.core.progress import Progress
from warehouse.core.stopping import interrupt_queries
from warehouse.errors import WarehouseError, explained
from warehouse.journal import Outcome

# For a task that returns Failed, Prefect logs the state's repr and an empty traceback, then the message again.
logging.getLogger("prefect.task_runs").addFilter(lambda entry: "failed with state" not in entry.getMessage())


class LoggedProgress(Progress):
    def note(self, message: str) -> None:
        get_run_logger().info("%s", printable(message))

    @contextmanager
    def task(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        self.note(f"{label} ({total:,})")
        yield lambda amount: None


def attempt(name: str, step: Callable[[], Outcome]) -> State[Any]:
    """Run a step as a task's body. The state carries its Outcome, so that a failure needs no traceback."""
    started = datetime.now(UTC)
    try:
        with _stopping_queries_in_time():
            outcome = step()
    except TimeoutError:
        raise
    except (WarehouseError, OSError) as error:
        outcome = Outcome(name, "failed", started, explained(error))
    for problem in outcome.problems:
        get_run_logger().warning("%s", _line(outcome, problem))
    if outcome.ok:
        get_run_logger().info("%s", _line(outcome, outcome.message))
    return (Completed if outcome.ok else Failed)(message=_line(outcome, outcome.message), data=outcome)


def report(key: str, outcomes: Sequence[Outcome], for_others: Sequence[Outcome] = ()) -> State[Any]:
    """Leave the run's artifact, and give the state that it ends in. What it did for other runs is theirs to fail."""
    create_markdown_artifact(summary([*for_others, *outcomes]), key=key, description="Counts and problems")
    if troubles := [_line(outcome, outcome.message) for outcome in outcomes if not outcome.ok]:
        return Failed(message=" ".join(troubles))
    return Completed(message=", ".join(f"{outcome.source} {outcome.state}" for outcome in outcomes), data=outcomes)


def summary(outcomes: Sequence[Outcome]) -> str:
    """Messages can quote an upstream, so they go in a code block, on lines that our own words start."""
    counts = [
        f"| {o.source} | {o.state} | {o.inputs_changed:,} | {o.rows_landed:,} | {len(o.problems)} |" for o in outcomes
    ]
    header = ["| Step | Outcome | Inputs changed | Rows landed | Problems |", "| --- | --- | ---: | ---: | ---: |"]
    messages = [_line(outcome, text) for outcome in outcomes for text in (outcome.message, *outcome.problems)]
    return "\n".join([*header, *counts, "", "```text", *messages, "```", ""])


def outcome_in(step: State[Any]) -> Outcome | None:
    result = step.result(raise_on_failure=False)
    return result if isinstance(result, Outcome) else None


@contextmanager
def _stopping_queries_in_time() -> Iterator[None]:
    """Prefect's time-out is a signal, which DuckDB may overlook, or turn into what looks like Ctrl-C."""
    context = TaskRunContext.get()
    if not (context and (seconds := context.task.timeout_seconds)):
        yield
        return
    timer, started = threading.Timer(seconds, interrupt_queries), time.monotonic()
    timer.daemon = True
    timer.start()
    try:
        yield
    except KeyboardInterrupt:
        if time.monotonic() - started < 0.99 * seconds - 0.1:
            raise
        raise TimeoutError from None
    finally:
        timer.cancel()


def _line(outcome: Outcome, text: str) -> str:
    return printable(f"{outcome.source}: {text}")
