"""What landed code is written in. Each raw code file is analysed once, and the answer cached."""

from pathlib import Path

from warehouse.build.fingerprints import analysis_fingerprint, fingerprint
from warehouse.build.models import read_model, sql_path
from warehouse.build.session import BuildContext
from warehouse.core.database import attach, parquet_paths
from warehouse.ingest.raw.loads import Load

MODEL = sql_path("code", "techniques.sql")


def analysis_key(load: Load, name: str) -> str:
    return fingerprint(analysis_fingerprint(), load.files[name])


def analysed(context: BuildContext, load: Load, name: str) -> Path:
    """A database with the table `techniques`, for one code file of the load."""
    key = analysis_key(load, name)
    if cached := context.cache.find("code", key):
        return cached
    draft = context.draft(key)
    with context.step("code/techniques"), context.connect() as connection:
        attach(connection, draft, "analysis")
        connection.execute(
            f"""
            set disable_parquet_prefetching = true;
            create view raw_code as from read_parquet({parquet_paths([load.verified(name)])});
            create table analysis.techniques as {read_model(MODEL).sql};
            reset disable_parquet_prefetching
            """
        )
    return context.cache.keep("code", key, draft)
