"""GPU MODE's KernelBot dataset: Parquet files in two layouts, nearly all of whose bytes are code."""

from warehouse.sources.kernelbot.fetch import fetch
from warehouse.sources.kernelbot.layouts import BOARDS
from warehouse.sources.kernelbot.sample import sample
from warehouse.sources.kernelbot.tables import TABLES
from warehouse.sources.source import Source, Terms

SOURCE = Source(
    name="kernelbot",
    address="hf://datasets/GPUMODE/kernelbot-data",
    cron="20 3 * * *",
    terms=Terms(
        title="GPU MODE KernelBot",
        url="https://huggingface.co/datasets/GPUMODE/kernelbot-data",
        licence="June 9 Researcher Reciprocity License 1.0",
        licence_url="https://huggingface.co/datasets/GPUMODE/kernelbot-data",
        attribution="GPU Mode and the KernelBot dataset",
        rights=(
            "Give the credit with a link, pass the licence on and mark your changes. Training a model on the data "
            "adds duties. The licence of each submission's own code is unknown."
        ),
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    tables=TABLES,
    has_optional_code=True,
    describing_kinds=(BOARDS.name,),
    kernelindex_name="gpumode-kernelbot",
)
