"""The registry. A source is one module here, one folder in sql/staging and one line below."""

from collections.abc import Iterable

from warehouse.errors import UsageError
from warehouse.sources import flashinfer, gpumode, kernelbot, kernelindex, liger, mlperf, sol
from warehouse.sources.source import Source

SOURCES: dict[str, Source] = {
    module.SOURCE.name: module.SOURCE
    for module in (
        sol,
        kernelbot,
        gpumode,
        flashinfer,
        liger,
        mlperf,
        kernelindex,
    )
}


def source_names(wanted: Iterable[str] | None) -> list[str]:
    """The named sources, once each, or all of them."""
    names = list(dict.fromkeys(wanted or SOURCES))
    for name in names:
        if name not in SOURCES:
            raise UsageError(f'"{name}" is not a source. Choose from: {", ".join(SOURCES)}.')
    return names
