"""All that a source in another package needs. docs/adding-a-source.md is the guide."""

from warehouse.check import Checked, build_source, check_source
from warehouse.errors import BadInputError, ContractError
from warehouse.ingest.fetch.github import GITHUB
from warehouse.ingest.fetch.http import Document
from warehouse.ingest.readers.text import Record, json_values
from warehouse.sources.checkout import Repositories, land_from_git
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms
from warehouse.sources.table import Table

__all__ = [
    "GITHUB",
    "BadInputError",
    "Checked",
    "ContractError",
    "Document",
    "Fetch",
    "Record",
    "Repositories",
    "Source",
    "Table",
    "Terms",
    "build_source",
    "check_source",
    "json_values",
    "land_from_git",
]
