"""A team's GEMM sweeps, kept as CSV or Parquet files in one folder."""

from pathlib import Path

from warehouse.plugin import Source, Table, Terms

TABLES = {"sweep": Table({"library": str, "gpu": str, "dtype": str, "m": int, "n": int, "k": int, "tflops": float})}

SAMPLE = b"""library,gpu,dtype,m,n,k,tflops
made-up-slow,NVIDIA B200,bfloat16,4096,4096,4096,687
made-up-fast,NVIDIA B200,bfloat16,4096,4096,4096,1374
"""

SOURCE = Source(
    name="gemm_sweep",
    address="/srv/gemm-sweeps",
    cron="0 5 * * *",
    terms=Terms(
        title="GEMM sweeps",
        url="https://example.com/gemm-sweeps",
        licence="CC0-1.0",
        licence_url="https://creativecommons.org/publicdomain/zero/1.0/",
        attribution="The example plug-in",
        rights="No conditions.",
        is_redistributable=True,
    ),
    fetch=lambda job: job.land_tables(TABLES),
    sample=lambda: {"sweep.csv": SAMPLE},
    tables=TABLES,
    sql=Path(__file__).parent / "sql",
)
