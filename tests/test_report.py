import html
import json
import os
import re
import select
import shutil
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tests import given
from tests.kwh import Kwh
from warehouse.report import read, write_report
from warehouse.report.axes import time_axis, value_axis
from warehouse.snapshots.export import export

NOW = datetime(2026, 9, 1, tzinfo=UTC)
HOSTILE_AUTHORS = [
    "<script>window.hacked = 1</script>",
    '"><img src=x onerror="window.hacked = 1">',
    "</title></svg><svg onload=window.hacked=1>",
    "{{ 7 * 7 }} &amp; <!--",
]
HOSTILE_BOARD = '"><iframe srcdoc="<script>top.hacked = 1</script>">'
CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
]  # fmt: skip


class Browser:
    """One tab of headless Chromium, driven over its debugging pipe."""

    def __init__(self, program, profile):
        flags = [*CHROMIUM_FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.numbers, self.unread, self.events, self.session = count(1), b"", [], {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def close(self):
        """Chromium quits when its pipe closes."""
        self.process.communicate(timeout=60)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 60)[0], "Chromium does not answer"
            chunk = self.process.stdout.read(1 << 16)
            assert chunk, "Chromium has quit"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def call(self, method, **parameters):
        number = next(self.numbers)
        request = {"id": number, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != number:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, fragment="", width=1200, scripts=True):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        for url in ("about:blank", path.as_uri() + fragment):
            self.events.clear()
            self.call("Page.navigate", url=url)
            while not self.seen("Page.loadEventFired"):
                self.events.append(self.receive())
        return self

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "e.textContent")]

    def visible(self, selector):
        return [text for text in self.each(selector, "e.checkVisibility() && e.textContent") if text]

    def unfold(self):
        self.each("details", "e.open = true")
        return self

    def search(self, text):
        self.value("filter.focus(); filter.select()")
        self.call("Input.insertText", text=text)
        return self.visible("summary b")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with closing(Browser(program, tmp_path_factory.mktemp("profile"))) as tab:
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
    assert text.count("<details") == demo.one("select count(*) from dim_boards")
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
    assert [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")] == [page.as_uri()]
    assert browser.seen("Log.entryAdded") + browser.seen("Runtime.exceptionThrown") == []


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
    links = browser.open(page).each("details > p a", "[e.hash, e.closest('details').querySelector('b').textContent]")
    (fragment,) = [fragment for fragment, name in links if name == HOSTILE_BOARD]
    assert browser.open(page, fragment).texts("details[open] summary b") == [HOSTILE_BOARD]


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
        "Drawn: the first, the last and the 58 largest gains. Log scale."
    ]


def test_a_per_shape_board_draws_only_its_most_contested_shape_and_names_it(browser, page):
    shapes = board("amd-fp8-mm")
    (heading,) = browser.open(page).texts(f"{shapes} figure h4")
    assert "m=64 " in heading and heading.endswith("one of 8 cohorts")
    assert [dot.split(",")[0] for dot in browser.texts(f"{shapes} circle")] == ["90 µs", "60 µs"]
    assert "6 of 8 cohorts. All their leads: 1 beyond noise, 0 within, 7 unknown" in browser.texts(f"{shapes} h4")[2]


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
