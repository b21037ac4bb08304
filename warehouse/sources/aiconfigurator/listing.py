"""Where NVIDIA's tables are: its old repository, the Hub dataset that followed it, its wheels, or a local copy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.errors import HeldError
from warehouse.ingest.fetch.files import UpstreamFile, local_file
from warehouse.ingest.fetch.http import is_url, redacted
from warehouse.ingest.fetch.listing import HUB_PREFIX
from warehouse.ingest.fetch.wheel import wheel_files
from warehouse.sources.checkout import Repositories, repository_files, wanted_files
from warehouse.sources.job import Fetch

if TYPE_CHECKING:
    from warehouse.ingest.fetch.hub import Dataset

DATASET, DATASET_ROOT = "ai-dynamo/aisim-data", "data/op-latency"
SUFFIX, META = "_perf.parquet", "collection_meta.yaml"
CONFIGS = "model_configs/"
CONFIG_NAME = r"[^/]+_config\.json"
MEASURED = "silicon_sample.csv"
NAMES = rf"(?:\w+{re.escape(SUFFIX)}|{re.escape(META)})"
# Of the old repository, of a checkout of its successor from before the move, and of the wheels.
PACKAGES = r"(?:aic-core/src/aiconfigurator_core|python/[^/]+/src/[^/]+|\w+_core)"
ROOTS = rf"(?:{PACKAGES}/systems/data|{DATASET_ROOT}(?!/catalog/))"
REPOSITORIES = Repositories(
    branches=[("ai-dynamo/aiconfigurator", "main")],
    path=rf"(?:{ROOTS}/(?=.+/{NAMES}$)|{PACKAGES}/(?={CONFIGS}{CONFIG_NAME}$)|{PACKAGES}/systems/(?={MEASURED}$))(.+)",
    moved=f"{NAMES}|{CONFIG_NAME}|{MEASURED}",
    unread={r"\w+_perf\.txt": "it is in the old text format, and only Parquet tables are read. Use a newer checkout."},
)
ONLY_TABLES = replace(REPOSITORIES, path=rf"{ROOTS}/(.+/\w+{re.escape(SUFFIX)})")


class Origin(StrEnum):
    AICONFIGURATOR = "aiconfigurator"
    AISIMULATE = "aisimulate"
    DATASET = "dataset"


def origin_of(file: UpstreamFile) -> Origin:
    if f"/{DATASET_ROOT}/" in file.address:
        return Origin.DATASET
    return Origin.AISIMULATE if re.search(r"/aisim\w*/systems/data/", file.address) else Origin.AICONFIGURATOR


@contextmanager
def listed_files(job: Fetch, licence: str) -> Iterator[dict[str, UpstreamFile]]:
    """By input name, which is the same wherever a table lies. Where both have a file, the dataset's is read."""
    if redacted(job.address).lower().endswith(".whl") and not Path(job.address).is_dir():
        with wheel_files(job.address, re.compile(REPOSITORIES.path).fullmatch) as members:
            yield _with_tables(members, job.address)
    elif job.address.startswith(HUB_PREFIX):
        yield _in_dataset(job, job.address.removeprefix(HUB_PREFIX), licence)
    elif is_url(job.address):
        old = repository_files(job, REPOSITORIES)
        _with_tables(list(old.values()), f"The repository {REPOSITORIES.branches[0][0]}")
        yield old | _in_dataset(job, DATASET, licence)
    else:
        files = repository_files(job, REPOSITORIES)
        _check_local_cards(job, list(files.values()), licence)
        yield files


def _with_tables(listed: list[UpstreamFile], place: str) -> dict[str, UpstreamFile]:
    """Descriptions that were left behind when their tables moved do not count."""
    return wanted_files(listed, ONLY_TABLES, place) | wanted_files(listed, REPOSITORIES, place)


def _in_dataset(job: Fetch, name: str, licence: str) -> dict[str, UpstreamFile]:
    from warehouse.ingest.fetch.hub import hub_dataset  # Slow to import.

    dataset = hub_dataset(job.http, name)
    files = _with_tables(dataset.files, f"The folder {DATASET_ROOT} of the Hub dataset {name}")
    _hold_if_relicensed(job, dataset, f"{HUB_PREFIX}{name}", licence)
    return files


def _check_local_cards(job: Fetch, files: list[UpstreamFile], licence: str) -> None:
    clones = {file.address.rpartition(f"/{DATASET_ROOT}/")[0] for file in files if origin_of(file) == Origin.DATASET}
    for clone in sorted(clones):
        from warehouse.ingest.fetch.hub import CARD, Dataset

        if (card := Path(clone) / CARD).is_file():
            _hold_if_relicensed(job, Dataset([local_file(card)], None), clone, licence)


def _hold_if_relicensed(job: Fetch, dataset: "Dataset", address: str, licence: str) -> None:
    """Private rows carry no licence, so they cannot be given a wrong one."""
    declared = dataset.licences(job.http) if job.landing.is_public else []
    if any(name.strip().lower() != licence.lower() for name in declared):
        raise HeldError(
            f"the card of {address} declares the licence {' and '.join(declared)}, and its rows would be published "
            f"as {licence}. Read its terms. NVIDIA's wheels remain an address, and "
            f"`kwh ingest {job.landing.source} --from {address}` lands the rows as private unless that is the address "
            "in your settings."
        )
