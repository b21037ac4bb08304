"""Text and JSON as people and programs save them."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import orjson

from warehouse.core import limits
from warehouse.core.decoding import decode
from warehouse.errors import BadInputError

STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
BRACKET = re.compile(r"[\[\]{}]")
SPACE = re.compile(r"[\s\ufeff]*")
NEXT_RECORD = re.compile(r"\n(?=[\[{])")
NOT_OPENING = bytes(set(range(256)) - set(b"[{"))
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False)


class Record(NamedTuple):
    """One piece of a document: where it stood, and its JSON text, which may be malformed."""

    place: str
    text: str
    rank: int | None = None
    """A board entry's place. It is kept out of the text, so that an entry that only moves has not changed."""
    paging_key: str | None = None
    """Set for a row of a paged listing. New rows push old ones onto the next page, where their last copy counts."""


def too_deep() -> BadInputError:
    return BadInputError(f"its JSON is nested deeper than the limit of {limits.NESTING} levels.")


def check_nesting(text: str) -> None:
    if text.count("[") + text.count("{") <= limits.NESTING:
        return
    steps = (1 if bracket[0] in "[{" else -1 for bracket in BRACKET.finditer(STRING.sub("", text)))
    if any(depth > limits.NESTING for depth in accumulate(steps)):
        raise too_deep()


def parse_json(body: bytes) -> Any:
    text = decode(body)
    check_nesting(text)
    try:
        return json.loads(text)
    except ValueError as error:
        raise BadInputError(f"it is not valid JSON ({error}).") from None


def parse_record(record: Record) -> dict[str, Any]:
    """A record's members, or none if it is malformed: the build rejects it with its place."""
    try:
        return members(json.loads(record.text))
    except (ValueError, RecursionError):
        return {}


def members(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def elements(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """JSON that DuckDB accepts, even where a name was cut in the middle of an emoji."""
    return well_formed(_ENCODER.encode(value))


def compact_text(value: Any) -> str:
    """The same without spaces where it can be, which is ten times faster."""
    try:
        return orjson.dumps(value).decode()
    except orjson.JSONEncodeError:
        return as_text(value)


def well_formed(text: str) -> str:
    return text if text.isascii() else LONE_SURROGATE.sub("\ufffd", text)


def whole_reply(kind: str, body: bytes) -> Iterator[Record]:
    yield Record("", as_text(parse_json(body)))


def json_values(kind: str, body: bytes) -> Iterator[Record]:
    """Each value of JSON Lines, of pretty-printed JSON, or of an array; a broken line is passed on as it is."""
    text = decode(body).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    decoder = json.JSONDecoder()
    start, line, counted = _after_space(text, 0), 1, 0
    while start < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise too_deep() from None
        except ValueError:
            end = _end_of_broken(text, start)
            yield Record(f"line {line}", text[start:end])
        else:
            check_nesting(text[start:end])
            if isinstance(value, list):
                yield from (Record(f"line {line}, item {n}", as_text(item)) for n, item in enumerate(value, 1))
            else:
                yield Record(f"line {line}", as_text(value))
        start = _after_space(text, end)


def plain_lines(body: bytes) -> list[dict[str, Any]] | None:
    """The objects of a file that has one of strict JSON on each line, which `cut_lines` can cut. Else None."""
    lines = [line for line in body.splitlines() if line]
    try:
        objects = list(map(orjson.loads, lines))
    except orjson.JSONDecodeError:
        return None
    for line in lines:
        if len(line.translate(None, NOT_OPENING)) > limits.NESTING:
            check_nesting(line.decode())
    return objects if all(line.startswith(b"{") for line in lines) else None


def cut_lines(body: bytes) -> Iterator[Record]:
    return (Record(f"line {number}", line.decode()) for number, line in enumerate(body.splitlines(), 1) if line)


def _end_of_broken(text: str, start: int) -> int:
    line_end = text.find("\n", start)
    if line_end < 0:
        return len(text)
    if text[start:line_end].strip() not in ("{", "["):
        return line_end
    following = NEXT_RECORD.search(text, start)  # A pretty-printed value runs to the next unindented bracket.
    return following.start() if following else len(text)


def _after_space(text: str, start: int) -> int:
    space = SPACE.match(text, start)
    return space.end() if space else start
