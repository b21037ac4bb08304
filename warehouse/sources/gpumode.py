"""The live boards of gpumode.com, which run ahead of the KernelBot dataset."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from warehouse.errors import BadInputError, WarehouseError
from warehouse.ingest.fetch.http import RefusedError, TransientError, redacted
from warehouse.ingest.readers.boards import without_standing
from warehouse.ingest.readers.text import Record, as_text, elements, members, parse_json, well_formed
from warehouse.sources import kernelbot, made_up
from warehouse.sources.fields import content_hash, fields_of, list_in, numeric_id, require_fields
from warehouse.sources.job import Fetch
from warehouse.sources.source import Precedence, Source

CHANGE_ON_EVERY_CALL = ("now", "time_left")
INVITE_ONLY = "invite-only"
MOST_FAILED_BOARDS = 10
ENTRY_FIELDS = ("rank", "score", "prev_score", "user_name", "file_name", "submission_id", "submission_time",
                "submission_count", "line_count")  # fmt: skip


def fetch(job: Fetch) -> None:
    job.http.session.hooks["response"].append(_refuse_error_page)
    reply, data = job.api("/leaderboard-summaries")
    listed = list_in(reply, data, "leaderboards")
    require_fields(reply.address, listed, ["id"])
    ids = [str(members(row).get("id")) for row in listed]
    job.landing.add_documents("boards", "board_list", [reply], ids, fingerprint=content_hash(_steady(data)))
    closed = {board for board, row in zip(ids, listed, strict=True) if _is_closed(row)}
    boards, faults = list(dict.fromkeys(filter(numeric_id, ids))), []
    for board in job.progress.track("gpumode: boards", boards):
        try:
            if board in closed:
                job.landing.skip(f"boards/{board}", INVITE_ONLY)
            else:
                _fetch_board(job, board)
        except BadInputError:
            raise
        except WarehouseError as error:
            if isinstance(error, RefusedError) and error.status == 404:
                job.landing.problems.append(f"Board {board} is listed but answered HTTP 404.")
                if f"boards/{board}" not in job.landing.previous:
                    job.landing.keep_absent(f"boards/{board}")
                continue
            faults.append(error)
            # The site itself is down or wants a pause, and each further board would only wait through its retries.
            if len(faults) == len(set(boards) - closed) > 1 or len(faults) > MOST_FAILED_BOARDS:
                raise
            job.landing.skip(f"boards/{board}", str(error))
            job.landing.problems.append(f"Board {board} was not read, and keeps what it last showed: {error}")


def _refuse_error_page(response: Any, **_: Any) -> None:
    """The site's server error is a redirect to a page that answers 200."""
    if response.is_redirect and urlsplit(response.headers["Location"]).path.rstrip("/") == "/500":
        response.close()
        raise TransientError(f"{redacted(response.url)} redirected to the site's error page")


def _is_closed(board: Any) -> bool:
    return members(board).get("visibility") == "closed"


def _fetch_board(job: Fetch, board: str) -> None:
    reply, data = job.api(f"/leaderboard/{board}")
    if _is_closed(data):
        job.landing.skip(f"boards/{board}", INVITE_ONLY)
        return
    rankings = data.get("rankings")
    if not isinstance(rankings, dict) or not all(isinstance(rows, list | None) for rows in rankings.values()):
        raise BadInputError(f'{reply.address} has no "rankings" by runner.')
    entries = [(runner, members(row)) for runner, rows in rankings.items() for row in rows or []]
    rows = [row for _, row in entries]
    require_fields(reply.address, rows, ["score", "submission_id", "submission_time"])
    job.landing.note_fields("entry", (f for f in fields_of(rows) if not f.startswith("validation_")), ENTRY_FIELDS)
    # Keyed by user: an entry that its author improved on is not a lost one.
    keys = [f"{runner}/{row.get('user_name')}" for runner, row in entries]
    job.landing.add_documents(f"boards/{board}", "board", [reply], keys, fingerprint=content_hash(_steady(data)))


def _steady(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _steady(item) for key, item in value.items() if key not in CHANGE_ON_EVERY_CALL}
    if isinstance(value, list):
        return [_steady(item) for item in value]
    return str(value) if isinstance(value, int | float) else value  # Canonical JSON has no NaN or huge integers.


def split(kind: str, body: bytes) -> Iterator[Record]:
    data = members(members(parse_json(body)).get("data"))
    if kind == "board_list":
        for number, board in enumerate(map(members, elements(data.get("leaderboards"))), 1):
            yield Record(f"item {number}", as_text({name: board.get(name) for name in ("id", "name")}))
        return
    yield Record("", as_text({"board": {name: data.get(name) for name in ("name", "deadline")}}))
    for runner, entries in members(data.get("rankings")).items():
        for number, row in enumerate(elements(entries), 1):
            moving = [
                "prev_score",
                "submission_count",
                *(name for name in members(row) if name.startswith("validation_")),
            ]
            entry, rank = without_standing(row, moving)
            text = as_text({"runner": runner, "entry": entry})
            yield Record(well_formed(f"{runner}, item {number}"), text, number if rank is None else rank)


def sample() -> Mapping[str, bytes]:
    attempts = made_up.contest("live", datetime(2026, 8, 1, tzinfo=UTC), 12)
    best = {attempt.user: attempt for attempt in sorted(attempts, key=lambda attempt: -attempt.slowness)}
    entries = [
        {"rank": rank, "score": 50e-6 * attempt.slowness, "user_name": attempt.author, "file_name": "made_up.py",
         "submission_id": 9_200_000 + attempt.number, "submission_time": attempt.time}
        for rank, attempt in enumerate(sorted(best.values(), key=lambda attempt: attempt.slowness), 1)
    ]  # fmt: skip
    return {
        "/leaderboard-summaries": made_up.encoded({"data": {"leaderboards": [{"id": 1, "name": "made-up-live"}]}}),
        "/leaderboard/1": made_up.encoded({"data": {"name": "made-up-live", "rankings": {"B200": entries}}}),
    }


SOURCE = Source(
    name="gpumode",
    address="https://www.gpumode.com/api",
    cron="30 */6 * * *",
    terms=replace(kernelbot.SOURCE.terms, title="GPU MODE live boards", url="https://www.gpumode.com"),
    fetch=fetch,
    sample=sample,
    split=split,
    uses=(kernelbot.SOURCE,),
    describing_kinds=("board_list",),
    precedence=Precedence.BOARD,
    is_api=True,
)
