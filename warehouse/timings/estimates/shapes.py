"""What is to be estimated: from the command line, or from a CSV of many shapes."""

import io
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from warehouse.core import limits
from warehouse.core.decoding import decode
from warehouse.core.wording import suggestion
from warehouse.errors import BadInputError, UsageError, naming
from warehouse.ingest.readers.extent import check_extent, check_lengths
from warehouse.ingest.readers.spreadsheet import read_sheet
from warehouse.kernels.families import ESTIMATED, FAMILIES, NO_WINDOW, varying_axes
from warehouse.kernels.names import MEANINGS, SIZE_AXES, TEXT_AXES, Meaning, axis_meant, meaning_of
from warehouse.timings.typed_axes import parse_axes

FILTERS = ("gpu", "dtype", "library", "version")
FLAGS = ("bias", "static_scale", "includes_quantisation", "gated", "absorbed", "indexer")
OPTIONS = {*TEXT_AXES, *FLAGS, "distribution", "layout", "activation", "weights", "groups", "top_k"}
EXAMPLES = {
    ("collective", "kind"): "all_reduce",
    ("expert_exchange", "stage"): "dispatch",
    ("expert_exchange", "mode"): "low_latency",
    ("hyper_connection", "stage"): "pre",
    ("linear_attention", "variant"): "gdn",
    ("linear_attention", "phase"): "decode",
    ("linear_attention", "stage"): "recurrence",
    ("sparse_decode", "variant"): "dsa",
    ("sparse_prefill", "variant"): "dsa",
}
LARGEST_SIZE = 2**40
GROUPED = re.compile(r"([1-9]\d{0,2}(?:[,.'\u2019\s]\d{3})+|\d+)(?:[.,]00?)?")


class MissingAxesError(UsageError):
    def __init__(self, family: str, names: list[str]) -> None:
        example = f"{names[0]}={EXAMPLES.get((family, names[0]), 8)}"
        super().__init__(f"An estimate of {family} needs {', '.join(names)}. Give each a value, as in {example}.")
        self.family, self.names = family, names


@dataclass(frozen=True)
class Shape:
    family: str
    axes: Mapping[str, Any]
    gpu: str
    dtype: str
    library: str | None = None
    version: str | None = None
    assumed: Mapping[str, Any] = field(default_factory=dict)
    """The axes that were left out, and took their usual value."""

    @property
    def sizes(self) -> list[int]:
        return [self.axes.get(name, NO_WINDOW) for name in FAMILIES[self.family].sizes]

    @property
    def options(self) -> dict[str, Any]:
        """As a slice has them."""
        cached = self.axes["kv_len"] - self.axes["q_len"] if self.family.endswith("_prefill") else 0
        stated = {name: value for name, value in self.axes.items() if name not in varying_axes(self.family)}
        return stated | {"window": "window" in self.axes, "cached": cached}


def shape_of(
    operation: str,
    axes: Mapping[str, Any],
    gpu: str | None,
    dtype: str | None,
    library: str | None = None,
    version: str | None = None,
) -> Shape:
    """Raises UsageError with what to add or mend."""
    family, implied = _family(operation, axes)
    spec, sizes, given = ESTIMATED[family], FAMILIES[family].sizes, dict[str, Any](implied)
    for typed, value in axes.items():
        name = axis_meant(typed.lower(), [family])
        if given.setdefault(name, read := _value(name, value)) != read:
            raise UsageError(f"{name} is given twice, as {given[name]} and as {read}.")
    known = {*sizes, *spec.usual, *spec.needed, *spec.same_as, *spec.ignored}
    if unknown := sorted(set(given) - known - OPTIONS):
        raise UsageError(f"{family} is not estimated by {', '.join(unknown)}. Its axes are {', '.join(sorted(known))}.")
    usual = {**spec.usual, **{name: given[other] for name, other in spec.same_as.items() if other in given}}
    assumed = {name: None if value == NO_WINDOW else value for name, value in usual.items() if name not in given}
    whole = {name: value for name, value in (given | assumed).items() if value is not None}
    if missing := [name for name in (*sizes, *spec.needed) if name not in (*whole, *usual)]:
        raise MissingAxesError(family, missing)
    if lacking := [name for name, value in {"gpu": gpu, "dtype": dtype}.items() if not value]:
        raise UsageError(f"An estimate needs a {' and a '.join(lacking)}, as in --gpu h200 --dtype bf16.")
    if whole.get("heads", 1) % whole.get("kv_heads", 1):
        raise UsageError(f"heads={whole['heads']} is no multiple of kv_heads={whole['kv_heads']}.")
    if whole.get("mask") == "chunked" and "window" not in whole:
        raise UsageError("Under a chunked mask, window is the size of a chunk. Give it, as in window=8192.")
    if "experts" in whole and whole["top_k"] > whole["experts"] * whole.get("ep", 1):
        raise UsageError(f"top_k={whole['top_k']} is more than the experts of all ranks.")
    ordered = {name: whole[name] for name in (*sizes, *whole) if name in whole}
    return Shape(family, ordered, str(gpu), str(dtype), library and library.lower(), version, assumed)


def typed_values(texts: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """From m=64 and the like. Also says how each value that could mean something else was read."""
    axes, ranges, readings = parse_axes(texts)
    if ranges:
        raise UsageError(f"An estimate is of one shape, and {ranges[0]} is a range.")
    return axes, readings


def _family(operation: str, axes: Mapping[str, Any]) -> tuple[str, Mapping[str, str]]:
    meaning = meaning_of(_TABLE_NAMES.get(operation.lower(), operation)) or Meaning(())
    families = [name for name in meaning.families if name in ESTIMATED]
    named = {axis_meant(name.lower(), families): value for name, value in axes.items()}
    if families[1:] and "q_len" in named:
        families = [name for name in families if name.endswith("decode") == (str(named["q_len"]) == "1")] or families
    is_latent = bool({"latent_dim", "rope_dim"} & set(named))
    families = [name for name in families if name.startswith("mla") == is_latent] or families
    if families[1:]:
        raise UsageError(f'"{operation}" can be {" or ".join(families)}. Name one, or give q_len.')
    if not families:
        hint = suggestion(operation.lower(), list(ESTIMATED), "") if operation.lower() not in MEANINGS else ""
        raise UsageError(f'"{operation}" is not estimated. These are: {", ".join(ESTIMATED)}. {hint}'.strip())
    return families[0], meaning.axes


_TABLE_NAMES = {
    "context_attention": "attention_prefill",
    "generation_attention": "attention_decode",
    "context_mla": "mla_prefill",
    "generation_mla": "mla_decode",
}


def _value(name: str, value: Any) -> Any:
    text = str(value).strip().lower().removesuffix(".0" if name in SIZE_AXES else "")
    if name == "window" and text in ("none", "0"):
        return None
    if name not in SIZE_AXES and not text.isdecimal():
        return {"true": True, "false": False}.get(text, text)
    if not (text.isascii() and text.isdecimal() and len(text) < 20 and 0 < int(text) < LARGEST_SIZE):
        raise UsageError(f'{name} takes one whole number from 1 to 2^40, and not "{value}".')
    return int(text)


def read_shapes(
    table: str | os.PathLike[str] | bytes, defaults: Mapping[str, str | None], notices: list[str]
) -> list[Shape | str]:
    """A shape for each row, or why it is none. `defaults` stand in for the empty cells of FILTERS and `operation`."""
    path = "The frame" if isinstance(table, bytes) else table
    with io.BytesIO(table) if isinstance(table, bytes) else Path(table).expanduser().open("rb") as file:
        body = file.read(limits.SHAPES_BYTES + 1)
    axes = sorted(SIZE_AXES | OPTIONS)
    required = [name for name in ("operation", "gpu", "dtype") if not defaults.get(name)]
    with naming(path):
        if len(body) > limits.SHAPES_BYTES:
            raise BadInputError(f"it is larger than the limit of {limits.in_mib(limits.SHAPES_BYTES)}. Split it.")
        check_extent(decode(body))
        sheet = read_sheet(body, required, [name for name in ("operation", *FILTERS, *axes) if name not in required])
        check_lengths(sheet.rows.values())
        if not sheet.rows:
            raise BadInputError("it has no shape under its header.")
    if ignored := [name for name in sheet.header if name and name not in ("operation", *FILTERS, *axes)]:
        notices.append(f"These columns are no axes, and were ignored: {', '.join(ignored)}.")
    shapes: list[Shape | str] = []
    for line, written in sheet.rows.items():
        cells = {name: unicodedata.normalize("NFKC", cell) for name, cell in written.items()}
        try:
            if line in sheet.problems:
                raise UsageError(f"{sheet.problems[line].capitalize()}.")
            operation, gpu, dtype, library, version = (cells.get(n) or defaults.get(n) for n in ("operation", *FILTERS))
            typed, _ = typed_values(f"{name}={_size(cell)}" for name, cell in cells.items() if cell and name in axes)
            shapes.append(shape_of(operation or "", typed, gpu, dtype, library, version))
        except UsageError as error:
            shapes.append(f"Line {line}: {error}")
    return shapes


def _size(cell: str) -> str:
    """Sizes are whole, so 4,096 and 4.096 both group thousands, and 4096,00 has decimals."""
    if grouped := GROUPED.fullmatch(cell):
        return re.sub(r"\D", "", grouped[1])
    return cell
