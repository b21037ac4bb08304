import html
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from tests import given
from tests.browser import launched
from tests.kwh import Kwh
from warehouse import journal
from warehouse.journal import Outcome
from warehouse.publish import report
from warehouse.publish.report import read, write_report
from warehouse.publish.report.axes import time_axis, value_axis
from warehouse.publish.snapshots.export import export

NOW = datetime(2026, 9, 1, tzinfo=UTC)
HOSTILE_AUTHORS = [
    "<script>window.hacked = 1</script>",
    '"><img src=x onerror="window.hacked = 1">',
    "</title></svg><svg onload=window.hacked=1>",
    "{{ 7 * 7 }} &amp; <!--",
]
HOSTILE_BOARD = '"><iframe srcdoc="<script>top.hacked = 1</script>">'


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with launched(program) as tab:
        yield tab


@pytest.fixture(scope="module")
def contests(built):
    def arrange(upstream):
        # Each of 80 authors beats the one before.
        crowded = [given.flat(n, score=198.4e-6 * (81 - n)) for n in range(1, 81)]
        hostile = [
            given.flat(
                100 + n, 1e-3 / 3**n, user_name=name, leaderboard_id=7, problem_name=HOSTILE_BOARD, runner="<b>GPU"
            )
            for n, name in enumerate(["x" * 900, *HOSTILE_AUTHORS])
        ]
        failed = given.per_shape(200, [], leaderboard_id=8, run_passed=False, run_score=None)
        boards = {540: "matmul_v2", 7: HOSTILE_BOARD, 8: "unsolved", 399: "amd-fp8-mm"}
        upstream.dataset["leaderboards.parquet"] = given.parquet(
            *({"id": key, "name": name, "deadline": given.moment(500)} for key, name in boards.items())
        )
        upstream.dataset["flat_submissions.parquet"] = given.parquet(*crowded, *hostile)
        upstream.dataset["submissions.parquet"] = given.parquet(
            failed,
            given.per_shape(201, [], run_id=None, run_passed=None, run_score=None, run_system_info=None),
            given.per_shape(202, submission_time=None),
            given.per_shape(301, [given.case(90_000.0, m=64), *(given.case(5e6, m=128 * n) for n in range(1, 8))]),
            given.per_shape(302, [given.case(60_000.0, m=64)]),
        )
        upstream.add(given.submission(1, latency_ms=0.6), given.submission(2, latency_ms=0.5))

    return built(arrange, "kernelbot", "sol")


@pytest.fixture(scope="module")
def page(contests, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(contests.home, path, NOW)
    return path


def board(name, source="kernelbot"):
    return f'[id="boards/{source}/{name}"]'


def test_the_command_prints_where_it_wrote_the_report(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = demo.run("report")
    assert (done.code, done.out) == (0, f"{tmp_path / 'kwh-report.html'}\n")
    text = (tmp_path / "kwh-report.html").read_text(encoding="utf-8")
    assert "its rows are made up" in text
    assert text.count('<details class="board"') == demo.one(
        "select (select count(*) from dim_boards) + (select count(distinct model) from fact_serving_runs)"
    )
    assert [
        credit for credit in demo.column("select attribution from dim_sources") if html.escape(credit) not in text
    ] == []


def test_real_rows_are_not_called_made_up_and_restricted_ones_are_pointed_out(page):
    text = page.read_text(encoding="utf-8")
    assert "made up" not in text
    assert re.findall(r"holds rows of (.*), whose terms do not allow", text) == ["NVIDIA SOL-ExecBench"]


def test_a_snapshot_reports_the_same_boards_as_its_warehouse_and_remembers_being_the_demo(demo, tmp_path):
    snapshot = Kwh(export(demo.home, tmp_path))
    ours, theirs = read.read_report(demo.home, NOW), read.read_report(snapshot.home, NOW)
    assert [source.boards for source in theirs.sources] == [source.boards for source in ours.sources]
    assert (theirs.is_snapshot, theirs.is_demo) == (True, True)
    write_report(snapshot.home, tmp_path / "report.html", NOW)
    assert "from a snapshot" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_without_a_warehouse_an_earlier_report_is_left_alone(kwh, tmp_path):
    (tmp_path / "old.html").write_text("earlier")
    done = kwh.run("report", "--out", tmp_path / "old.html")
    assert (done.code, (tmp_path / "old.html").read_text()) == (1, "earlier")
    assert "There is no warehouse" in done.err


@pytest.mark.parametrize(("name", "reason"), [(".", "not a regular file"), ("warehouse.duckdb", "warehouse itself")])
def test_a_report_replaces_neither_a_folder_nor_the_warehouse(kwh, name, reason):
    kwh.path.mkdir()
    kwh.home.database.write_text("precious")
    done = kwh.run("report", "--out", kwh.path / name)
    assert (done.code, kwh.home.database.read_text()) == (2, "precious")
    assert reason in done.err


def test_names_from_an_upstream_stay_text_and_run_nothing(browser, page):
    browser.open(page).unfold()
    assert {HOSTILE_BOARD, "<b>GPU", *HOSTILE_AUTHORS} <= set(browser.visible("bdi"))
    assert browser.each("img, iframe, script, [onload], [onerror]", "e.localName") == ["script"]
    assert browser.value("window.hacked") is None


def test_the_page_asks_for_nothing_but_itself_and_breaks_none_of_its_own_policy(browser, page):
    browser.open(page).unfold()
    assert browser.requests == [page.as_uri()]
    assert browser.complaints == []


def test_a_script_that_got_past_the_escaping_would_still_not_run(browser, page, tmp_path):
    tampered = tmp_path / "tampered.html"
    tampered.write_bytes(page.read_bytes().replace(b"<main>", b"<main>" + HOSTILE_AUTHORS[0].encode()))
    assert len(browser.open(tampered).texts("script")) == 2
    assert browser.value("window.hacked") is None


def test_the_filter_keeps_the_boards_that_match_every_word(browser, page):
    everything = browser.open(page).visible("summary b")
    assert browser.search("MATMUL h100") == ["matmul_v2"]
    assert browser.texts("#matches")[0].startswith(f"1 of {len(everything)} boards")
    assert browser.search("far_ahead") == [HOSTILE_BOARD, "matmul_v2"]
    assert browser.search("matmul mi300") == []
    assert browser.search(" ") == everything


def test_a_link_to_a_board_opens_it_whatever_its_name(browser, page):
    links = browser.open(page).each(".board > p a", "[e.hash, e.closest('details').querySelector('b').textContent]")
    (fragment,) = [fragment for fragment, name in links if name == HOSTILE_BOARD]
    assert browser.open(page, fragment).texts(".board[open] summary b") == [HOSTILE_BOARD]


def test_without_scripts_the_boards_are_readable_and_no_dead_filter_shows(browser, page):
    assert "user 80" in browser.open(page, scripts=False).unfold().visible(".standings bdi")
    assert browser.each("#filter", "e.checkVisibility()") == [False]


def test_nothing_pushes_a_narrow_screen_sideways(browser, page):
    browser.open(page, width=360).unfold()
    assert browser.value("document.documentElement.scrollWidth") <= 360


def test_a_crowded_board_shows_its_top_and_says_how_much_is_left_out(browser, page):
    crowded = board("matmul_v2")
    assert browser.open(page).texts(f"{crowded} h4")[0] == "Standings top 10 of 80"
    assert browser.texts(f"{crowded} .standings bdi") == [f"user {n}" for n in range(80, 70, -1)]
    assert len(browser.texts(f"{crowded} circle")) == read.MOST_RECORDS
    assert browser.texts(f"{crowded} figcaption") == [
        "80 records, from 15.87 ms on 2026-05-01 to 198.4 µs on 2026-05-04. "
        "Shown: the first, the last and the 58 largest gains. Log scale."
    ]


def test_a_per_shape_board_draws_only_its_most_contested_shape_and_names_it(browser, page):
    shapes = board("amd-fp8-mm")
    (heading,) = browser.open(page).texts(f"{shapes} figure h4")
    assert "m=64 " in heading and heading.endswith("one of 8 cohorts")
    assert [dot.split(",")[0] for dot in browser.texts(f"{shapes} circle")] == ["90 µs", "60 µs"]
    assert "8 cohorts. All their leads: 1 beyond noise, 0 within, 7 unknown" in browser.texts(f"{shapes} h4")[2]


def test_a_record_lies_on_the_grid_line_of_its_value(browser, page):
    shapes = board("amd-fp8-mm")
    lines = dict(browser.open(page).each(f"{shapes} .values text", "[e.textContent, e.getAttribute('y')]"))
    assert browser.each(f"{shapes} circle", "e.getAttribute('cy')") == [lines["90 µs"], lines["60 µs"]]


def test_headroom_names_its_bound_and_a_lead_without_repeats_has_unknown_noise(browser, page):
    cells = browser.open(page).unfold().each(f"{board('kernel_1', 'sol')} .leads td", "e.innerText.trim()")
    assert cells[2:] == ["user 2", "500 µs", "20%", "noise unknown", "2.5×\npublished bound 200 µs"]


def test_a_flag_comes_with_its_numbers_and_accuses_nobody(browser, page):
    assert "Flags A flag accuses nobody and changes no rank." in browser.open(page).texts("h4")
    assert any("12.35 µs is 3.0 times as fast as the next author's 37.04 µs" in item for item in browser.texts("li"))


def test_a_board_where_everything_failed_says_so(browser, page):
    (text,) = browser.open(page).texts(board("unsolved"))
    assert "100% of judged attempts failed" in text and "No eligible result" in text


@pytest.fixture(scope="module")
def demo_page(demo, tmp_path_factory):
    write_report(demo.home, path := tmp_path_factory.mktemp("report") / "demo.html", NOW)
    return path


def test_the_filter_knows_real_gpus_titles_and_authors_who_are_not_shown(browser, page):
    assert browser.open(page).search("MI300X") == ["amd-fp8-mm"]
    assert browser.search("SOL-ExecBench") == ["kernel_1"]
    assert "user 33" not in browser.texts(".standings bdi") and "matmul_v2" in browser.search("user 33")


def test_filtering_from_far_down_shows_the_first_match_and_the_count(browser, demo_page):
    browser.open(demo_page).unfold().value("scrollTo(0, document.body.scrollHeight / 2)")
    assert len(browser.search("made")) > 2
    assert browser.is_in_view(".board:not([hidden]) > summary") and browser.page.locator("nav #matches").is_visible()


def test_boards_sort_and_flags_show_in_the_standings_and_in_a_list(browser, page):
    browser.open(page).page.select_option("#sort", "headroom")
    sizes = browser.each('[id="boards/kernelbot"] .board', "Number(e.dataset.headroom)")
    assert sizes == sorted(sizes, reverse=True) and sizes[0] > 0
    assert "far_ahead" in browser.texts(f"{board('matmul_v2')} .standings tbody tr")[0]
    assert any("matmul_v2" in item and "times as fast" in item for item in browser.texts("#flags li"))


def test_the_address_follows_the_page_and_back_returns(browser, demo_page):
    tab, summary = browser.open(demo_page).page, f"{board('matmul_v2')} > summary"
    browser.search("matmul")
    tab.click(summary)
    assert tab.url.endswith("#boards/kernelbot/matmul_v2?q=matmul")
    tab.click('nav a[href="#terms"]')
    assert browser.is_in_view("#terms h2") and tab.input_value("#filter") == ""
    for act in (tab.go_back, tab.reload):
        act()
        tab.locator(f"{board('matmul_v2')}[open]").wait_for()
        assert browser.is_in_view(summary) and tab.input_value("#filter") == "matmul"


def test_a_records_holders_can_be_had_by_keyboard(browser, page):
    browser.open(page, "#boards/kernelbot/matmul_v2").page.press(f"{board('matmul_v2')} figure summary", "Enter")
    assert browser.visible(".holders bdi")[:2] == ["user 80", "user 79"]


@pytest.mark.parametrize("width", [390, 768])
def test_a_small_screen_hides_no_age_clips_no_label_and_covers_no_linked_board(browser, demo_page, width):
    browser.open(demo_page, "#boards/kernelbot/matmul_v2", width)
    assert browser.is_in_view(f"{board('matmul_v2')} > summary")
    browser.unfold()
    outside = "e.getBoundingClientRect().left < e.closest('svg').getBoundingClientRect().left - 1"
    assert not any(browser.each("svg text", outside)) and browser.value("document.documentElement.scrollWidth") <= width
    assert width > 700 or max(browser.each("#sources td", "e.getBoundingClientRect().right")) <= width
    assert width > 700 or not any(browser.each(".divisions, #libraries .scroll", "e.scrollWidth > e.clientWidth"))


def test_serving_results_libraries_and_own_projects_are_there(browser, demo_page, demo):
    browser.open(demo_page)
    assert len(browser.texts(".serving tbody tr")) == demo.one("select count(*) from fact_serving_runs")
    assert {"aiconfigurator", "aiter", "cudnn"} <= set(browser.texts("#libraries td"))
    assert browser.texts("#libraries .key")[:2] == ["trtllm", "vllm"]
    assert all("Changes: -1" in caption for caption in browser.texts("#projects figcaption")[:3])


def test_no_division_is_unnamed_and_no_chart_is_an_empty_frame(browser, page, demo_page):
    assert not any("unnamed" in text or "No division" in text for text in browser.open(page).texts("h3"))
    widths = browser.open(demo_page).unfold().each("svg .steps", "e.getBBox().width")
    assert widths and min(widths) > 0


def test_a_failed_build_and_rejected_rows_give_their_reasons(browser, contests, kwh, tmp_path):
    shutil.copytree(contests.path, kwh.path)
    journal.record(kwh.home, Outcome(journal.BUILD, "failed", datetime.now(UTC), "The disk is full."))
    write_report(kwh.home, tmp_path / "failed.html", NOW)
    assert "The disk is full." in browser.open(tmp_path / "failed.html").texts("#failure")[0]
    assert browser.texts("#sources .good") == []
    assert "MISSING_FIELD: 1 row, such as" in browser.texts("#sources .reasons")[0]


def test_a_page_that_is_too_large_is_cut_and_gives_the_queries(browser, contests, page, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_BYTES", page.stat().st_size - 12_000)
    write_report(contests.home, small := tmp_path / "small.html", NOW)
    assert small.stat().st_size < report.MOST_BYTES
    monkeypatch.setattr(report, "MOST_BYTES", 0)
    write_report(contests.home, small, NOW)
    queries = browser.open(small).each(".rest code", "e.textContent")
    assert {query.split()[1] for query in queries} >= {"standings", "leads", "records", "rejected_rows"}
    assert all(contests.rows(query) for query in queries)


@pytest.mark.parametrize(
    ("lowest", "highest"),
    [(18_504, 1_874_108), (100, 1e12), (1000, 1000.001), (0, 0), (0, 64), (999, 4000), (200, 1000)],
)
def test_a_value_axis_spans_its_values_with_a_few_distinct_labels(lowest, highest):
    axis = value_axis(lowest, highest, "ns")
    assert 0 <= axis.share(lowest) <= axis.share(highest) <= 1
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7


@pytest.mark.parametrize("hours", [0, 0.5, 23, 40, 24 * 20, 24 * 70, 24 * 400, 24 * 9000])
def test_a_time_axis_has_a_few_distinct_labels_at_any_span(hours):
    start = NOW + timedelta(days=3, seconds=1000)
    axis = time_axis(start, start + timedelta(hours=hours))
    assert all(0 <= axis.share(tick) <= 1 for tick in axis.ticks)
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 5
