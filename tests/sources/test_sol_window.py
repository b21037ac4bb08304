"""SOL lists only a kernel's newest 50 submissions."""

from dataclasses import replace
from datetime import UTC

import pytest

from tests.catalog import catalog_of, publish
from tests.conftest import serving
from tests.given import kernel, moment, sol_entry, submission
from tests.kwh import Kwh
from warehouse.sources import SOURCES

WITHDRAWN = "select submission_id::int from results where board = ? and ineligible_reason = 'WITHDRAWN' order by 1"
GAPS = "select after_at, before_at from history_gaps where board = ? order by before_at"


def show(upstream, kernel_id, numbers):
    newest_first = sorted(numbers, reverse=True)[:50]
    upstream.submissions[kernel_id] = [submission(1000 * kernel_id + n, kernel_id=kernel_id) for n in newest_first]


@pytest.fixture(scope="module")
def slid(tmp_path_factory):
    def but(count, *removed):
        return set(range(1, count + 1)) - set(removed)

    days = {
        1: [but(40), but(65), but(100), but(130)],
        2: [but(50), but(70, 45), but(120, 45), but(121, 45)],
        3: [but(50), but(52), but(52, 1, 30, 31), but(52, 1, 30, 31)],
        4: [but(60), but(200), but(201), but(201)],
        5: [but(50), but(60), but(60), but(61)],
    }
    home = Kwh(tmp_path_factory.mktemp("home"))
    with pytest.MonkeyPatch.context() as patch:
        for upstream in serving(patch):
            upstream.kernels, upstream.page_size = {n: kernel(n) for n in days}, 50
            for day in range(4):
                for kernel_id, shown in days.items():
                    show(upstream, kernel_id, shown[day])
                upstream.sol_boards[5, "v1.1"] = [sol_entry(5000 + n) for n in ((1, 2) if day < 2 else (2,))]
                home.land("sol")
    return home.build()


def test_what_slides_out_is_neither_withdrawn_nor_held_back(slid):
    assert slid.one("select count(*) from results where board = 'kernel_1' and is_eligible") == 130
    assert slid.tuples(GAPS, "kernel_1") == []


def test_a_row_that_goes_from_inside_the_window_is_withdrawn(slid):
    assert slid.column(WITHDRAWN, "kernel_2") == [2045]


def test_a_row_that_slid_out_is_withdrawn_when_the_listing_reaches_back_and_lacks_it(slid):
    assert slid.column(WITHDRAWN, "kernel_3") == [3001, 3030, 3031]


def test_outside_the_window_the_board_still_tells_of_a_removal(slid):
    assert slid.column(WITHDRAWN, "kernel_5") == [5001]


def test_gaps_are_told_with_their_times(slid):
    def at(number):
        return moment(4000 + number).replace(tzinfo=UTC)

    assert slid.tuples(GAPS, "kernel_4") == [(None, at(11)), (at(60), at(151))]
    assert "may have gaps" in slid.status("sol").problems[0]


def test_a_window_withdraws_only_the_indexs_runs_that_it_reaches(upstream, kwh, built):
    publish(upstream, catalog_of(built(lambda server: show(server, 1, [1, 30]), "sol")))
    upstream.page_size = 50
    show(upstream, 1, set(range(1, 61)) - {30})
    assert kwh.refresh("sol", "kernelindex").column(WITHDRAWN, "kernel_1") == [1030]


def test_a_window_that_loses_much_of_its_inside_is_held(upstream, kwh):
    upstream.page_size = 50
    show(upstream, 1, range(1, 101))
    kwh.land("sol")
    show(upstream, 1, range(1, 81))
    assert "submissions/1 lost 20 of its 50 rows" in kwh.ingest("sol").message


def test_a_fetch_under_one_spelling_counts_for_the_others(upstream, kwh, monkeypatch):
    monkeypatch.setitem(SOURCES, "sol", replace(SOURCES["sol"], address=f"{upstream.url}/sol"))
    assert kwh.ingest("sol").state == "landed"
    upstream.requests.clear()
    for spelling in (f"{upstream.url.upper()}/sol", f"{upstream.url}//sol/.", f"{upstream.url}/%73ol"):
        assert kwh.ingest("sol", spelling).state == "skipped"
    assert upstream.requests == []
