"""popcorn-cli's report: Markdown with a few lines for each case or, in later versions, JSON with only scores."""

import json
import re
from collections.abc import Iterator
from typing import Any

from warehouse.errors import BadInputError
from warehouse.ingest.readers.text import check_nesting, members
from warehouse.sources.local.case import Case, File, entry, number, text
from warehouse.sources.local.formats.kernelbot import RUN_FAILED, parse_spec

TIME = re.compile(r"⏱\W{0,9}?(\d+(?:\.\d+)?)(?: *± *(\d+(?:\.\d+)?))? *(ns|[µμu]s|ms|s)\b")
FAILURE = re.compile(r"❌ ?(.{0,2000}?) failed testing")
TITLE = re.compile(r"\*\*[^*]{1,100} on [^*]{1,100}\*\*")
CRASH = re.compile(r"(?:Running|Compilation)[\w ]{0,20} failed(?: \([^)\n]{0,60}\))?")
RANKED, SCORE = "leaderboard", "score"


def read(file: File) -> list[Case]:
    report = file.text
    if "\\n" in report and "\n" not in report.strip():
        report = report.replace("\\n", "\n")
    cases, submission = list(_cases(report)), _submission(report)
    with entry("its JSON"):
        runs = list(submission.get("runs", []))
        cases = cases or _scores(submission)
        failed = [run for run in runs if run["passed"] is False and (run["secret"] or run["mode"] == "test")]
        why = f"its {'secret' if failed[0]['secret'] else 'test'} run failed" if failed else None
        modes = ", ".join(dict.fromkeys(str(run["mode"]) for run in runs))
    if not cases and (crash := CRASH.search(report)):
        raise BadInputError(f'the run crashed ("{crash[0].strip()}"), so it has no times. Its error is in the file.')
    if not cases and runs:
        raise BadInputError(
            f"popcorn's JSON has no times in {modes} mode. Only `--mode leaderboard` gives a score, and the times of "
            "the cases are in the report that `--output` saves."
        )
    if why := why or _failure(report):
        file.notices.append(f"Warning: {why}, so the board would not rank it.")
        for case in cases:
            case.labels[RUN_FAILED] = why
    return cases


def _failure(report: str) -> str | None:
    """Of the secret run or of the tests, which leaves the public times standing."""
    is_secret = False
    for line in report.splitlines():
        is_secret = "(secret)" in line if TITLE.search(line) else is_secret
        if "❌" in line and (is_secret or re.search(r"Testing failed|Passed \d+/\d+ tests", line)):
            return f"its {'secret' if is_secret else 'test'} run failed"
    return None


def _cases(report: str) -> Iterator[Case]:
    mode: str | None = "benchmark"
    facts, previous, is_secret = dict[str, str](), "", False
    for line_number, line in enumerate(map(str.strip, report.splitlines()), 1):
        place = f"line {line_number}"
        if title := TITLE.search(line):
            is_secret = "(secret)" in title[0]
        elif line.startswith("##"):
            mode = RANKED if "Ranked" in line else "benchmark" if "Benchmark" in line else None
        elif fact := re.fullmatch(r"\* (GPU|Torch): `(.+)`", line):
            facts[fact[1]] = fact[2]
        elif mode and not is_secret and ((failure := FAILURE.search(line)) or "⏱" in line):
            time = TIME.search(line)
            if not (failure or time):
                raise BadInputError(f'{place}: "{line}" is no time.')
            with entry(place):
                yield Case(
                    place,
                    float(time[1]) if time else None,
                    time[3] if time else None,
                    parse_spec(failure[1] if failure else previous.lstrip("`")),
                    gpu=facts.get("GPU"),
                    software={"torch": facts["Torch"]} if "Torch" in facts else {},
                    timer="kernelbot_eval",
                    protocol={"mode": mode},
                    statistic="mean",
                    margin=2 * float(time[2]) if time and time[2] else None,
                )
        previous = line or previous


def _submission(report: str) -> dict[str, Any]:
    if not (start := re.search(r'^ {0,8}\{\s{0,99}"', report, re.MULTILINE)) or '"runs"' not in report:
        return {}
    check_nesting(report[start.start() :])
    with entry(f"line {report.count(chr(10), 0, start.start()) + 1}"):
        return members(json.JSONDecoder().raw_decode(report, report.index("{", start.start()))[0])


def _scores(submission: dict[str, Any]) -> list[Case]:
    return [
        Case(
            f"run {position}",
            number(run["score"]) if run["passed"] and run["score"] is not None else None,
            "s",
            operation=text(submission["leaderboard"]),
            gpu=text(run["runner"]),
            timer="kernelbot_eval",
            protocol={"mode": RANKED},
            statistic=SCORE,
        )
        for position, run in enumerate(submission.get("runs", []), 1)
        if run["mode"] == RANKED and not run["secret"]
    ]
