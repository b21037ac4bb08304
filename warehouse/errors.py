"""Failures that a user can act on. Each message names the cause and, where there is one, the next step."""

from collections.abc import Iterator
from contextlib import contextmanager


class WarehouseWarning(UserWarning):
    """A note on an answer, as Python gets it."""


class WarehouseError(Exception):
    """Shown as a message, with exit status 1."""


class UsageError(WarehouseError):
    """The call itself is wrong: exit status 2."""


class BadInputError(WarehouseError):
    """What an upstream or a file holds cannot be read safely."""


class ContractError(WarehouseError):
    """A model's header or columns are wrong, whatever the data. The message names its file."""


class OutageError(WarehouseError):
    """Something elsewhere is down or busy, so the same call may work later."""


class HeldError(WarehouseError):
    """A person should look before this load is applied."""


class ShrunkError(HeldError):
    """A load lost many rows."""


class EmptiedError(WarehouseError):
    """An upstream, or a part of it that had rows, has none."""


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Puts a file's name in front of what is wrong with it."""
    try:
        yield
    except (BadInputError, UsageError) as error:
        raise type(error)(f"{file}: {error}") from None


def first_line(error: BaseException) -> str:
    """A library's error, cut to fit inside a message of ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:300] if lines else type(error).__name__


def explained(error: Exception) -> str:
    """Any error as a sentence."""
    if isinstance(error, WarehouseError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    else:
        text = f"unexpected {type(error).__name__}: {first_line(error)}"
    return text if text.endswith((".", "?")) else f"{text}."
