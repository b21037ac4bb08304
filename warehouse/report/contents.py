"""What a report says, before it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from warehouse.core.database import Row
from warehouse.projects.history import HistoryPoint
from warehouse.rights import Uncovered
from warehouse.status import Status


@dataclass(frozen=True)
class Standing:
    rank: int
    author: str
    submission_id: str | None
    latency_ns: float | None
    sol_score: float | None
    submitted_at: datetime
    author_count: int
    """Everyone in the standings, shown or not."""
    is_private: bool | None = False
    standing_score: float | None = None
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class Cohort:
    comparison_key: str
    workload: str
    mode: str | None
    metric: str
    cohort_size: int
    author: str
    value: float
    unit: str
    gap: float | None
    noise: float | None
    verdict: str
    bound_ns: float | None
    bound_method: str | None
    headroom: float | None
    is_private: bool | None = False
    """Of the leading run."""
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class Record:
    set_at: datetime
    value: float
    author: str
    kind: str
    last_run_at: datetime
    """The cohort's newest run, beyond which nothing is known."""
    record_count: int
    """All of the cohort's records, drawn or not."""
    is_private: bool | None = False


@dataclass(frozen=True)
class Example:
    author: str
    submission_id: str | None
    explanation: str
    is_private: bool | None = False


@dataclass(frozen=True)
class Flag:
    name: str
    run_count: int
    examples: list[Example]


@dataclass(frozen=True)
class Division:
    name: str | None
    attempt_count: int
    cohort_count: int
    beyond_noise: int
    within_noise: int
    places: list[Standing]
    cohorts: list[Cohort]
    records: list[Record]
    """Those of the first cohort alone: values from different cohorts do not belong on one curve."""
    flags: list[Flag]
    caveats: Sequence[str] = ()
    """Its own and its whole board's."""


@dataclass(frozen=True)
class Board:
    name: str
    deadline: datetime | None
    ranking_rule: str | None
    attempt_count: int
    failure_rate: float | None
    divisions: list[Division]
    is_private: bool | None = False
    private_attempts: int = 0
    is_unlicensed: bool = False
    ranked_by: str | None = None
    gpus: Sequence[str] = ()
    headroom: float | None = None
    """The largest of its cohorts'."""
    authors: Sequence[str] = ()
    """Those that the filter knows."""
    family: str | None = None

    @property
    def author_count(self) -> int:
        """In its largest division."""
        return max((division.places[0].author_count for division in self.divisions if division.places), default=0)

    @property
    def flag_count(self) -> int:
        return sum(flag.run_count for division in self.divisions for flag in division.flags)


@dataclass(frozen=True)
class Source:
    name: str
    title: str
    url: str | None
    licence: str
    licence_url: str | None
    attribution: str
    rights: str
    is_redistributable: bool
    runs: int
    """Those that it measured, serving runs included, wherever they were landed from."""
    serving_runs: int
    relayed_runs: int
    """Those that were landed from it and measured by another source."""
    rejected_rows: int
    oldest_at: datetime | None
    newest_at: datetime | None
    loaded_at: datetime | None
    status: Status | None
    """A snapshot has none, since it is never refreshed."""
    boards: list[Board]
    out_of_scope_rows: int = 0
    """They are not among `rejected_rows`."""
    private_runs: int = 0
    timings: int = 0
    private_timings: int = 0
    rejects: Sequence[Row] = ()
    """Each reason, with a count and an example."""
    problems: Sequence[str] = ()

    @property
    def results(self) -> int:
        return self.runs + self.timings

    @property
    def private_results(self) -> int:
        return self.private_runs + self.private_timings


@dataclass(frozen=True)
class Project:
    name: str
    commit_count: int
    series_count: int
    histories: list[list[HistoryPoint]]
    """Each series' points, as `kwh history` has them. Those that got slower come first."""
    verdict: str
    """What `kwh regressions` says of its newest commit."""
    passes: bool


@dataclass(frozen=True)
class Report:
    made_at: datetime
    is_demo: bool
    is_snapshot: bool
    sources: list[Source]
    uncovered: Uncovered | None = None
    """None for a snapshot of an older version, which does not tell."""
    build_failure: str | None = None
    """Why the last build failed, if it did."""
    flags: Sequence[Row] = ()
    serving: Sequence[Row] = ()
    libraries: Sequence[Row] = ()
    panels: Sequence[Row] = ()
    faults: Sequence[Row] = ()
    beyond_peak: Sequence[Row] = ()
    projects: Sequence[Project] = ()
    news: Sequence[Row] = ()
    serving_runs: str | None = None
    """Packed."""
    project_count: int = 0
    authors_searched: int = 0
