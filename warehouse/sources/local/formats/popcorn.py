"""popcorn-cli's report: Markdown with a few lines for each case or, in later versions, JSON with only scores."""

import json
import re
from collections.abc import Iterator

from warehouse.errors import BadInputError
from warehouse.readers.text import decode
from warehouse.sources.local.case import Case, Options, entry, number, text
from warehouse.sources.local.formats.kernelbot import parse_spec

TIME = re.compile(r"⏱\W*?(\d+(?:\.\d+)?)(?: *± *(\d+(?:\.\d+)?))? *(ns|[µμu]s|ms|s)\b")
FAILURE = re.compile(r"❌ *(.*?) failed testing")
RANKED, SCORE = "leaderboard", "score"


def read(body: bytes, options: Options) -> list[Case]:
    report = decode(body)
    if "\\n" in report and "\n" not in report.strip():
        report = report.replace("\\n", "\n")
    return list(_cases(report)) or _scores(report)


def _cases(report: str) -> Iterator[Case]:
    mode: str | None = "benchmark"
    facts, previous, is_secret = dict[str, str](), "", False
    for line_number, line in enumerate(map(str.strip, report.splitlines()), 1):
        place = f"line {line_number}"
        if title := re.search(r"\*\*.* on .*\*\*", line):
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


def _scores(report: str) -> list[Case]:
    if not (start := re.search(r"^\s*\{", report, re.MULTILINE)):
        return []
    with entry(f"line {report.count(chr(10), 0, start.end()) + 1}"):
        submission, _ = json.JSONDecoder().raw_decode(report, start.end() - 1)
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
            for position, run in enumerate(submission["runs"], 1)
            if run["mode"] == RANKED and not run["secret"]
        ]
