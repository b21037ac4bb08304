"""What landed code is written in. Each of raw's code files is a part, and so is analysed once."""

from warehouse.build.fingerprints import analysis_fingerprint
from warehouse.build.models import read_model
from warehouse.build.schemas import STAGED
from warehouse.build.session import BuildContext
from warehouse.build.state import State
from warehouse.core.database import Connection, parquet_paths
from warehouse.core.sql_files import sql_path
from warehouse.ingest.raw.history import History
from warehouse.ingest.raw.loads import Load

MODEL = sql_path("code", "techniques.sql")
# A text is stored once, so a load that is left out may hold some that the others use.
USED_CODE = f"""
    insert into {STAGED}.code select * exclude (file) from {STAGED}.analysed_code
    where file in (select unnest(?::varchar[])) or code_sha256 in (
        select code_sha256 from {STAGED}.attempts
        union all select unnest(other_files).code_sha256 from {STAGED}.implementations
    )
"""


def analysis_key(load: Load, name: str) -> str:
    return load.files[name]


def analysed(context: BuildContext, connection: Connection, state: State, history: History) -> None:
    """Fills the staging table `code`."""
    used = {load.load_id for load in history.used}
    last = max((number for number, load in enumerate(history.landed) if load.load_id in used), default=-1)
    files = [(analysis_key(load, name), load, name) for load in history.landed[: last + 1] for name in load.code_files]
    changes = state.changes(MODEL.stem, analysis_fingerprint(), {key: key for key, _, _ in files})
    if changes.outdated:
        connection.execute(
            f"delete from {STAGED}.analysed_code where file in (select unnest(?))", [[*changes.outdated]]
        )
    places = {key: (load, name) for key, load, name in files}
    for key in context.progress.track("Analysing code", changes.to_build) if changes.to_build else []:
        load, name = places[key]
        connection.execute(
            "set disable_parquet_prefetching = true;"
            f"create or replace temp view raw_code as from read_parquet({parquet_paths([load.verified(name)])})"
        )
        connection.execute(f"insert into {STAGED}.analysed_code select ?, * from ({read_model(MODEL).sql})", [key])
        connection.execute("reset disable_parquet_prefetching")
    if files:
        connection.execute(USED_CODE, [[key for key, load, _ in files if load.load_id in used]])
