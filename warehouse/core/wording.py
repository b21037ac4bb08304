"""Putting counts, names and values into sentences."""

import difflib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def joined(*parts: str | None, by: str = " ") -> str:
    """The parts that there are."""
    return by.join(filter(None, parts))


def listed(names: Sequence[str]) -> str:
    """As in `a, b and c`."""
    return joined(", ".join(names[:-1]), names[-1], by=" and ")


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def readable_axes(axes: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in axes.items())


def readable_maker(library: str | None, version: str | None) -> str:
    """Without the version's build, as in `vllm 0.24.0`."""
    return joined(library, (version or "").partition("+")[0])


def readable_values(values: Iterable[Any], most: int) -> str:
    """Sorted, with the middle of a long list left out."""
    ordered = sorted(values, key=lambda value: (value is not None, isinstance(value, str), value))
    texts = ["none" if value is None else str(value) for value in ordered]
    if len(texts) > most:
        return f"{', '.join(texts[: most - 2])} … {', '.join(texts[-2:])} ({len(texts):,} values)"
    return ", ".join(texts) or "none"


def suggestion(name: str, known: Sequence[str], otherwise: str) -> str:
    names = sorted(set(known))
    containing = sorted((other for other in names if name.casefold() in other.casefold()), key=len)
    close = list(dict.fromkeys([*difflib.get_close_matches(name.lower(), names, 3), *containing]))[:5]
    return f"Did you mean {' or '.join(close)}?" if close else otherwise
