"""Printing estimates."""

from collections.abc import Iterable, Sequence

from warehouse.cli.output import print_columns, print_wrapped
from warehouse.cli.render_find import readable_axes
from warehouse.core.database import Row
from warehouse.core.units import readable_ns
from warehouse.timings.estimates.rows import HARNESSES_DIFFER, verdicts

SHOWN_POINTS = 4


def print_estimate(found: Sequence[Row], *, with_points: bool = True) -> None:
    """Of one shape."""
    first, gpus = found[0], {row["gpu"] for row in found}
    print_wrapped(" · ".join(["Estimate", first["family"], _asked(first), *[first["gpu"]] * (len(gpus) == 1)]))
    timed = [row for row in found if row["latency_ns"]]
    print_columns(
        ["time", "90% range", "basis", "by", "dtype", "GPU"],
        [[readable_ns(r["latency_ns"]), readable_range(r), r["basis"], maker(r), _dtype(r), r["gpu"] * (len(gpus) > 1)]
         for r in timed],
    )  # fmt: skip
    for sentence in verdicts(found):
        print_wrapped(sentence)
    _print_grouped(found, (row["reason"] and f"No estimate. {row['reason']}" for row in found))
    _print_grouped(timed, (row["assumed"] and f"Assumed {_assumed(row)}." for row in timed))
    _print_grouped(timed, (row["caveat"] for row in timed))
    if with_points and (unmeasured := [row for row in timed if row["basis"] != "measured"]):
        print("\nThe measured shapes that weigh most")
        for row in unmeasured:
            points = [
                f"{readable_axes({n: v for n, v in point['axes'].items() if row['axes'].get(n) != v})}: "
                + readable_ns(point["latency_ns"])
                for point in row["rests_on"][:SHOWN_POINTS]
            ]
            print_wrapped(f"  {maker(row)}: {'; '.join(points)}")


def print_estimates(found: Sequence[Row]) -> None:
    """Of a file's shapes."""
    print_columns(
        ["row", "operation", "shape", "GPU", "dtype", "by", "time", "90% range", "basis"],
        [
            [str(r["row"]), r["family"], _asked(r), r["gpu"], r["dtype"], maker(r),
             readable_ns(r["latency_ns"]), readable_range(r), r["basis"] or r["reason"]]
            for r in found
        ],
    )  # fmt: skip
    timed = [row for row in found if row["latency_ns"]]
    for family in dict.fromkeys(row["family"] for row in timed):
        if names := dict.fromkeys(name for row in timed if row["family"] == family for name in row["assumed"]):
            print_wrapped(f"{family}: assumed the usual {', '.join(names)}. --format json has each row's.")
    for caveat in dict.fromkeys(f"{maker(row)}, {row['dtype']}: {row['caveat']}" for row in timed if row["caveat"]):
        print_wrapped(caveat)


def print_against(found: Sequence[Row]) -> None:
    """A user's times, each beside the best library's."""
    has_several = len({row.get("implementation") for row in found}) > 1
    print_columns(
        ["operation", "kernel", "shape", "yours", "best", "90% range", "by", "basis", "times the best", "verdict"],
        [
            [r.get("operation"), r["implementation"] if has_several else "", readable_axes(r.get("axes", {})),
             readable_ns(r["latency_ns"]), readable_ns(r["best_ns"]), readable_range(r), maker(r), r["basis"],
             r["times_best"] and f"{r['times_best']:.2f}×", r["verdict"] or r["reason"]]
            for r in found
        ],
    )  # fmt: skip
    outcomes = [row["verdict"] for row in found]
    if found[1:]:
        counts = (outcomes.count(verdict) for verdict in ("wins", "loses", "ties"))
        print("Yours wins on {}, loses on {} and is inside the library's range on {}.".format(*counts))
    if "impossible" in outcomes:
        print_wrapped("An impossible time beats the GPU's peak, so its GPU, sizes or unit are probably wrong.")
    for caveat in dict.fromkeys(f"{maker(row)}: {row['caveat']}" for row in found if row["caveat"]):
        print_wrapped(caveat)
    print_wrapped(HARNESSES_DIFFER)


def readable_range(row: Row) -> str:
    is_range = row["low_ns"] and row["basis"] != "measured"
    return f"{readable_ns(row['low_ns'])} to {readable_ns(row['high_ns'])}" if is_range else ""


def maker(row: Row) -> str:
    return " ".join(filter(None, [row["library"], (row["version"] or "").partition("+")[0]]))


def _asked(row: Row) -> str:
    return readable_axes({name: value for name, value in (row["axes"] or {}).items() if name not in row["assumed"]})


def _dtype(row: Row) -> str:
    is_mixed = row["input_dtype"] and row["input_dtype"][:3] != row["dtype"][:3]
    return f"{row['input_dtype']}/{row['dtype']}" if is_mixed else str(row["dtype"])


def _assumed(row: Row) -> str:
    return readable_axes({name: "none" if value is None else value for name, value in row["assumed"].items()})


def _print_grouped(found: Sequence[Row], notes: Iterable[str | None]) -> None:
    """Each note once, with the libraries that it is about unless that is all of them."""
    about: dict[str, list[str]] = {}
    for row, note in zip(found, notes, strict=True):
        if note:
            about.setdefault(note, []).append(row["library"])
    for note, names in about.items():
        is_general = len(names) == len(found) or not all(names)
        print_wrapped(note if is_general else f"{', '.join(dict.fromkeys(names))}: {note}")
