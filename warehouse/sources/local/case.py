"""What every reader of a user's results gives, and is given."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from warehouse.errors import BadInputError, UsageError

Axis = int | float | bool | str


@dataclass
class Case:
    """One measurement, as far as its file tells."""

    place: str
    value: float | None
    unit: str | None
    axes: dict[str, Axis] = field(default_factory=dict)
    operation: str | None = None
    status: str = "passed"
    gpu: str | None = None
    implementation: str | None = None
    dtype: str | None = None
    weight_dtype: str | None = None
    output_dtype: str | None = None
    software: dict[str, str] = field(default_factory=dict)
    timer: str | None = None
    protocol: dict[str, str] = field(default_factory=dict)
    statistic: str | None = None
    margin: float | None = None
    """Two standard errors."""
    sample_count: int | None = None
    at: str | None = None
    commit: str | None = None
    labels: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.status == "passed" and self.value is not None and self.value < 0:
            raise BadInputError(f"{self.place}: its value, {self.value:g}, is below 0.")
        if self.status == "passed" and not (self.value and math.isfinite(self.value)):
            self.status = "failed"
        if self.status != "passed":
            self.value = self.margin = None
        if self.margin is not None and not 0 <= self.margin < math.inf:
            self.margin = None


@dataclass(frozen=True)
class Options:
    """What the user said of a file, or what was assumed. Raw keeps it with the file."""

    project: str = ""
    format: str | None = None
    gpu: str | None = None
    commit: str | None = None
    at: str | None = None
    unit: str | None = None
    operation: str | None = None
    dtype: str | None = None
    axes: Sequence[str] = ()
    """Columns that are axes, where that is not clear."""
    file_name: str = ""
    default_commit: str | None = None
    """For rows that name none. `commit` overrides those that do."""
    ordered_at: str | None = None
    """Where its commit stands in the project's history."""
    ignored: Sequence[str] = ()
    encoding: str | None = None
    decimal: str | None = None
    """A point or a comma."""
    set_aside: Sequence[str] = ()
    """Columns that the reader found to be neither a value nor a part of the case."""
    server: Mapping[str, Any] = field(default_factory=dict)
    """What a serving benchmark's file lacks, by the names of the flags. Raw keeps it in each run."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            mark = {"point": ".", "dot": ".", "comma": ","}.get(str(self.decimal).lower())
            if not mark:
                raise UsageError(f'--decimal takes point or comma, and not "{self.decimal}".')
            object.__setattr__(self, "decimal", mark)
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise UsageError(f'--encoding takes a name such as cp1250 or gbk, and not "{self.encoding}".') from None


class NeedsFlagError(UsageError):
    """The file does not record something, and nothing may be guessed."""


@dataclass
class File:
    """A file as its reader is given it."""

    text: str
    options: Options
    is_stored: bool = False
    notices: list[str] = field(default_factory=list)
    """What the reader assumed or left out."""

    def __post_init__(self) -> None:
        self.text = self.text.replace("\r\n", "\n").replace("\r", "\n")

    def ask(self, question: str) -> None:
        """Refuses a new file. One that an earlier release accepted is read on as it was then."""
        if not self.is_stored:
            raise NeedsFlagError(question)

    def set_aside(self, columns: Sequence[str]) -> Sequence[str]:
        """A stored file keeps those that it was added with, so that its timings' keys never change."""
        if not self.is_stored:
            self.options = replace(self.options, set_aside=tuple(columns))
        return self.options.set_aside

    def is_named_axis(self, column: str) -> bool:
        return axis_name(column) in map(axis_name, self.options.axes)

    def is_ignored(self, column: str) -> bool:
        return axis_name(column) in map(axis_name, self.options.ignored)


@contextmanager
def entry(place: str) -> Iterator[None]:
    """Names the place of a JSON entry that lacks a field or has one of the wrong kind."""
    try:
        yield
    except KeyError as error:
        raise BadInputError(f"{place}: it has no {error}.") from None
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise BadInputError(f"{place}: it is not laid out as expected ({error}).") from None


def number(value: Any) -> float:
    """From JSON, where some writers put numbers in strings."""
    if isinstance(value, bool):
        raise ValueError(f"{value} is no number")
    return float(value)


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{value!r} is no name")
    return plain_text(value)


def plain_text(given: str) -> str:
    """One spelling for what looks alike: accents, wide letters and no-break spaces."""
    return unicodedata.normalize("NFKC", given).strip()


def axis_value(given: Any) -> Axis:
    """The same for 1024, "1024" and "1024.000000", so that files of different writers name one case alike."""
    if isinstance(given, bool) or (spelt := plain_text(str(given))).lower() in ("true", "false"):
        return plain_text(str(given)).lower() == "true"
    if re.fullmatch(r"[-+]?[0-9]{1,15}(\.0*)?", spelt):
        return int(spelt.partition(".")[0])
    if re.fullmatch(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE][-+]))([eE][-+]?[0-9]{1,2})?", spelt):
        return int(real) if (real := float(spelt)).is_integer() and abs(real) < 1e15 else real
    return spelt


@lru_cache(4096)
def axis_name(given: str) -> str:
    return re.sub(r"\W+", "_", plain_text(given).lower()).strip("_") or given
