"""Reading axes as people type them: m=1024, m=1,64, bytes=16MB or 'kv_len>=8k'."""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from warehouse.core.units import NS_PER_UNIT
from warehouse.errors import UsageError
from warehouse.kernels.names import SIZE_AXES, axis_meant
from warehouse.timings.search import Range, values_in

Axes = str | Mapping[str, Any]
"""As on the command line, such as "m=64" or "kv_len>=8k", or several by name."""
SIZE = re.compile(r"([0-9]{1,19}(?:\.[0-9]{1,19})?) ?(?:([kmgt])(i?))?(b?)", re.IGNORECASE)
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+")


class TypedAxes(NamedTuple):
    axes: dict[str, str]
    ranges: list[Range]
    readings: list[str]
    """How each value that could mean something else was read."""


def parse_axes(texts: Iterable[str]) -> TypedAxes:
    typed = TypedAxes({}, [], [])
    for text in texts:
        if not (parts := re.fullmatch(r"([^<>=]+)(=|>=|<=|>|<)([^<>=]+)", text)):
            raise UsageError(
                f""" "{text}" is not an axis. Write it as in m=1024, or in quotes as in 'm>=1024'.""".strip()
            )
        name, comparison, value = (part.strip() for part in parts.groups())
        name, value = name.lower(), re.sub(r"\s*,\s*", ",", value)
        if THOUSANDS.fullmatch(value):
            if comparison != "=" or ",0" in value:
                value = value.replace(",", "")
            else:
                typed.readings.append(f"Read {text} as a list. For one number, write {value.replace(',', '')}.")
        if comparison == "=":
            read = ",".join(_value(name, each, typed.readings) for each in values_in(value))
            if typed.axes.setdefault(name, read) != read:
                raise UsageError(f"{name} is given twice. For both values, write {name}={typed.axes[name]},{read}.")
        elif re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", limit := _value(name, value, typed.readings)):
            typed.ranges.append(Range(name, comparison, float(limit)))
        else:
            raise UsageError(f'"{text}" is not a range, since "{value}" is no number.')
    return typed


def _value(name: str, text: str, readings: list[str]) -> str:
    """What is no size stays as it is, since an axis of a contest or of one's own may hold any text."""
    if axis_meant(name, ["attention_decode"]) == "window" and text.lower() in ("none", "0"):
        return "none"
    if not (size := SIZE.fullmatch(text)) or not (text.isdecimal() or name in SIZE_AXES):
        return text
    digits, prefix, is_binary, is_bytes = size.groups()
    if is_bytes and axis_meant(name, ["collective"]) != "bytes":
        return text
    number = Decimal(digits) * 1024 ** (" kmgt".index(prefix.lower()) if prefix else 0)
    if number != int(number):
        return text
    if prefix and not is_binary:
        readings.append(f"Read {text} as {int(number):,}, in powers of 1,024.")
    return str(int(number))


def nanoseconds(time: str) -> float:
    parts = re.fullmatch(r"([0-9]*\.?[0-9]+(?:e-?[0-9]{1,2})?) ?([nuµμm]?s)", time.strip().lower())
    if not (parts and float(parts[1])):
        raise UsageError(f'--mine takes a time above 0 with its unit, such as 50us or 1.2ms, and not "{time}".')
    return float(parts[1]) * NS_PER_UNIT[re.sub("[µμ]", "u", parts[2])]


def as_typed(positional: Iterable[Axes], keywords: Mapping[str, Any]) -> Iterator[str]:
    """From a program's arguments. The keyword `axes` may hold several."""
    for each in [*positional, keywords.get("axes") or {}, {**keywords, "axes": None}]:
        if isinstance(each, str):
            yield each
            continue
        for name, value in each.items():
            if isinstance(value, list | tuple):
                # A leading 0 keeps [1, 128] from being read as 1,128.
                zero = "0" if value and type(value[0]) is int else ""
                yield f"{name}={zero}{','.join(map(str, value))}"
            elif value is not None:
                yield f"{name}={value}"
