"""KernelBench: PyTorch's own times for its problems, which generated kernels are scored against."""

import json
from collections.abc import Iterator, Mapping

from warehouse.errors import BadInputError, naming
from warehouse.ingest.fetch.github import GITHUB
from warehouse.ingest.fetch.http import Document
from warehouse.ingest.readers.text import Record, json_values
from warehouse.sources.checkout import Repositories, land_from_git
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms

BASELINES = r"baseline_time_torch[^/]*\.json"
REPOSITORIES = Repositories(
    branches=[("ScalingIntelligence/KernelBench", "main")], path=rf"(results/timing/[^/]+/{BASELINES})", moved=BASELINES
)


def problems(kind: str, body: bytes) -> Iterator[Record]:
    """A file maps each level to its problems, and each problem to its times or to null."""
    try:
        (whole,) = json_values(kind, body)
        levels = {level: dict(named.items()) for level, named in json.loads(whole[1]).items()}
    except (ValueError, TypeError, AttributeError):
        raise BadInputError("it is not one JSON object of levels and their problems.") from None
    for level, named in levels.items():
        for name, times in named.items():
            yield Record(f"{level}/{name}", json.dumps({"level": level, "problem": name, "times": times}))


def fetch(job: Fetch) -> None:
    def land(name: str, document: Document) -> None:
        with naming(name):
            places = [place for place, *_ in problems("baselines", document.body)]
        job.landing.add_documents(name, "baselines", [document], places)

    land_from_git(job, REPOSITORIES, land)


def sample() -> Mapping[str, bytes]:
    files = {}
    for ending, ms in {"": 2.5, "_compile_inductor_default": 1.75}.items():
        times = {"mean": ms, "std": 0.02, "min": ms - 0.05, "max": ms + 0.1, "num_trials": 100}
        level = {"1_Made_up_problem.py": times | {"hardware": "NVIDIA H100 80GB HBM3"}}
        files[f"results/timing/made_up_host/baseline_time_torch{ending}.json"] = json.dumps({"level1": level}).encode()
    return files


SOURCE = Source(
    name="kernelbench",
    address=GITHUB,
    cron="50 5 * * *",
    terms=Terms(
        title="KernelBench baselines",
        url="https://github.com/ScalingIntelligence/KernelBench",
        licence="MIT",
        licence_url="https://opensource.org/license/mit",
        attribution="KernelBench, Copyright 2023 Anne Ouyang, Simon Guo, Azalia Mirhoseini",
        rights="May be redistributed with the copyright notice and the licence.",
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    split=problems,
)
