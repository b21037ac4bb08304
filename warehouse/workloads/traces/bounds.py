"""The least time that a GPU's peaks allow each operation of a trace."""

from collections.abc import Sequence
from functools import cache, partial

from warehouse.core.database import Connection, Row
from warehouse.kernels.gpus import known_gpu
from warehouse.kernels.roofline import Roofline, Work, rooflines
from warehouse.workloads.kernels import ACTIVATIONS
from warehouse.workloads.traces.operations import Traced

LARGEST_SIZE = 2**62


def bounds_of(connection: Connection, traced: Sequence[Traced]) -> list[Roofline | None]:
    figures, found = cache(partial(known_gpu, connection)), list[Roofline | None]([None] * len(traced))
    works = {}
    for at, each in enumerate(traced):
        if each.expected or not (gpu := figures(each.gpu)):
            continue
        if each.kernel.family == "collective":
            found[at] = _over_links(each, gpu)
        elif work := _work(each, gpu):
            works[at] = work
    for at, roofline in zip(works, rooflines(connection, list(works.values())), strict=True):
        found[at] = roofline
    return found


def _work(traced: Traced, gpu: Row) -> Work | None:
    kernel = traced.kernel
    if traced.effort:
        dtype = kernel.dtype if kernel.dtype in ("fp16", "fp32") else ACTIVATIONS
        return Work("layer", {}, dtype, dtype, gpu, *traced.effort) if max(traced.effort) < LARGEST_SIZE else None
    sizes = [size for size in kernel.axes.values() if isinstance(size, int)]
    if not (kernel.family and kernel.dtype and 0 < min(sizes) <= max(sizes) < LARGEST_SIZE):
        return None
    return Work(kernel.family, kernel.axes, kernel.dtype, kernel.dtype, gpu)


def _over_links(traced: Traced, gpu: Row) -> Roofline | None:
    """Each GPU must receive the others' parts, even where a switch does the reducing."""
    axes, gb_per_s = traced.kernel.axes, gpu["link_gb_per_s"] or gpu["memory_gb_per_s"]
    gpus = axes.get("gpus", 2)
    if not (gb_per_s and gpus > 1 and 0 < axes["bytes"] < LARGEST_SIZE):
        return None
    ns = axes["bytes"] * (1 - 1 / gpus) / gb_per_s
    return Roofline(ns, ns, ns, None)
