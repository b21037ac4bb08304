"""Every source that is installed."""

from collections.abc import Iterable

from warehouse.errors import UsageError
from warehouse.home import Home
from warehouse.settings import Settings, SourceSettings, read_settings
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


def load_settings(home: Home) -> Settings:
    """The home's settings, over each source's own address and cron."""
    return read_settings(home, {name: SourceSettings(s.address, s.cron, False) for name, s in SOURCES.items()})
