"""Which models a build must run. One whose inputs are as the last build had them keeps its table."""

from collections.abc import Iterable, Mapping

from warehouse.build.fingerprints import fingerprint
from warehouse.build.models import INTERNAL, Model
from warehouse.build.session import append_rows
from warehouse.core.database import Connection

STATES = f"{INTERNAL}.model_states"
HASHED_ROWS = 200_000
"""A table up to this size is hashed, so that its readers need not run if it came out the same."""


class ModelStates:
    """The database is new, or the same code built it."""

    def __init__(self, connection: Connection, staged: Mapping[str, str]) -> None:
        """`staged` has, for each table that the runner creates, a text that changes whenever its rows could."""
        self.connection, self._outputs = connection, dict(staged)
        connection.execute(f"create table if not exists {STATES} (model text, inputs text, output text)")
        self._before = {name: state for name, *state in connection.execute(f"from {STATES}").fetchall()}
        self._inputs: dict[str, str] = {}

    @property
    def is_first_build(self) -> bool:
        return not self._before

    def is_current(self, name: str, reads: Iterable[str]) -> bool:
        """Ask in the order of the build."""
        inputs = fingerprint(*(f"{other} {self._outputs[other]}" for other in sorted(reads) if other in self._outputs))
        inputs_before, output_before = self._before.get(name, ["", ""])
        self._inputs[name], self._outputs[name] = inputs, output_before if inputs == inputs_before else inputs
        return bool(inputs == inputs_before)

    def note_rows(self, model: Model, row_count: int) -> None:
        if row_count <= HASHED_ROWS:
            hashed = f"select count(*) || '/' || coalesce(sum(hash(*columns(*))), 0) from {model.relation}"
            self._outputs[model.name] = self.connection.execute(hashed).fetchall()[0][0]

    def note(self, name: str, output: str) -> None:
        self._outputs[name] = output

    def output(self, name: str) -> str:
        return self._outputs[name]

    def save(self) -> None:
        self.connection.execute(f"delete from {STATES}")
        append_rows(
            self.connection, STATES, [(name, inputs, self._outputs[name]) for name, inputs in self._inputs.items()]
        )
