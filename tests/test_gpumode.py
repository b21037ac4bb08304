"""The live boards, alone and beside the dataset."""

import pytest

from tests.given import UNSCORED, flat, parquet, per_shape, site_board, site_entry
from tests.upstream import Reply


@pytest.fixture(scope="module")
def both(built):
    def arrange(upstream):
        upstream.dataset["a.parquet"] = parquet(flat(1, 1e-3), flat(2, **UNSCORED), flat(3, 9e-3), flat(8, 8e-3))
        upstream.dataset["submissions.parquet"] = parquet(per_shape(50))
        upstream.gpumode_boards[540] = site_board(
            site_entry(1, 1e-3),
            site_entry(2, 2e-3, rank=2, user_name="renamed", prev_score=1e-3, validation_status="ok"),
            site_entry(4, 3e-3, user=3, rank=3),
            site_entry(5, 4e-3, rank=4),
            site_entry(6, 4e-3, user=5, rank=5),
            site_entry(7, "slow", rank=6),
        )
        upstream.gpumode_boards[399] = site_board(
            site_entry(50, 5e-5, user_name="named at last"), name="amd-fp8-mm", runner="MI300"
        )

    return built(arrange, "gpumode", "kernelbot")


def test_entries_that_the_dataset_lacks_become_kernelbot_runs_in_its_cohort(both):
    origins = both.mapping("select submission_id, origin from results where source = 'kernelbot'")
    assert origins == dict.fromkeys(["1", "3", "8", "50"], "kernelbot") | dict.fromkeys(["2", "4", "5", "6"], "gpumode")
    assert both.column("select distinct cohort_size from results where board = 'matmul_v2'") == [7]


def test_an_entry_takes_the_author_of_its_submission_else_of_its_name(both):
    keys = both.mapping("select submission_id, author_key from results where origin = 'gpumode'")
    assert keys == {
        "2": "kernelbot:user/2",
        "4": "kernelbot:user/3",
        "5": "kernelbot:name/user 5",
        "6": "kernelbot:name/user 5",
    }
    assert both.one("select author from results where submission_id = '50'") == "named at last"


def test_a_user_who_ties_their_own_best_is_published_twice_and_stands_once(both):
    assert both.column("select rank from fact_published_standings where author = 'user 5' order by 1") == [4, 5]
    assert both.column("select submission_id from standings where author = 'user 5'") == ["5"]


def test_differences_from_the_published_board_are_shown(both):
    assert both.mapping("select author, difference from standings_vs_published where difference is not null") == {
        "user 8": "only_ours"
    }


def test_a_malformed_entry_is_rejected(both):
    assert both.tuples("select source, locator, detail from rejected_rows") == [
        ("gpumode", "boards/540, H100, item 6", "score cannot be read: slow")
    ]


def test_a_reply_that_differs_only_in_its_clock_has_not_changed(upstream, kwh):
    upstream.gpumode_boards[540] = site_board(site_entry(1))
    assert [kwh.ingest("gpumode").state for _ in range(2)] == ["landed", "unchanged"]


def test_a_listed_board_that_is_unknown_is_reported_and_the_others_land(upstream, kwh):
    upstream.gpumode_boards |= {540: site_board(site_entry(1)), 541: {}}
    upstream.intercept = lambda request: Reply(404) if request.path.endswith("/541") else None
    outcome = kwh.ingest("gpumode")
    assert (outcome.state, outcome.problems) == ("landed", ["Board 541 is listed but answered HTTP 404."])


def test_an_entry_that_its_author_improved_on_is_not_withdrawn_and_the_board_keeps_its_history(upstream, kwh):
    steady = site_entry(9, 1e-4)
    for entries in ([site_entry(1, 2e-3, rank=2), site_entry(2, 3e-3, rank=3)], [site_entry(3, 1e-3, user=1, rank=2)]):
        upstream.gpumode_boards[540] = site_board(steady, *entries)
        kwh.land("gpumode")
    reasons = kwh.build().mapping("select submission_id, ineligible_reason from results")
    assert reasons == {"9": None, "1": None, "2": "WITHDRAWN", "3": None}
    spells = "select submission_id, first_seen_at < last_seen_at, is_current from fact_published_standings order by 1"
    assert kwh.tuples(spells) == [("1", False, False), ("2", False, False), ("3", False, True), ("9", True, True)]
