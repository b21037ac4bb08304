import html
import re
import shutil
from datetime import UTC, datetime

import pytest

from tests import given
from tests.kwh import Kwh, read_report
from tests.sweeps import gemm, table, write
from warehouse import journal, report
from warehouse.journal import Outcome
from warehouse.report import read, write_report
from warehouse.snapshots.export import export
from warehouse.sources.local import DEMO_PROJECT

NOW = datetime(2026, 9, 1, tzinfo=UTC)
HOSTILE_AUTHORS = [
    "<script>window.hacked = 1</script>",
    '"><img src=x onerror="window.hacked = 1">',
    "</title></svg><svg onload=window.hacked=1>",
    "{{ 7 * 7 }} &amp; <!--",
]
HOSTILE_BOARD = '"><iframe srcdoc="<script>top.hacked = 1</script>">'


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
    assert text.count('<section class="view board"') == demo.one(
        "select (select count(*) from dim_boards) + (select count(distinct model) from fact_serving_runs)"
    )
    assert [
        credit for credit in demo.column("select attribution from dim_sources") if html.escape(credit) not in text
    ] == []


def test_real_rows_are_not_called_made_up_and_restricted_ones_are_pointed_out(page):
    text = page.read_text(encoding="utf-8")
    assert "rows are made up" not in text
    assert re.findall(r"holds rows of (.*), whose terms do not allow", text) == ["NVIDIA SOL-ExecBench"]


def test_a_snapshot_reports_the_same_boards_as_its_warehouse_and_remembers_being_the_demo(demo, tmp_path):
    snapshot = Kwh(export(demo.home, tmp_path))
    ours, theirs = read_report(demo.home, NOW), read_report(snapshot.home, NOW)
    assert [source.boards for source in theirs.sources] == [source.boards for source in ours.sources]
    assert (theirs.is_snapshot, theirs.is_demo) == (True, True)
    write_report(snapshot.home, tmp_path / "report.html", NOW)
    assert "from a snapshot" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_without_a_warehouse_an_earlier_report_is_left_alone(kwh, tmp_path):
    (tmp_path / "old.html").write_text("earlier")
    done = kwh.run("report", "--out", tmp_path / "old.html")
    assert (done.code, (tmp_path / "old.html").read_text()) == (1, "earlier")
    assert "There is no warehouse" in done.err


@pytest.mark.parametrize(("name", "reason"), [(".", "not a regular file"), ("warehouse.duckdb", "belongs to the home")])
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
    browser.open(page, charts=True).unfold().chart("main")
    assert browser.requests == [page.as_uri()]
    assert browser.complaints == []


def test_a_script_that_got_past_the_escaping_would_still_not_run(browser, page, tmp_path):
    tampered = tmp_path / "tampered.html"
    tampered.write_bytes(page.read_bytes().replace(b"<main>", b"<main>" + HOSTILE_AUTHORS[0].encode()))
    assert len(browser.open(tampered).each("script", "1")) == 2
    assert browser.value("window.hacked") is None


def test_the_filter_keeps_the_boards_that_match_every_word(browser, page):
    everything = browser.open(page, "#boards").visible("#board-table bdi")
    assert browser.search("MATMUL h100") == ["matmul_v2"]
    assert browser.texts("#matches")[0].startswith(f"1 of {len(everything)} boards")
    assert browser.search("far ahead") == ["matmul_v2", HOSTILE_BOARD]
    assert browser.search("matmul mi300") == []
    assert browser.search(" ") == everything


def test_a_link_to_a_board_opens_it_whatever_its_name(browser, page):
    links = browser.open(page).each("#board-table a", "[e.hash, e.textContent]")
    (fragment,) = [fragment for fragment, name in links if name == HOSTILE_BOARD]
    assert browser.open(page, fragment, charts=True).visible("h2 bdi") == [HOSTILE_BOARD]
    browser.chart(".board:not([hidden])")
    browser.page.hover(".board:not([hidden]) .point >> nth=2", force=True)
    assert HOSTILE_AUTHORS[1] in browser.page.text_content(".hovertext")
    assert (browser.requests[1:], browser.complaints) == ([], [])


def test_without_scripts_the_boards_are_readable_and_no_dead_filter_shows(browser, page):
    assert "user 80" in browser.open(page, scripts=False).visible(".standings bdi")
    assert browser.each("#filter", "e.checkVisibility()") == [False]


def test_nothing_pushes_a_narrow_screen_sideways(browser, page):
    browser.open(page, width=360).unfold()
    assert browser.value("document.documentElement.scrollWidth") <= 360


def test_a_crowded_board_shows_its_top_and_says_how_much_is_left_out(browser, page):
    crowded = board("matmul_v2")
    assert (
        browser.open(page, "#boards/kernelbot/matmul_v2", charts=True).texts(f"{crowded} h4")[0]
        == "Standings top 10 of 80"
    )
    assert browser.texts(f"{crowded} .standings td > bdi") == [f"user {n}" for n in range(80, 70, -1)]
    assert len(browser.chart(crowded)[0][1]["y"]) == read.MOST_RECORDS
    assert browser.texts(f"{crowded} figcaption") == [
        "80 records, from 15.87 ms on 2026-05-01 to 198.4 µs on 2026-05-04. "
        "Shown: the first, the last and the 58 largest gains. Log scale."
    ]


def test_a_per_shape_board_draws_only_its_most_contested_shape_and_names_it(browser, page):
    shapes = board("amd-fp8-mm")
    (heading,) = browser.open(page, "#boards/kernelbot/amd-fp8-mm", charts=True).texts(f"{shapes} figure h4")
    assert "m=64 " in heading and heading.endswith("one of 8 cohorts")
    (_, dots), layout = browser.chart(shapes)
    assert (dots["y"], layout["yaxis"]["title"]["text"]) == ([90, 60], "µs")
    assert "8 cohorts. All their leads: 1 beyond noise, 0 within, 7 unknown" in browser.texts(f"{shapes} h4")[2]


def test_headroom_names_its_bound_and_a_lead_without_repeats_has_the_default_noise(browser, page):
    cells = browser.open(page).unfold().each(f"{board('kernel_1', 'sol')} .leads td", "e.innerText.trim()")
    assert cells[2:] == ["user 2", "500 µs", "20%", "beyond noise\nnoise 5%", "2.5×\npublished bound 200 µs"]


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
    browser.open(demo_page, "#boards/kernelbot/matmul_v2").value("scrollTo(0, document.body.scrollHeight / 2)")
    assert len(browser.search("made")) > 2
    assert browser.is_in_view("#board-table tbody tr:not([hidden])") and browser.page.locator("#matches").is_visible()


def test_boards_sort_and_filter_and_flags_show_in_the_standings_and_in_a_list(browser, page):
    tab = browser.open(page, "#boards").page
    for is_falling in (True, False):
        tab.press('[data-sort="headroom"]', "Enter")
        sizes = browser.each("#board-table tbody tr", "Number(e.dataset.headroom)")
        assert sizes == sorted(sizes, reverse=is_falling) and max(sizes) > 0
    tab.select_option("#board-source", "sol")
    assert browser.visible("#board-table bdi") == ["kernel_1"] and tab.url.endswith("?sort=-headroom&source=sol")
    assert "far ahead" in browser.texts(f"{board('matmul_v2')} .standings tbody tr")[0]
    assert any("matmul_v2" in item and "times as fast" in item for item in browser.texts("#flags li"))


def test_the_address_follows_the_page_and_back_returns(browser, demo_page):
    tab = browser.open(demo_page).page
    assert browser.visible(".view h2")[:2] == ["New since 2026-08-25", "Most contested boards"]
    browser.search("matmul")
    tab.click("#board-table a >> visible=true")
    assert tab.url.endswith("#boards/kernelbot/matmul_v2") and browser.visible("h2 bdi") == ["matmul_v2"]
    for act in (tab.go_back, tab.reload):
        act()
        tab.locator("#board-table").wait_for()
        assert tab.input_value("#filter") == "matmul"
    tab.go_forward()
    tab.locator(board("matmul_v2")).wait_for()


def test_links_into_earlier_reports_still_lead_somewhere(browser, page):
    tab = browser.open(page).page
    shown = {"#boards/sol": ["kernel_1"], "#?q=mi300x&sort=flags": ["amd-fp8-mm"]}
    for fragment, names in shown.items():
        tab.goto(browser.uri + fragment)
        assert browser.visible("#board-table bdi") == names
    for fragment in ("#flags", "#terms", "#reading", "#sources", "#libraries"):
        tab.goto(browser.uri + fragment)
        assert tab.is_visible(fragment) and not tab.is_visible("#overview")


def test_a_records_holders_can_be_had_by_keyboard(browser, page):
    browser.open(page, "#boards/kernelbot/matmul_v2").page.press(f"{board('matmul_v2')} figure summary", "Enter")
    assert browser.visible(".holders bdi")[:2] == ["user 80", "user 79"]


def test_no_view_pushes_a_phone_sideways(browser, demo_page):
    tab = browser.open(demo_page, width=390, charts=True).page
    for fragment in [*browser.each("nav a", "e.hash"), "#boards/kernelbot/matmul_v2"]:
        tab.goto(browser.uri + fragment)
        assert browser.value("document.documentElement.scrollWidth") <= 390, fragment
    assert browser.chart(board("matmul_v2"))[1]["width"] < 390 and browser.complaints == []


def test_libraries_are_compared_for_the_chosen_operation_and_gpu(browser, demo_page, demo):
    browser.open(demo_page, charts=True).page.click(".leaders a")
    browser.settled()
    assert [trace["name"] for trace in browser.chart("#curves")[0]] == ["trtllm 1.0.0", "vllm 0.25.0"]
    assert any(cell.startswith("trtllm") for cell in browser.texts("#regions td"))
    assert browser.texts("#changes td")[::4] == ["vllm0.24.0 → 0.25.0", "72"]
    browser.choose(operation="attention_decode")
    assert browser.chart("#curves")[1]["yaxis"]["title"]["text"] == "GB/s"
    assert {"aiconfigurator", "aiter", "cudnn"} <= set(browser.texts(".coverage td"))
    assert len(browser.texts(".serving tbody tr")) == demo.one("select count(*) from fact_serving_runs")
    assert "Permission is hereby" in browser.texts("#terms pre")[0]


def test_the_commit_that_slowed_a_series_is_marked_and_named(browser, demo_page, demo):
    (slower,) = demo.run("regressions", "--project", DEMO_PROJECT, "-f", "json").json
    commit = demo.one('select "commit" from timings where timing_key = ?', slower["timing_key"])
    said = browser.open(demo_page, "#projects", charts=True).texts("#projects .bad")
    assert said == ["Does not pass", f"Slower at {commit}: {slower['change']:+.0%}"]
    assert commit.startswith(browser.chart("#projects")[1]["annotations"][-1]["text"])


def test_doubts_list_broken_tables_and_timings_beyond_the_peak(browser, kwh, tmp_path):
    files = table("gemm", *(gemm(m, 0.005) for m in range(4096, 8192, 128)))
    kwh.land("aiconfigurator", write(tmp_path / "files", files), mirror=True).build()
    write_report(kwh.home, tmp_path / "doubts.html", NOW)
    browser.open(tmp_path / "doubts.html", "#doubts")
    assert browser.texts("#faults summary")[0].startswith("beats the peak sglang 1.0 on NVIDIA H200")
    assert "32 timings of gemm" in browser.texts("#beyond-peak li")[0]


def test_a_failed_build_and_rejected_rows_give_their_reasons(browser, contests, kwh, tmp_path):
    shutil.copytree(contests.path, kwh.path)
    journal.record(kwh.home, Outcome(journal.BUILD, "failed", datetime.now(UTC), "The disk is full."))
    write_report(kwh.home, tmp_path / "failed.html", NOW)
    assert "The disk is full." in browser.open(tmp_path / "failed.html").texts("#failure")[0]
    assert browser.texts("#sources .good") == []
    assert "Missing field: 1 row, such as" in browser.texts("#sources .reasons")[0]


def test_a_page_that_is_too_large_is_cut_and_gives_the_queries(browser, contests, page, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_BYTES", page.stat().st_size - 8_000)
    write_report(contests.home, small := tmp_path / "small.html", NOW)
    assert small.stat().st_size < report.MOST_BYTES
    monkeypatch.setattr(report, "MOST_BYTES", 0)
    write_report(contests.home, small, NOW)
    queries = browser.open(small).each(".rest code", "e.textContent")
    assert {query.split()[1] for query in queries} >= {"standings", "leads", "records", "rejected_rows"}
    assert all(contests.rows(query) for query in queries if " source = " in query)
