"""A module for each built-in upstream, what they share, and the registry of all sources."""

from warehouse.sources.registry import SOURCES, source_names

__all__ = ["SOURCES", "source_names"]
