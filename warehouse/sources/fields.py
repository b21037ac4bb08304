"""Checking that a reply or a file has the fields that a source relies on."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import rfc8785

from warehouse.errors import BadInputError
from warehouse.ingest.fetch.http import Document
from warehouse.ingest.readers.text import members


def list_in(reply: Document, data: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(rows := data.get(key), list):
        raise BadInputError(f'{reply.address} has no list "{key}".')
    return rows


def require_fields(name: str, rows: Sequence[Any], required: Iterable[str]) -> None:
    """A field that one row lacks rejects the row. One that every row lacks means that the format changed."""
    found = fields_of(rows)
    if found and (missing := [name for name in required if name not in found]):
        raise BadInputError(f'{name} has no field "{missing[0]}" in any row.')


def fields_of(rows: Iterable[Any]) -> set[str]:
    return {name for row in rows for name in members(row)}


def content_hash(value: Any) -> str | None:
    """Equal for equal JSON, however it was spelt. None if it has no canonical form."""
    try:
        return hashlib.sha256(rfc8785.dumps(value)).hexdigest()
    except (rfc8785.CanonicalizationError, UnicodeError):
        return None


def numeric_id(value: Any) -> str | None:
    """An upstream's id, if it is safe to put into an address."""
    text = str(value)
    return text if text.isascii() and text.isdecimal() else None
