"""Estimates as rows, and what is to be said about them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from warehouse.core.database import Row
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.timings.estimates.shapes import Shape

HARNESSES_DIFFER = (
    "The harnesses differ: a library's time is of one kernel, replayed many times, so read a small gap as a tie."
)
EAGER = "It was timed without a CUDA graph, so small shapes include the time to launch."
UNSTATED = ("window", "cached")


def estimate_rows(estimator: Estimator, shapes: Sequence[Shape | str]) -> list[Row]:
    """A row for each shape, GPU and library. A text in a shape's place is the reason why it is none."""
    answers = iter(estimator.estimate([shape for shape in shapes if isinstance(shape, Shape)]))
    found = []
    for number, shape in enumerate(shapes, 1):
        if isinstance(shape, Shape):
            found += [_row(number, shape, answer) for answer in next(answers)]
        else:
            found.append(_row(number, None, Estimate(None, reason=shape)))
    return found


def _row(number: int, shape: Shape | None, answer: Estimate) -> Row:
    piece = answer.slice
    options = piece.options if piece else {}
    taken = {name: value for name, value in options.items() if shape and name not in (*UNSTATED, *shape.axes)}
    return {
        "row": number,
        "family": shape and shape.family,
        "axes": shape and dict(shape.axes),
        "gpu": answer.gpu,
        "dtype": piece.dtype_name if piece else shape and shape.dtype,
        "library": answer.library,
        "version": piece and piece.version,
        "latency_ns": answer.latency_ns,
        "low_ns": answer.low_ns,
        "high_ns": answer.high_ns,
        "basis": answer.basis,
        "reason": answer.reason,
        "least_ns": answer.least_ns,
        "input_dtype": piece and piece.input_dtype,
        "timer": piece and piece.timer,
        "protocol_digest": piece and piece.protocol_digest,
        "assumed": shape and {**shape.assumed, **taken},
        "caveat": piece and (" ".join(filter(None, [EAGER * piece.is_eager, piece.caveat])) or None),
        "source": piece and piece.source,
        "is_private": piece and piece.is_private,
        "rests_on": answer.points(),
    }


def verdicts(found: Sequence[Row]) -> Iterator[str]:
    """For one shape, on each GPU that has several libraries: which is fastest, if that can be said."""
    timed = [row for row in found if row["latency_ns"]]
    for gpu, group in groupby(timed, lambda row: row["gpu"]):
        first, *others = group
        place = f" on {gpu}" * any(row["gpu"] != gpu for row in timed)
        if tied := [row["library"] for row in others if row["low_ns"] <= first["high_ns"]]:
            names = f"{', '.join([first['library'], *tied[:-1]])} and {tied[-1]}"
            yield f"The ranges of {names} overlap{place}, so no winner can be named."
        elif any(row[key] != first[key] for row in others[:1] for key in ("timer", "dtype", "input_dtype")):
            yield f"{first['library']} and {others[0]['library']} differ in timer or dtype{place}, so neither wins."
        elif others and others[0]["protocol_digest"] != first["protocol_digest"]:
            yield f"{first['library']} and {others[0]['library']} were timed in different ways{place}, so neither wins."
        elif others:
            ahead = 1 - first["latency_ns"] / others[0]["latency_ns"]
            yield f"{first['library']} is fastest{place}, with {ahead:.1%} less time than {others[0]['library']}."
