"""What landed code is written in. Each raw code file is analysed once, and the answer cached."""

from pathlib import Path

from warehouse.database import attach, parquet_paths
from warehouse.raw.loads import Load
from warehouse.transform.models import SQL, read_model
from warehouse.transform.recipe import code_recipe, fingerprint
from warehouse.transform.session import Workshop

MODEL = SQL / "code" / "techniques.sql"


def analysis_key(load: Load, name: str) -> str:
    return fingerprint(code_recipe(), load.files[name])


def analysed(workshop: Workshop, load: Load, name: str) -> Path:
    """A database with the table `techniques`, for one code file of the load."""
    key = analysis_key(load, name)
    if cached := workshop.cache.find("code", key):
        return cached
    draft = workshop.draft(key)
    with workshop.step("code/techniques"), workshop.connect() as connection:
        attach(connection, draft, "analysis")
        connection.execute(
            f"""
            set disable_parquet_prefetching = true;
            create view raw_code as from read_parquet({parquet_paths([load.verified(name)])});
            create table analysis.techniques as {read_model(MODEL).sql};
            detach analysis
            """
        )
    return workshop.cache.keep("code", key, draft)
