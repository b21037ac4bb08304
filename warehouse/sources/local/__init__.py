"""A user's own results and notes. Nothing is fetched: `kwh add` and `kwh note` land them."""

import random
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from warehouse.ingest.fetch.http import Document
from warehouse.ingest.readers.text import Record
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms

DEMO_PROJECT = "made-up-kernels"


def _split(kind: str, stored: bytes) -> Iterator[Record]:
    from warehouse.sources.local.documents import split

    return split(kind, stored)


def _land_sample(job: Fetch) -> None:
    """For the demo and `kwh check`, which give a folder of files that need no flags."""
    from warehouse.sources.local.case import Options
    from warehouse.sources.local.documents import document, kept_of
    from warehouse.sources.local.files import cases_of

    for name, file in job.changed_files(lambda path: True):
        cases, options = cases_of(name, file.body, Options(DEMO_PROJECT))
        kind, body = kept_of(file.body, cases, options)
        job.landing.add_documents(name, kind, [Document(name, document(body, options))], None, rows=len(cases))


def sample() -> Mapping[str, bytes]:
    """Twenty commits. One makes every size faster, one run is disturbed, and the last slows one size."""
    chance, lines = random.Random(DEMO_PROJECT), ["commit,at,operation,gpu,dtype,m,n,k,value,unit"]
    for number in range(20):
        commit, day = f"{chance.getrandbits(28):07x}", date(2026, 3, 1) + timedelta(days=number)
        for m in (1024, 2048, 4096):
            slowness = (
                (1.2 if number < 8 else 1) * (1.3 if number == 4 else 1) * (1.13 if (number, m) == (19, 2048) else 1)
            )
            value = m * 0.066 * slowness * chance.gauss(1, 0.006)
            lines.append(f"{commit},{day},gemm,NVIDIA H100 80GB HBM3,bf16,{m},4096,4096,{value:.2f},us")
    return {"made_up_history.csv": "\n".join(lines).encode()}


SOURCE = Source(
    name="local",
    address="",
    cron="off",
    terms=Terms(
        title="Your own results",
        url="",
        licence="private",
        licence_url="",
        attribution="Your own results",
        rights="They are yours, and are left out of what is made to be passed on.",
        is_redistributable=False,
    ),
    fetch=_land_sample,
    sample=sample,
    split=_split,
)
