"""What is known about this result?"""

import json
from datetime import UTC, datetime

from warehouse.api.answer import Answer, Place, opened
from warehouse.contests.code import code_of
from warehouse.contests.lookup import dimensions, look_up, meanings
from warehouse.contests.show import describe, manifests_of
from warehouse.core.database import Row
from warehouse.core.wording import listed
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.projects.notes import notes_on
from warehouse.timings.show import timing


def show(id: str, *, home: Place = None) -> Answer[Row]:
    """Everything about one result: how it was timed, its rank, doubts about it, and where it came from.

    id is a timing_key or a run_key from another answer, or a submission such as kernelbot:3700.
    """
    with opened(home) as connection:
        if found := timing(connection, id):
            rows, names = [found], [id]
        else:
            names, today = meanings(connection, id), datetime.now(UTC).date()
            rows = [row for name in names for row in describe(connection, look_up(connection, name), today)]
        rows = [row | {"notes": notes} for row, notes in zip(rows, notes_on(connection, rows), strict=True)]
    several = [f"Several sources have a submission of that number: {listed(names)}."] if names[1:] else []
    return Answer(dict, rows, opening=several)


def manifests(id: str, *, home: Place = None) -> Answer[Row]:
    """Every manifest behind a result, once, as the canonical text that hashes to its digest."""
    with opened(home) as connection:
        if found := timing(connection, id):
            texts = {digest: row["manifest"] for digest, row in dimensions(connection, [found]).items()}
        else:
            texts = manifests_of(connection, look_up(connection, id))
    rows = [{"kind": json.loads(text)["kind"], "digest": digest, "manifest": text} for digest, text in texts.items()]
    return Answer(dict, rows)


def code(id: str, raw: Home, *, home: Place = None) -> Answer[Row]:
    """Each file of a result's code, which only raw has."""
    with opened(home) as connection:
        if found := timing(connection, id):
            raise WarehouseError(
                f"A timing has no code. Its kernel is {found['implementation']} of {found['library']}."
            )
        files = code_of(connection, raw, look_up(connection, id))
    return Answer(dict, [{"file_name": name, "code": text} for name, text in files.items()])
