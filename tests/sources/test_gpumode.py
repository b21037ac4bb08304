"""The live boards, alone and beside the dataset."""

from datetime import UTC, datetime

import pytest

from tests.given import UNSCORED, flat, parquet, per_shape, site_board, site_entry, submission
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


@pytest.fixture(scope="module")
def checked(built):
    """Boards that the dataset and the site both have, and a SOL kernel whose listing is full."""

    def ranked(number, user, *scores, **changes):
        return [
            per_shape(number, user=user, run_id=10 * number + n, run_score=score, **changes)
            for n, score in enumerate(scores)
        ]

    def arrange(upstream):
        eight = {"leaderboard_id": 563, "run_system_info": {"gpu": "AMD Instinct MI300X", "device_count": 8}}
        upstream.dataset["submissions.parquet"] = parquet(
            *ranked(1, 1, 1e-3, 4e-3),
            *ranked(2, 1, 2e-3, 5e-3),
            *ranked(3, 3, 3e-3 * (1 - 1e-12), 6e-3),
            *ranked(4, 4, 1e-4, 2e-4),
            *ranked(5, 5, 7e-3),
            *ranked(6, 6, 1e-3, 2e-3, **eight),
            *ranked(7, 7, 5e-3, leaderboard_id=430),
            *ranked(8, 8, 1e-3, leaderboard_id=430),
        )
        upstream.dataset["a.parquet"] = parquet(
            flat(11, 2e-3),
            flat(12, 1e-3, user=11),
            flat(13, 1e-4),
            flat(14, 1e-5, user=11, submission_time=datetime(2099, 1, 1, tzinfo=UTC)),
        )
        upstream.gpumode_boards |= {
            399: site_board(
                site_entry(3, 3e-3), site_entry(1, 4e-3, rank=2), site_entry(5, 7.5e-3, rank=3),
                name="amd-fp8-mm", runner="MI300",
            ),
            563: site_board(site_entry(6, 2e-3), name="amd-all2all", runner="MI300x8"),
            430: site_board(site_entry(9, 4e-3), name="amd-mixture-of-experts", runner="MI300"),
            540: site_board(site_entry(11, 2e-3)),
        }  # fmt: skip
        upstream.page_size = 50
        upstream.add(*(submission(number) for number in range(101, 151)))

    return built(arrange, "kernelbot", "gpumode", "sol")


def ruled_out(home, board):
    query = "select attempt_key from fact_attempts where board = ? and ineligible_reason = 'SECRET_OR_REMOVED'"
    return sorted(key.removeprefix("kernelbot:") for key in home.column(query, board))


def test_runs_that_beat_their_authors_published_best_and_authors_not_shown_leave_the_standings(checked):
    assert ruled_out(checked, "amd-fp8-mm") == ["1/run/10", "2/run/20", "4/run/40", "4/run/41"]
    query = "select submission_id from standings where board = 'amd-fp8-mm' order by rank"
    assert checked.column(query) == ["3", "1", "5"]


def test_such_runs_keep_their_ranks_and_are_flagged(checked):
    assert checked.one("select bool_and(is_eligible) from results")
    flagged = checked.column("select distinct submission_id::int from flags where flag = 'secret_or_removed'")
    assert sorted(flagged) == [1, 2, 4, 6, 8, 12, 13]


def test_a_hacked_score_leaves_a_flat_board_and_one_newer_than_the_reading_stays(checked):
    assert ruled_out(checked, "matmul_v2") == ["12/H100", "13/H100"]
    assert checked.column("select submission_id from standings where board = 'matmul_v2'") == ["14"]


def test_a_board_that_the_dataset_does_not_name_is_checked_by_its_id(checked):
    assert ruled_out(checked, "leaderboard-563") == ["6/run/60"]


def test_an_author_who_may_be_an_unmatched_entrys_stays_with_a_caveat(checked):
    assert ruled_out(checked, "amd-mixture-of-experts") == ["8/run/80"]
    query = "select board, division from board_caveats where caveat = 'secret_runs'"
    assert checked.tuples(query) == [("amd-mixture-of-experts", "MI300")]


def test_a_gap_in_a_boards_history_is_a_caveat_for_all_its_divisions(checked):
    query = "select board, division from board_caveats where caveat = 'history_gaps'"
    assert checked.tuples(query) == [("kernel_1", None)]


def test_the_sites_entries_give_no_failure_rate(both):
    assert both.one("select failure_rate from failure_rates where board = 'matmul_v2'") is None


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
