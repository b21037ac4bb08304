"""gpumode.com's error page and its invite-only boards."""

import pytest

from tests.given import site_board, site_entry
from tests.upstream import Reply, json_reply

ERROR_PAGE = Reply(302, headers={"Location": "/500"})


@pytest.fixture
def site(upstream):
    upstream.gpumode_boards = {n: site_board(site_entry(n), name=f"board {n}") for n in (1, 2)}
    return upstream


def test_the_error_page_is_tried_again(site, kwh):
    site.intercept = lambda request: ERROR_PAGE if request.path.endswith("/2") and len(site.paths("/2")) == 1 else None
    outcome = kwh.ingest("gpumode")
    assert (outcome.inputs_changed, outcome.problems) == (3, [])


def test_a_board_that_keeps_failing_is_reported_and_keeps_its_rows_and_all_failing_is_a_failure(site, kwh):
    kwh.land("gpumode")
    site.gpumode_boards[2] = site_board(site_entry(2), site_entry(3), name="board 2")
    site.intercept = lambda request: ERROR_PAGE if request.path.endswith("/1") else None
    (problem,) = kwh.ingest("gpumode").problems
    assert problem.startswith("Board 1 was not read") and "error page (2 tries)" in problem
    assert kwh.build().one("select count(*) from results where is_eligible") == 3
    site.intercept = lambda request: ERROR_PAGE if "/leaderboard/" in request.path else None
    assert kwh.ingest("gpumode").state == "failed"


def test_an_invite_only_board_is_not_asked_for_or_landed(site, kwh):
    listed = json_reply({"data": {"leaderboards": [{"id": 1}, {"id": 2, "visibility": "closed"}, {"id": 3}]}})
    site.gpumode_boards[3] = site_board(site_entry(3), visibility="closed")
    site.intercept = lambda request: listed if request.path.endswith("summaries") else None
    outcome = kwh.ingest("gpumode")
    assert (outcome.inputs_changed, outcome.problems, site.paths("/2")) == (2, [], [])
