"""The whole pipeline on each source's built-in sample, with no network."""

import shutil
from collections.abc import Iterator

from warehouse import pipeline
from warehouse.core import disk
from warehouse.core.progress import SILENT, Progress
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.ingest.raw.loads import landed_sources
from warehouse.journal import Outcome
from warehouse.sources import SOURCES
from warehouse.sources.samples import served_sample
from warehouse.sources.source import Source
from warehouse.workloads.sample import sample_files

BOARD = "matmul_v2"
QUERY = (
    "select division, set_at, author, readable_ns(latency_ns) as time, kind from records "
    f"where board = '{BOARD}' order by all"
)
EXAMPLE_MODEL = """\
-- The fastest library for each shape of GEMM. Any such file in this folder becomes a table at the next build.
-- library: The one with the least time.
select gpu, dtype, m, n, k, arg_min(library, (latency_ns, library)) as library, min(latency_ns) as latency_ns
from gemm_timings
where is_latest and project is null
group by all
"""


def run_demo(home: Home, progress: Progress = SILENT) -> Iterator[Outcome]:
    """Fill `home` with the sample, yielding each step's outcome. A home with real data is refused."""
    _refuse_real_data(home)
    with home.writing(progress.note):
        _refuse_real_data(home)  # Again, in case another process landed some while this one waited.
        home.demo_marker.write_text("This folder holds the made-up sample of `kwh demo`. It is safe to delete.\n")
        for folder in (home.raw, home.path / "sample"):
            shutil.rmtree(folder, ignore_errors=True)
        if not (example := home.models / "fastest_gemms.sql").exists():
            disk.replace_text(example, EXAMPLE_MODEL)
        for name, text in sample_files().items():
            disk.replace_text(home.path / name, text)
        for warning in SOURCES.broken.values():
            progress.note(warning)
        for source in SOURCES.values():
            yield _land_sample(home, source)
    yield pipeline.build(home, accept_loss=True, progress=progress)


def _refuse_real_data(home: Home) -> None:
    is_in_use = landed_sources(home) or any(
        path.exists() for path in (home.database, *(home.path / name for name in ("datapackage.json", *sample_files())))
    )
    is_occupied = any((home.path / name).exists() and any((home.path / name).iterdir()) for name in ("raw", "sample"))
    if (is_in_use or is_occupied) and not home.demo_marker.exists():
        raise WarehouseError(f"{home.path} holds real data, so the demo will not write there. Give it another --home.")


def _land_sample(home: Home, source: Source) -> Outcome:
    address, http = served_sample(source, home.path / "sample" / source.name)
    return pipeline.land(home, source, address, http, with_code=True)
