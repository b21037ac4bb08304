"""Bytes to text."""

import json
import math

from warehouse.errors import BadInputError


class EncodingError(BadInputError):
    """Naming the file's encoding may settle it."""


def decoded(body: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text and its encoding, which by default is a form of Unicode or Windows' Western code page."""
    from charset_normalizer import from_bytes

    unicode = json.detect_encoding(body)
    allowed = [(encoding or unicode).removesuffix("-sig"), *["cp1252"] * (not encoding and unicode == "utf-8")]
    # With one character to judge by, the first that can decode the whole file wins, however odd its text.
    best = from_bytes(body, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=allowed).best()
    if best is None:
        raise EncodingError(f"it is not valid {' or '.join(allowed)}. Save the file as UTF-8.")
    if not encoding and best.encoding == "cp1252" and not body.decode("utf-8", "ignore").isascii():
        raise EncodingError("it is only partly valid UTF-8. Save the file as UTF-8.")
    return str(best), best.encoding


def decode(body: bytes) -> str:
    return decoded(body)[0]
