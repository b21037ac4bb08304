"""The files that people's tools write. Each format is a module here with a `read`."""

from collections.abc import Callable
from importlib import import_module

from warehouse.errors import BadInputError, UsageError
from warehouse.sources.local.case import Case, File, axis_name
from warehouse.sources.local.formats.telling import FORMATS, format_of

__all__ = ["FORMATS", "format_of", "read_cases"]


def read_cases(file: File) -> list[Case]:
    name = str(file.options.format)
    if name not in FORMATS:
        raise UsageError(f'--as takes {", ".join(FORMATS)}, and not "{name}".')
    module = "plain" if name == "csv" else name.replace("-", "_")
    read: Callable[[File], list[Case]] = import_module(f"{__name__}.{module}").read
    if not (cases := read(file)):
        raise BadInputError(f"it holds no result, read as {name}.")
    if file.options.ignored and name not in ("csv", "triton"):
        _ignore_axes(cases, file)
    return cases


def _ignore_axes(cases: list[Case], file: File) -> None:
    known = {axis for case in cases for axis in case.axes}
    if unknown := [name for name in file.options.ignored if axis_name(name) not in known]:
        raise UsageError(f'--ignore names "{unknown[0]}", and the axes are {", ".join(sorted(known)) or "none"}.')
    for case in cases:
        case.axes = {axis: size for axis, size in case.axes.items() if not file.is_ignored(axis)}
