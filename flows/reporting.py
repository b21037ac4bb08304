"""How a flow run shows in Prefect: its log, its artifact and its final state."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from prefect import State, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.states import Completed, Failed

from warehouse.errors import WarehouseError, explained
from warehouse.escaping import printable
from warehouse.journal import Outcome
from warehouse.progress import Progress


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
        outcome = step()
    except (WarehouseError, OSError) as error:
        outcome = Outcome(name, "failed", started, explained(error))
    for problem in outcome.problems:
        get_run_logger().warning("%s", _line(outcome, problem))
    if outcome.ok:
        get_run_logger().info("%s", _line(outcome, outcome.message))
    return (Completed if outcome.ok else Failed)(message=_line(outcome, outcome.message), data=outcome)


def conclude(key: str, steps: Sequence[State[Any]]) -> State[Any]:
    """Leave the run's artifact, and give the state that it ends in."""
    outcomes = [_outcome_of(step) for step in steps]
    create_markdown_artifact(summary(outcomes), key=key, description="Counts and problems")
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


def _outcome_of(step: State[Any]) -> Outcome:
    result = step.result(raise_on_failure=False)
    if isinstance(result, Outcome):
        return result
    return Outcome("task", "failed", step.timestamp, step.message or "it ended without an outcome.")


def _line(outcome: Outcome, text: str) -> str:
    return printable(f"{outcome.source}: {text}")
