"""Refusing a user's file that is past a limit, before the costly work of reading it."""

import re
from collections.abc import Iterable
from typing import Any

from warehouse.core import limits
from warehouse.errors import BadInputError

SEPARATORS = ",;\t|{[/"
LONG_VALUE = re.compile(rf"(?<![^,;\t|\r\n])[^,;\t|\r\n]{{{limits.VALUE_CHARACTERS + 1}}}")


def check_extent(text: str) -> None:
    if max(text.count("\n"), text.count("\r")) > limits.USERS_LINES:
        raise BadInputError(f"it has more lines than the limit of {limits.USERS_LINES:,}. Split it.")
    if sum(map(text.count, SEPARATORS)) > limits.USERS_VALUES:
        raise BadInputError(f"it has more values than the limit of {limits.USERS_VALUES:,}. Split it.")
    if found := LONG_VALUE.search(text):
        raise _too_long(found[0])


def check_lengths(values: Iterable[Any]) -> None:
    """Of the texts among these, and inside them."""
    for value in values:
        if isinstance(value, dict):
            check_lengths([*value, *value.values()])
        elif isinstance(value, list):
            check_lengths(value)
        elif isinstance(value, str) and len(value) > limits.VALUE_CHARACTERS:
            raise _too_long(value)


def _too_long(value: str) -> BadInputError:
    return BadInputError(f'"{value[:30]}…" is longer than the limit of {limits.VALUE_CHARACTERS:,} characters.')
