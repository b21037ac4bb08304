"""Alerts: what is told, how often, and what must never be in them."""

import logging
import random
from datetime import UTC, datetime
from itertools import groupby

import pytest
from markdown_it import MarkdownIt

from tests.given import submission
from tests.upstream import Reply
from tests.webhook import SECRET
from warehouse import journal
from warehouse.alerts import send_alerts
from warehouse.alerts.delivery import as_text
from warehouse.journal import Outcome

HOSTILE = "@everyone <!channel> <@123> [click](http://x.example) **b** _i_ `c` &lt;\n# h"


def configure(kwh, text):
    kwh.path.mkdir(exist_ok=True)
    kwh.home.settings_file.write_text(text)


def ended(kwh, source, state, **details):
    """A step ends so, and the alerts are sent. Returns what they noted."""
    journal.record(kwh.home, Outcome(source, state, datetime.now(UTC), f"it is {state}.", **details))
    notes = []
    send_alerts(kwh.home, [], notes.append)
    return notes


def test_a_failure_its_recovery_a_record_and_a_disqualification_are_each_told_once(kwh, upstream, webhook):
    def refresh(code=0):
        done = kwh.run("refresh", "sol")
        assert done.code == code and "alerts:" not in done.err, done.err
        return webhook.titles()

    configure(kwh, 'alerts.boards = ["kernel_1", "sol:KERNEL_1"]')
    upstream.add(submission(1, 2.0), submission(2, 1.0))
    assert refresh() == []

    upstream.intercept = lambda request: Reply(404)
    assert (refresh(1), "HTTP 404" in webhook.text, refresh(1)) == (["sol is failing"], True, [])
    upstream.intercept = lambda request: None
    assert (refresh(), refresh()) == (["sol has recovered"], [])

    upstream.add(submission(3, 1.5), best := submission(4, 0.8, username=HOSTILE))
    assert refresh() == ["a new record on kernel_1 (B200 v1.1)"]
    assert "800 µs" in webhook.text and "beats user 2 (1 ms" in webhook.text
    assert "everyone" in webhook.text and "@everyone" not in webhook.text
    assert refresh() == []

    best["is_disqualified"] = True
    assert refresh() == ["the leader of kernel_1 (B200 v1.1) was disqualified"]
    assert "user 2 (1 ms, SOL score 0.5, sol:2) leads now" in webhook.text
    best["is_disqualified"] = False
    assert refresh() == []  # Its record was told before.
    assert not any(SECRET.encode() in path.read_bytes() for path in kwh.path.rglob("*") if path.is_file())


def test_a_project_is_told_of_once_for_each_commit_that_slowed_it(kwh, webhook, tmp_path):
    def add(**times):
        rows = "".join(f"softmax,4096,{value},us,{commit}\n" for commit, value in times.items())
        (tmp_path / "times.csv").write_text(f"operation,n,value,unit,commit\n{rows}")
        assert kwh.run("add", tmp_path / "times.csv", "--project", "mine", "--gpu", "H100").code == 0
        return ended(kwh, "liger", "unchanged")

    configure(kwh, 'alerts = {projects = ["mine"], boards = ["none"]}')
    (note,) = add(a=7.0, b=9.0)
    assert 'No board is called "none"' in note and webhook.titles() == []
    add(c=30.0, d=30.1)
    assert webhook.titles() == ["mine regressed at c"]
    assert "9 µs to 30 µs (+233.3%)" in webhook.text
    add(c=30.2)
    assert webhook.titles() == []


def test_holds_and_builds_are_told_and_a_one_off_load_is_not(kwh, webhook):
    ended(kwh, "liger", "failed", is_configured=False)
    ended(kwh, "liger", "held")
    for failed in (["sol"], ["sol"], ["sol", "liger"], ["liger"]):
        ended(kwh, "build", "failed", failed_sources=dict.fromkeys(failed, "why"))
    ended(kwh, "build", "built")
    assert webhook.titles() == ["liger is held", *["the build is failing"] * 2, "the build has recovered"]


def test_however_deliveries_fail_each_url_hears_each_change_once_and_in_order(kwh, webhook, monkeypatch):
    chance, heard, states = random.Random(3), {"a": [], "b": []}, ["unchanged"]
    monkeypatch.setenv("KWH_ALERTS_URLS", f"{webhook.url}/a {webhook.url}/b")
    down = set()

    def refuses(path, message):
        if path[-1] not in down:
            heard[path[-1]].append(message["title"])
        return path[-1] in down

    webhook.refuses = refuses
    for run in range(40):
        down = {name for name in heard if chance.random() < 0.4 and run < 39}
        states.append(chance.choice(["failed", "unchanged"]))
        assert len(ended(kwh, "sol", states[-1])) <= len(down)
    told = {"failed": "kwh: sol is failing", "unchanged": "kwh: sol has recovered"}
    assert heard["a"] == heard["b"] == [told[state] for state, _ in groupby(states)][1:]
    assert "No message is waiting" in kwh.run("alerts").out


def test_a_message_that_is_never_taken_does_not_hold_back_the_rest(kwh, webhook):
    webhook.refuses = lambda path, message: "sol" in message["title"]
    ended(kwh, "sol", "failed")
    for _ in range(4):
        ended(kwh, "liger", "failed")
    assert webhook.titles() == ["liger is failing"]


def test_an_undelivered_message_fails_nothing_waits_and_shows_no_url(kwh, webhook, caplog):
    caplog.set_level(logging.DEBUG)
    webhook.refuses = lambda path, message: True
    (note,) = ended(kwh, "sol", "failed")
    assert note == "alerts: URL 1 (json) cannot be reached, or refused the message. The next run tries again."
    shown, tried = kwh.run("alerts"), kwh.run("alerts", "--test")
    assert (shown.code, "sol is failing" in shown.out, tried.code) == (0, True, 1)
    assert SECRET not in f"{shown}{tried}{caplog.text}{(kwh.path / 'log' / 'alerts.json').read_text()}"

    webhook.refuses = lambda path, message: False
    assert kwh.run("alerts", "--test").code == 0 and ended(kwh, "sol", "failed") == []
    assert webhook.titles() == ["a trial message", "sol is failing"] and "first noticed at" in webhook.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'alerts = "json://{SECRET}"', "alerts must be a table."),
        (f'alerts.urls = "json://{SECRET}"', "alerts.urls must be a list"),
        (f'alerts.url = ["json://{SECRET}"]', "Did you mean urls?"),
        (f'alerts.urls = ["nosuch://{SECRET}"]', "URL 1 (nosuch) is not one that Apprise knows"),
        (f'alerts.urls = ["{SECRET}"]', "URL 1 is not one"),
        (f"alerts.urls = [{SECRET}]", "not valid TOML"),
        ("", "Set KWH_ALERTS_URLS"),
    ],
)
def test_a_mistake_is_named_without_the_url(kwh, text, message):
    configure(kwh, text)
    done = kwh.run("alerts", "--test")
    assert (done.code, message in done.err, SECRET in done.err) == (1, True, False)


def test_a_home_that_cannot_be_written_still_tells_of_this_runs_failure(kwh, webhook):
    (kwh.path / "log" / "alerts.json").mkdir(parents=True)
    notes = []
    send_alerts(kwh.home, [Outcome("sol", "failed", datetime.now(UTC), "No space left on device.")], notes.append)
    assert webhook.titles() == ["sol is failing"] and "may be repeated" in notes[0]


def test_upstream_text_is_no_markup_and_mentions_nobody():
    chance, markdown = random.Random(0), MarkdownIt().enable("strikethrough")
    pieces = [*HOSTILE.split(" "), " ", "~~", "![", "](", "_", "\x1b", "a"]
    for _ in range(500):
        text = as_text("x" + "".join(chance.choices(pieces, k=8)))
        assert {token.type for token in markdown.parseInline(text)[0].children} == {"text"}
        assert not any(mark in text for mark in ("@e", "@1", "<", "://", "\n", "\x1b"))
    assert as_text("matmul_v2 (+5%)") == "matmul_v2 (+5%)"
