"""What is there to ask about?"""

from typing import get_args

from warehouse.api.answer import Answer, Place, opened
from warehouse.errors import UsageError
from warehouse.timings.inventory import Entry, Inventory, Kind
from warehouse.timings.unloaded import how_to_load


def inventory(
    kind: Kind | None = None, *, gpu: str | None = None, operation: str | None = None, home: Place = None
) -> Answer[Entry]:
    """The names that the other questions take, as `kwh list` gives them. Without a kind, the names of every kind.

    operations has each axis's least and greatest measured size. tables are the warehouse's own or, if gpu or operation
    narrows them, the upstreams' files.
    """
    if kind and kind not in get_args(Kind):
        raise UsageError(f'The kinds are {", ".join(get_args(Kind))}, and not "{kind}".')
    with opened(home) as connection:
        known, unloaded = Inventory(connection, gpu, operation), how_to_load(connection, gpu, only_if_left_out=True)
        rows = known.of_kind(kind) if kind else known.overview()
    notes = [unloaded] if unloaded else []
    if any(row.get("axes") for row in rows):
        notes.append("Not every shape between the least and the greatest sizes was measured.")
    return Answer(Entry, rows, notes if rows else [f"There are no {kind} here.", *notes])
