"""Writing `timings` as a file for each source and family, so that one can be taken alone and few ever change."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from warehouse.build.marts import MADE_BY
from warehouse.build.models import Model
from warehouse.core.database import Connection, column, literal, rows
from warehouse.core.progress import Progress
from warehouse.kernels.families import FAMILIES
from warehouse.snapshots.previous import Previous
from warehouse.snapshots.tables import Table, columns_of, in_key_order, write_rows

OTHER = "other"
"""The file for the families that are not the vocabulary's."""
PARTS = """
    select source, family, version, operations from build.timing_file_versions
    union all
    select distinct source, cases.family, null, null
    from dim_cohorts join build.single_cases as cases using (workload_digest)
    order by all
"""


def write_by_family(
    connection: Connection,
    model: Model,
    sources: Sequence[str] | None,
    folder: Path,
    previous: Previous,
    progress: Progress,
) -> list[Table]:
    columns, code, tables = columns_of(connection, model), column(connection, f"from {MADE_BY}"), []
    files = defaultdict(list)
    for part in rows(connection, PARTS):
        if sources is None or part["source"] in sources:
            files[part["source"], part["family"] if part["family"] in FAMILIES else OTHER].append(part)
    for (source, family), parts in progress.track("Writing timings", list(files.items())):
        path = folder / f"{model.name}.{source}.{family}.parquet"
        is_versioned = all(part["version"] for part in parts)
        version = hashlib.sha256(str([code, parts]).encode()).hexdigest()[:32] if is_versioned else None
        if same := version and previous.with_version(path.name, version):
            count, sha256 = same["rows"], same["hash"].removeprefix("sha256:")
        else:
            families = ", ".join(literal(part["family"]) for part in parts)
            selected = f"from {model.name} where source = {literal(source)} and family in ({families})"
            if is_versioned:
                # This says nothing new, but lets the scan skip the other operations' rows.
                selected += f" and operation in ({', '.join(literal(name) for p in parts for name in p['operations'])})"
            else:
                # The condition spares a join of all timings.
                selected = in_key_order(model, f"{selected} and run_key is not null")
            with _streaming(connection) if is_versioned else nullcontext():
                count, sha256 = write_rows(connection, columns, selected, path), None
        tables.append(
            Table(path.stem, model.description, model.grain, columns, count, path, model.name, version, sha256)
        )
    if not tables:
        write_rows(connection, columns, f"from {model.name} limit 0", path := folder / f"{model.name}.parquet")
        tables.append(Table(model.name, model.description, model.grain, columns, 0, path))
    return tables


@contextmanager
def _streaming(connection: Connection) -> Iterator[None]:
    """The timings pass by the small tables in any order. DuckDB may otherwise hold them all in a hash table."""
    connection.execute(
        "set preserve_insertion_order = false; set disabled_optimizers = 'join_order, build_side_probe_side'"
    )
    yield
    connection.execute("reset preserve_insertion_order; reset disabled_optimizers")
