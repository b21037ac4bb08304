"""Trying a load before it lands, so that a wrong file stays out of raw."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from warehouse.build.fallback import raise_unless_from_data
from warehouse.build.raw_tables import open_raw
from warehouse.build.record_changes import INDEX
from warehouse.build.record_index import Indexer
from warehouse.build.schemas import STAGED
from warehouse.build.session import BuildContext
from warehouse.build.staging import unusable_loads
from warehouse.build.staging_models import run_models
from warehouse.core.database import Row, attach, column
from warehouse.errors import BadInputError
from warehouse.ingest.raw.history import History, standing_loads, versions_of
from warehouse.ingest.raw.loads import Load
from warehouse.sources.source import Source

SAMPLE_ROWS = 20
SAMPLE_INPUTS = 3
NEEDS_OTHER_ROWS = {"UNKNOWN_DEFINITION", "MISSING_REFERENCE"}


def refuse_if_unusable(
    context: BuildContext, source: Source, retracted: Collection[str], loads: Sequence[Load]
) -> None:
    """The last load is the new one. A few rows usually show that it has a sound one; only if not are all tried."""
    standing = standing_loads(loads, retracted)
    results = [e for e in standing[-1].inputs if e.rows and e.kind not in source.describing_kinds]
    sample = replace(standing[-1], inputs=results[:SAMPLE_INPUTS], unchanged=[])
    try:
        if results and not _unusable(context, source, History(loads, [sample]), SAMPLE_ROWS):
            return
        # With the earlier loads, since a row may need a definition from one of them.
        unusable = _unusable(context, source, History(loads, standing), None)
    except Exception as error:
        raise_unless_from_data(error)
        return  # The fault may be ours, so raw keeps the load, and the build reports it.
    if unusable:
        raise BadInputError(
            f"none of its {unusable['row_count']:,} rows can be used ({unusable['example']}). Is it the right file?"
        )


def _unusable(context: BuildContext, source: Source, history: History, sample: int | None) -> Row | None:
    versions = versions_of(history.standing)
    with context.connect(source) as connection:
        for name in (INDEX, STAGED):
            if sample:
                connection.execute(f"attach ':memory:' as {name}")
            else:
                attach(connection, context.draft(f"trial-{name}"), name)
        Indexer(connection, source, history.landed, sample).add(versions)
        run_models(context, open_raw(connection, source, history, versions, sample), only_rows=True)
        found = unusable_loads(connection, source)
        reasons = set(column(connection, f"select distinct reason from {STAGED}.rejects"))
    # A scheduled update often brings only rows whose definitions are older, and must not cost the whole history.
    if sample and history.standing[-1].is_configured and len(history.landed) > 1 and reasons & NEEDS_OTHER_ROWS:
        return None
    return next((load for load in found if load["load_id"] == history.standing[-1].load_id), None)
