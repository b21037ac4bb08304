"""The one rule for reusing work: a part of a model is rebuilt when the hash of its code or of its inputs changes."""

from collections.abc import Mapping
from typing import NamedTuple

from warehouse.build.session import append_rows
from warehouse.core.database import Connection

WHOLE = ""
"""The only part of an ordinary model."""
UNCHANGED = "unchanged"


class Part(NamedTuple):
    code: str
    inputs: str
    output: str
    """Changes whenever its rows could. It is the input of the models that read it."""
    reason: str


class Changes(NamedTuple):
    to_build: list[str]
    outdated: dict[str, Part]
    """The parts whose rows must go first, as they were built."""
    is_new_code: bool


class State:
    """The table of sql/schemas/runner/state.sql, in the database whose rows it describes."""

    def __init__(self, connection: Connection, table: str) -> None:
        self.connection, self.table = connection, table
        self.before: dict[str, dict[str, Part]] = {}
        self.now: dict[str, dict[str, Part]] = {}
        query = f"select model, part, code, inputs, output, reason from {table}"
        for model, part, *values in connection.execute(query).fetchall():
            self.before.setdefault(model, {})[part] = Part(*values)

    def changes(self, model: str, code: str, inputs: Mapping[str, str], is_selected: bool = False) -> Changes:
        """`inputs` has, for each part that the model should have, a text that changes whenever its rows could."""
        before, self.now[model] = self.before.get(model, {}), {}
        for part, version in inputs.items():
            old = before.get(part)
            if not old or old.code != code:
                reason = "its code changed" if old else "new"
            else:
                reason = "its inputs changed" if old.inputs != version else "selected" if is_selected else UNCHANGED
            output = old.output if old and reason == UNCHANGED else f"{code} {version}"
            self.now[model][part] = Part(code, version, output, reason)
        kept = {part for part, new in self.now[model].items() if new.reason == UNCHANGED}
        return Changes(
            [part for part in inputs if part not in kept],
            {part: old for part, old in before.items() if part not in kept},
            not before or any(old.code != code for old in before.values()),
        )

    def carry_over(self, model: str) -> None:
        """For one that is known to be unchanged without looking at its parts."""
        self.now[model] = {key: part._replace(reason=UNCHANGED) for key, part in self.before.get(model, {}).items()}

    def output(self, model: str) -> str:
        return self.now[model][WHOLE].output

    def set_output(self, model: str, output: str) -> None:
        self.now[model][WHOLE] = self.now[model][WHOLE]._replace(output=output)

    def save(self) -> None:
        """What was not asked about is forgotten."""
        self.connection.execute(f"delete from {self.table}")
        parts = [(model, key, part) for model in self.now for key, part in self.now[model].items()]
        rows = [(model, key, part.reason != UNCHANGED, part.reason, *part[:3]) for model, key, part in parts]
        append_rows(self.connection, self.table, rows)
