"""The questions as functions that return Polars frames, with the answer's notes as warnings."""

import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, get_args, get_type_hints

import polars as pl

from warehouse.api import questions
from warehouse.api.answer import Answer
from warehouse.errors import WarehouseError, WarehouseWarning

P = ParamSpec("P")


def as_frame(question: Callable[P, Answer[Any]]) -> Callable[P, pl.DataFrame]:
    @wraps(question)
    def asking(*arguments: P.args, **options: P.kwargs) -> pl.DataFrame:
        answer = question(*arguments, **options)
        if answer.refusal:
            raise WarehouseError(answer.refusal)
        for note in answer.notes:
            warnings.warn(note, WarehouseWarning, stacklevel=2)
        if not answer.rows:
            return pl.DataFrame(schema={name: _dtype(hint) for name, hint in get_type_hints(answer.row_type).items()})
        return pl.DataFrame(answer.rows, infer_schema_length=None, strict=False)

    return asking


def _dtype(hint: Any) -> Any:
    """So that a program can filter an empty frame as it would any other."""
    kinds = {hint} if hint in (str, float, int, bool) else set(get_args(hint)) - {type(None)}
    return kinds.pop() if len(kinds) == 1 and kinds <= {str, float, int, bool} else pl.Null


estimate = as_frame(questions.estimate)
find = as_frame(questions.find)
history = as_frame(questions.history)
inventory = as_frame(questions.inventory)
leaderboard = as_frame(questions.leaderboard)
model = as_frame(questions.model)
plan = as_frame(questions.plan)
profile = as_frame(questions.profile)
rank = as_frame(questions.rank)
regressions = as_frame(questions.regressions)
