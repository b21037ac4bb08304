"""What landed code is written in. Each raw code file is analysed once, and the answer cached."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from warehouse import disk
from warehouse.database import literal, parquet_paths
from warehouse.raw.loads import Load
from warehouse.transform.models import SQL, read_model
from warehouse.transform.recipe import fingerprint
from warehouse.transform.session import Workshop

MODEL = SQL / "code" / "techniques.sql"


def analyse_code(workshop: Workshop, loads: Mapping[str, Sequence[Load]]) -> list[Path]:
    """One cached table for each code file in raw."""
    model = read_model(MODEL)
    targets = {
        workshop.home.cache / "code" / f"{fingerprint(model.sql, load.files[name])}.duckdb": (load, name)
        for source_loads in loads.values()
        for load in source_loads
        for name in load.code_files
    }
    for target in workshop.progress.track("Analysing code", [path for path in targets if not path.exists()]):
        load, name = targets[target]
        draft = workshop.home.scratch / target.name
        with workshop.step("code/techniques"), workshop.connect() as connection:
            connection.execute(
                f"""
                set disable_parquet_prefetching = true;
                attach {literal(draft)} as analysis;
                create view raw_code as from read_parquet({parquet_paths([load.verified(name)])});
                create table analysis.techniques as {model.sql};
                detach analysis
                """
            )
        disk.publish(draft, target)
    return list(targets)
