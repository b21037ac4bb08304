"""The one judgement of a commit that the command, Python, the report and the alerts all give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from warehouse.projects.lineage import Lineage
from warehouse.projects.regressions import (
    IDENTITY,
    MIN_CHANGE,
    VERDICTS,
    ComparedCase,
    compare_commits,
    renamed_columns,
)
from warehouse.projects.series import Project, short


@dataclass(frozen=True)
class Judgement:
    project: Project
    """With only the commits that count."""
    base: str | None
    head: str
    cases: Sequence[ComparedCase]
    remarks: Sequence[str]
    not_judged: str | None
    """Why the job cannot pass although nothing is known to be slower."""

    @property
    def heading(self) -> str:
        name, head = self.project.name, short(self.head)
        if self.base:
            heading = f"{name}: {head} against {short(self.base)}. {_summary(self.cases)}"
        elif self.not_judged:
            heading = f"{name}: {head} has no base."
        else:
            heading = f"{name}: nothing comes before {head}, so there is nothing to compare yet."
        return heading if self.base and not self.not_judged else f"NOTHING WAS COMPARED. {heading}"

    @property
    def slower(self) -> list[ComparedCase]:
        return [row for row in self.cases if row["verdict"] == "slower"]

    @property
    def passes(self) -> bool:
        return not (self.slower or self.not_judged)


def judge(lineage: Lineage, base: str | None, head: str | None, min_change: float = MIN_CHANGE) -> Judgement:
    chosen = lineage.comparison(base, head)
    cases, why = [], chosen.why_no_base
    if chosen.base:
        cases = compare_commits(chosen.project, chosen.base, chosen.head, min_change, is_base_chosen=base is not None)
        why = _why_none_was_compared(cases)
    not_judged = f"{chosen.project.name} could not be judged at {short(chosen.head)}. {why}" if why else None
    remarks = [*chosen.remarks, *_remarks(cases)]
    return Judgement(chosen.project, chosen.base, chosen.head, cases, remarks, not_judged)


def verdict_in_words(row: ComparedCase) -> str:
    if row["state"] == "timed":
        if (row["verdict"], row["drift_verdict"]) == ("same", "slower"):
            return "drifting"
        return "accepted" if row["is_accepted"] else str(row["verdict"])
    if row["state"] == "failing":
        return f"now {row['status']}".replace("_", " ")
    return "not timed" if row["state"] == "untimed" else str(row["state"])


def _summary(cases: Sequence[ComparedCase]) -> str:
    counts = Counter(map(verdict_in_words, cases))
    ordered = sorted(counts, key=lambda name: VERDICTS.index(name) if name in VERDICTS else len(VERDICTS))
    return f"{', '.join(f'{counts[name]:,} {name}' for name in ordered)}." if counts else "No case is left to compare."


def _why_none_was_compared(cases: Sequence[ComparedCase]) -> str | None:
    if any(row["is_compared"] for row in cases):
        return None
    if not cases:
        return "Notes have marked all its timings as outliers. Measure it again, in a new commit."
    if any(row["change"] is not None for row in cases):
        return "Its base ran on another GPU. Measure the base on this one too."
    sentences = [f"No case has a time at both commits: {_summary(cases)}", *_renamed(cases)]
    return " ".join([*sentences, "If the cases were meant to change, measure the base with the new ones too."])


def _renamed(cases: Sequence[ComparedCase]) -> Iterator[str]:
    for name, count in renamed_columns(cases).most_common(3):
        advice = "" if name in IDENTITY else f" If that is no part of a case, add both commits with --ignore {name}."
        yield f"{count:,} of the cases that vanished differ from a new one only in {name}.{advice}"


def _remarks(cases: Sequence[ComparedCase]) -> Iterator[str]:
    for text, count in Counter(text for row in cases for text in row["differences"]).most_common(10):
        yield f"{text[0].upper()}{text[1:]}, for {count:,} of the cases."
    yield from _renamed(cases)
    if count := sum(row["is_base_in_doubt"] for row in cases):
        yield (
            f"In {count:,} of the cases the base stands apart from the commits before it, and no repeats confirm it. "
            "Measure it again, or say that it was meant with `kwh note PROJECT@COMMIT TEXT --kind accepted`."
        )
    for row in [row for row in cases if row["drift_verdict"] == "slower"][:10]:
        yield f"{row['series']} has drifted by {row['drift']:+.1%} over the last {row['drift_commits']} commits."
