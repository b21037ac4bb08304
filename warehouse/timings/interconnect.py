"""Is this interconnect healthy? A log of nccl-tests, size by size against the tables for its GPU and group."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

from warehouse.core.limits import MIB
from warehouse.core.wording import readable_maker
from warehouse.errors import UsageError, WarehouseError
from warehouse.sources.local.case import Case
from warehouse.timings.against_libraries import AgainstLibrary, Timed, against_libraries, timed_case
from warehouse.timings.estimates.estimator import Estimator
from warehouse.timings.estimates.shapes import Shape

TABLES = (("nccl", "fp16"), (None, "fp32"))
"""The same tool's, or else any in fp32, as XLA's is, which calls the same library. The bytes are the same."""
LARGE_BYTES = 32 * MIB
"""From here the links decide the time, and no longer the host or the library's version."""
HEALTHY_SHARE = 0.85
MEMORY_SIZE = re.compile(r"[ -]\d+ ?GB\b")


def against_interconnect(estimator: Estimator, cases: Sequence[Case], gpu: str | None) -> list[AgainstLibrary]:
    if hosts := max(int(case.axes.get("nodes", 0)) for case in cases):
        raise WarehouseError(
            f"It ran on {hosts} hosts, and the tables are of one node, whose links are far faster. Run the test on one "
            "host to compare it, or track this log with `kwh add`."
        )
    if not (name := gpu or cases[0].gpu):
        raise UsageError("The log does not name its GPU. Give it, as in --gpu mi355x.")
    # A GPU's links are the same whatever its memory.
    name = name if estimator.gpus_named(name) else MEMORY_SIZE.sub("", name.removesuffix(" VF"))
    tried = []
    for library, dtype in TABLES:
        timings = [_in_library(timed_case(_plain(case), None, name, dtype), library) for case in cases]
        tried.append(against_libraries(estimator, timings))
        if any(row["best_ns"] for row in tried[-1]):
            return tried[-1]
    raise WarehouseError(f"No table has this collective on {cases[0].axes['gpus']} of {name}. {tried[0][0]['reason']}")


def notes_on_interconnect(found: Sequence[AgainstLibrary]) -> Iterator[str]:
    for (kind, gpus), rows in groupby(found, lambda row: (row["axes"]["kind"], row["axes"]["gpus"])):
        own = list(rows)
        large = [row for row in own if row["times_best"] and row["axes"]["bytes"] >= LARGE_BYTES]
        if failed := sum(row["latency_ns"] is None for row in own):
            yield f"The {kind} on {gpus} GPUs is NOT healthy: it gave wrong values at {failed} of its sizes."
        elif large:
            share, first = 1 / median(row["times_best"] or 1 for row in large), large[0]
            state, maker = (
                "healthy" if share >= HEALTHY_SHARE else "SLOW",
                readable_maker(first["library"], first["version"]),
            )
            yield (
                f"The {kind} on {gpus} GPUs is {state}: from {LARGE_BYTES // MIB} MiB up it has {share:.0%} of the "
                f"bandwidth of {maker} on {first['gpu']}."
            )
        else:
            yield f"No large {kind} could be compared, so the links are not judged. Run it with `-e 1G`."
    yield "Small sizes depend on the host and on the library's version, and tell little of the links."


def _plain(case: Case) -> Case:
    return replace(case, axes={name: size for name, size in case.axes.items() if name != "redop"})


def _in_library(timed: Timed, library: str | None) -> Timed:
    return timed._replace(shape=replace(timed.shape, library=library)) if isinstance(timed.shape, Shape) else timed
