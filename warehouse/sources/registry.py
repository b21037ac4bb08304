"""Every source that is installed: the built-in ones, and the plug-ins that other packages register."""

import re
from collections import UserDict
from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points

from warehouse import journal
from warehouse.core.settings import Settings, SourceSettings, is_cron, read_settings
from warehouse.errors import UsageError, first_line
from warehouse.home import Home
from warehouse.ingest.raw.loads import landed_sources
from warehouse.sources.source import OWN, Source

BUILT_IN = (
    "sol",
    "kernelbot",
    "gpumode",
    "flashinfer",
    "liger",
    "mlperf",
    "kernelindex",
    "aiconfigurator",
    "aiter",
    "cudnn",
    "kernelbench",
    "xla",
    "inferencex",
    OWN,
)
"""Each is a module here with a `SOURCE`, and a folder in sql/staging."""
ENTRY_POINTS = "kwh.sources"


class Registry(UserDict[str, Source]):
    """Filled on first use, since a plug-in imports this package while it is itself being imported."""

    def __init__(self) -> None:
        self._broken: dict[str, str] = {}
        self.installed_files: dict[str, str] = {}
        """For each plug-in, its installer's list of its files with their checksums."""

    @cached_property
    def data(self) -> dict[str, Source]:  # type: ignore[override]
        sources = {name: import_module(f"warehouse.sources.{name}").SOURCE for name in BUILT_IN}
        for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: (entry.name, entry.value)):
            try:
                sources[entry.name] = _load(entry, taken=[*sources, journal.BUILD, journal.SNAPSHOT])
                self.installed_files[entry.name] = str(entry.dist.read_text("RECORD")) if entry.dist else ""
            except (Exception, SystemExit) as error:
                cause = f"{type(error).__name__}: {first_line(error)}".rstrip(".")
                self._broken[entry.name] = f"The plug-in {entry.name} ({entry.value}) cannot be loaded: {cause}."
        return sources

    @property
    def broken(self) -> dict[str, str]:
        """Why each plug-in that cannot be loaded cannot."""
        return self._broken if self.data else {}


SOURCES = Registry()


def _load(entry: EntryPoint, taken: list[str]) -> Source:
    if entry.name in taken or not re.fullmatch(r"[a-z][a-z0-9_]*", entry.name):
        raise ValueError("its name must be a new one, of lower-case letters, digits and underscores")
    source = entry.load()
    if not isinstance(source, Source) or source.name != entry.name:
        raise ValueError(f'its entry point must be a Source with the name "{entry.name}"')
    if source.sql is None or not source.sql.is_dir():
        raise ValueError(f"its `sql` must be the folder of its models, and {source.sql} is not a folder")
    if not is_cron(source.cron):
        raise ValueError(f'its cron "{source.cron}" is not five cron fields')
    return source


def source_names(wanted: Iterable[str] | None) -> list[str]:
    """The named sources, once each, or all that are fetched."""
    names = list(dict.fromkeys(wanted or (name for name, source in SOURCES.items() if source.is_fetched)))
    for name in names:
        if name == OWN:
            raise UsageError(f"{OWN} holds your own results and is never fetched. Use `kwh add`.")
        if name not in SOURCES:
            raise UsageError(
                SOURCES.broken.get(name) or f'"{name}" is not a source. Choose from: {", ".join(SOURCES)}.'
            )
    return names


def sources_to_refresh(home: Home, wanted: Iterable[str] | None) -> list[str]:
    """The named sources, or else those that the home's settings have not turned off."""
    if named := list(wanted or ()):
        return source_names(named)
    settings = load_settings(home).sources
    return [name for name in source_names(None) if settings[name].is_enabled]


def load_settings(home: Home) -> Settings:
    """The home's settings, over each source's own address and cron."""
    defaults = {
        name: SourceSettings(source.address, source.cron, False, gpus=() if source.is_split_by_gpu else None)
        for name, source in SOURCES.items()
    }
    return read_settings(home, defaults, plug_ins=[*SOURCES.broken, *landed_sources(home)])


def plug_in_warnings(home: Home, settings: Settings) -> dict[str, str]:
    """A sentence for each plug-in that cannot be loaded, or that the home uses and that is not installed."""
    landed = [name for name in landed_sources(home) if name not in SOURCES]
    warnings = {
        name: f"No source is called {name}: its plug-in is not installed, or it needs a newer kernel-warehouse."
        for name in [*landed, *settings.unknown_sources]
    } | SOURCES.broken
    kept = " It is not refreshed. Raw keeps its loads, and the warehouse its rows while the cache has them."
    return {name: text + kept if name in landed else text for name, text in sorted(warnings.items())}
