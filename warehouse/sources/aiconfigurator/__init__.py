"""NVIDIA's AIConfigurator and its successor AISimulate: sweeps of TensorRT-LLM, vLLM, SGLang and NCCL."""

from warehouse.ingest.fetch.github import GITHUB
from warehouse.ingest.readers.text import whole_reply
from warehouse.sources.aiconfigurator.sample import sample
from warehouse.sources.aiconfigurator.tables import DEPLOYMENTS, TABLES
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms


def _fetch(job: Fetch) -> None:
    from warehouse.sources.aiconfigurator.fetch import fetch  # Slow to import, and most commands never need it.

    fetch(job, SOURCE.terms.licence)


SOURCE = Source(
    name="aiconfigurator",
    address=GITHUB,
    cron="10 5 * * 0",
    terms=Terms(
        title="NVIDIA AIConfigurator and AISimulate",
        url="https://github.com/ai-dynamo/aisimulate",
        licence="Apache-2.0",
        licence_url="https://www.apache.org/licenses/LICENSE-2.0",
        attribution="AIConfigurator and AISimulate, Copyright NVIDIA Corporation & Affiliates",
        rights="May be redistributed with the copyright notice and the licence. That of the Hub dataset "
        "ai-dynamo/aisim-data is unconfirmed, and assumed to be that of the repositories.",
        is_redistributable=True,
    ),
    fetch=_fetch,
    sample=sample,
    tables=TABLES | DEPLOYMENTS,
    split=whole_reply,
    describing_kinds=("model_config",),
    is_split_by_gpu=True,
)
