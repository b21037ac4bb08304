"""Bytes to text."""

import math

from warehouse.errors import BadInputError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class EncodingError(BadInputError):
    """Naming the file's encoding may settle it."""


def decoded(body: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text and its encoding."""
    from charset_normalizer import from_bytes

    allowed = [encoding.removesuffix("-sig")] if encoding else ENCODINGS
    # With one character to judge by, the first that can decode the whole file wins, however odd its text.
    best = from_bytes(body, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=allowed).best()
    if best is None or "\0" in str(best)[:2]:
        expected = encoding or "UTF-8, UTF-16 with a byte-order mark, or Windows-1252"
        raise EncodingError(f"it is not text in {expected}. Save the file as UTF-8.")
    return str(best), best.encoding


def decode(body: bytes) -> str:
    return decoded(body)[0]
