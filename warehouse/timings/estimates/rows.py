"""Estimates as rows, and what is to be said about them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, TypedDict

from warehouse.core.database import Row
from warehouse.core.units import readable_ns
from warehouse.core.wording import joined, listed, readable_axes, readable_maker
from warehouse.kernels.ties import estimates_tie
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.timings.estimates.shapes import Shape
from warehouse.timings.estimates.slices import UNSTATED

EAGER = "It was timed without a CUDA graph, so small shapes include the time to launch."


class EstimateRow(TypedDict):
    row: int
    """The shape's number, from 1."""
    family: str | None
    axes: dict[str, Any] | None
    gpu: str | None
    dtype: str | None
    library: str | None
    version: str | None
    latency_ns: float | None
    low_ns: float | None
    high_ns: float | None
    basis: str | None
    reason: str | None
    """Why there is no time."""
    least_ns: float | None
    input_dtype: str | None
    timer: str | None
    protocol_digest: str | None
    assumed: dict[str, Any] | None
    caveat: str | None
    source: str | None
    is_private: bool | None
    rests_on: list[Row]


def estimate_rows(estimator: Estimator, shapes: Sequence[Shape | str]) -> list[EstimateRow]:
    """A row for each shape, GPU and library. A text in a shape's place is the reason why it is none."""
    answers = iter(estimator.estimate([shape for shape in shapes if isinstance(shape, Shape)]))
    found = []
    for number, shape in enumerate(shapes, 1):
        if isinstance(shape, Shape):
            found += [_row(number, shape, answer) for answer in next(answers)]
        else:
            found.append(_row(number, None, Estimate(None, reason=shape)))
    return found


def _row(number: int, shape: Shape | None, answer: Estimate) -> EstimateRow:
    piece = answer.slice
    options = piece.options if piece else {}
    taken = {name: value for name, value in options.items() if shape and name not in (*UNSTATED, *shape.axes)}
    caveat = joined(EAGER if piece.is_eager else None, piece.caveat) if piece else None
    return EstimateRow(
        row=number,
        family=shape.family if shape else None,
        axes=dict(shape.axes) if shape else None,
        gpu=answer.gpu,
        dtype=piece.dtype_name if piece else shape.dtype if shape else None,
        library=answer.library,
        version=piece.version if piece else None,
        latency_ns=answer.latency_ns,
        low_ns=answer.low_ns,
        high_ns=answer.high_ns,
        basis=answer.basis,
        reason=answer.reason,
        least_ns=answer.least_ns,
        input_dtype=piece.input_dtype if piece else None,
        timer=piece.timer if piece else None,
        protocol_digest=piece.protocol_digest if piece else None,
        assumed={**shape.assumed, **taken} if shape else None,
        caveat=caveat or None,
        source=piece.source if piece else None,
        is_private=piece.is_private if piece else None,
        rests_on=answer.points(),
    )


def estimates_in_words(found: Sequence[EstimateRow]) -> list[str]:
    """For an answer whose rows are measurements. Empty if no library has a time."""
    times = [
        f"Estimate: {readable_maker(row['library'], row['version'])} takes {readable_ns(row['latency_ns'])} in "
        f"{row['dtype']} on {row['gpu']} ({joined(row['basis'], readable_range(row), by=', 90% range ')})."
        for row in found
        if row["latency_ns"]
    ]
    return [*times, *notes_on_one_shape(found)] if times else []


def readable_range(row: Mapping[str, Any]) -> str:
    is_range = row["low_ns"] and row["basis"] != "measured"
    return f"{readable_ns(row['low_ns'])} to {readable_ns(row['high_ns'])}" if is_range else ""


def notes_on_one_shape(found: Sequence[EstimateRow]) -> list[str]:
    timed = [row for row in found if row["latency_ns"]]
    usual = [
        {name: "none" if value is None else value for name, value in (row["assumed"] or {}).items()} for row in timed
    ]
    return [
        *_verdicts(timed),
        *_grouped(found, [row["reason"] and f"No estimate. {row['reason']}" for row in found]),
        *_grouped(timed, [f"Assumed {readable_axes(axes)}." if axes else None for axes in usual]),
        *_grouped(timed, [row["caveat"] for row in timed]),
    ]


def notes_on_many_shapes(found: Sequence[EstimateRow]) -> Iterator[str]:
    timed = [row for row in found if row["latency_ns"]]
    for family in dict.fromkeys(row["family"] for row in timed):
        if names := dict.fromkeys(name for row in timed if row["family"] == family for name in row["assumed"] or ()):
            yield f"{family}: assumed the usual {', '.join(names)}. --format json has each row's."
    yield from dict.fromkeys(
        f"{readable_maker(row['library'], row['version'])}, {row['dtype']}: {row['caveat']}"
        for row in timed
        if row["caveat"]
    )


def _verdicts(timed: Sequence[EstimateRow]) -> Iterator[str]:
    """On each GPU that has several libraries: which is fastest, if that can be said."""
    for gpu, (first, *others) in groupby(timed, lambda row: row["gpu"]):
        if not others:
            continue
        second, place = others[0], f" on {gpu}" if any(row["gpu"] != gpu for row in timed) else ""
        both = f"{first['library']} and {second['library']}"
        if tied := [str(row["library"]) for row in others if _tie(first, row)]:
            names = listed([str(first["library"]), *tied])
            yield f"{names} tie{place}: their ranges or the noise cover the gap, so no winner can be named."
        elif any(second.get(key) != first.get(key) for key in ("timer", "dtype", "input_dtype")):
            yield f"{both} differ in timer or dtype{place}, so neither wins."
        elif second["protocol_digest"] != first["protocol_digest"]:
            yield f"{both} were timed in different ways{place}, so neither wins."
        elif first["latency_ns"] and second["latency_ns"]:
            ahead = 1 - first["latency_ns"] / second["latency_ns"]
            yield f"{first['library']} is fastest{place}, with {ahead:.1%} less time than {second['library']}."


def _tie(faster: EstimateRow, slower: EstimateRow) -> bool:
    assert faster["latency_ns"] and faster["high_ns"] and slower["latency_ns"] and slower["low_ns"]
    return estimates_tie(faster["latency_ns"], faster["high_ns"], slower["latency_ns"], slower["low_ns"])


def _grouped(found: Sequence[EstimateRow], notes: Sequence[str | None]) -> Iterator[str]:
    """Each note once, with the libraries that it is about unless that is all of them."""
    for note in filter(None, dict.fromkeys(notes)):
        names = [row["library"] for row, own in zip(found, notes, strict=True) if own == note]
        is_general = len(names) == len(found) or not all(names)
        yield note if is_general else f"{joined(*dict.fromkeys(names), by=', ')}: {note}"
