"""Landing a user's results and notes. Each call is one load, which nothing later withdraws."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from warehouse import journal
from warehouse.build.older import open_database
from warehouse.core.database import open_warehouse
from warehouse.core.progress import SILENT, Progress
from warehouse.core.wording import counted
from warehouse.errors import UsageError, WarehouseError, naming
from warehouse.home import Home
from warehouse.ingest.fetch.http import Document
from warehouse.ingest.raw.landing import Landing
from warehouse.ingest.raw.loads import read_loads
from warehouse.ingest.raw.retraction import retracted_ids
from warehouse.journal import Outcome
from warehouse.projects import git
from warehouse.projects.ancestry import MOST_RECORDED, Ancestry
from warehouse.projects.lineage import HASH
from warehouse.projects.series import recorded_commits
from warehouse.sources.local.case import Case, Options
from warehouse.sources.local.documents import COMMITS, NOTE, completed, default_operation, document, kept_of
from warehouse.sources.local.files import cases_of, content_of
from warehouse.sources.local.units import EXAMPLES, parse_unit
from warehouse.sources.source import OWN

ANCESTRY = "git/ancestry"
"""An input's name that no file has."""


@dataclass(frozen=True)
class _File:
    name: str
    kind: str
    stored: bytes
    cases: Sequence[Case]
    fingerprint: str
    """Of its bytes and what the user said, but not of what was assumed: a stale file is no result of a later commit."""
    notices: Sequence[str]
    commits: set[str]


def add_results(
    home: Home, results: Sequence[Any], options: Options, progress: Progress = SILENT, main: str | None = None
) -> Outcome:
    """Land paths or frames. If one cannot be read, it raises and none lands. `main` names the main branch."""
    if not options.project.strip() or "@" in options.project:
        raise UsageError("--project takes a name without an @.")
    if options.unit and not parse_unit(options.unit):
        raise UsageError(f'--unit takes {EXAMPLES}, and not "{options.unit}".')
    home.refuse_if_demo()
    started = datetime.now(UTC)
    if options.commit and options.commit.startswith("HEAD"):  # What it means moves.
        if not (commit := git.resolved(options.commit)):
            raise UsageError(f"git does not know the commit {options.commit} here.")
        options = replace(options, commit=commit)
    files = [_read(*content_of(each), options, started) for each in results]
    with home.writing(progress.note):
        retracted, notices, new = retracted_ids(home, OWN), [], dict[str, _File]()
        known = {e.fingerprint for load in read_loads(home, OWN) if load.load_id not in retracted for e in load.inputs}
        for file in files:
            if file.fingerprint in known or file.fingerprint in new:
                advice = "" if options.commit else " To add it as another commit's, give --commit."
                notices.append(f"{file.name} was added before.{advice}")
            else:
                new[file.fingerprint] = file
                notices += file.notices
        if not new:
            return Outcome(OWN, "unchanged", started, "nothing new.", problems=notices)
        learnt = _from_git(home, options.project, {c for file in new.values() for c in file.commits}, main)
        load_id = _land(home, lambda landing: _add_files(landing, list(new.values()), learnt))
        statuses = Counter(case.status for file in new.values() for case in file.cases)
        timed, rows = statuses.pop("passed", 0), statuses.total()
        others = "".join(f", {count:,} {status.replace('_', ' ')}" for status, count in statuses.items())
        message = f"added {counted(timed, 'timing')}{others} to {options.project}, as load {load_id}."
        outcome = Outcome(OWN, "landed", started, message, None, load_id, len(new), timed + rows)
        return replace(
            journal.record(home, replace(outcome, is_configured=False)), problems=list(dict.fromkeys(notices))
        )


def beyond_peak(home: Home, project: str, load_id: str) -> str | None:
    """A warning about a load that has been built, if its GPU cannot have been that fast."""
    query = """
        select count(*), arg_max(readable_axes(axes), share_of_peak), max(share_of_peak) from timings
        where source = ? and project = ? and load_id = ? and beats_peak
    """
    with open_warehouse(home) as connection:
        ((count, shape, share),) = connection.execute(query, [OWN, project, load_id]).fetchall()
    if not count:
        return None
    return (
        f"Warning: the GPU's peak is beaten by {count:,} of these timings, with {share or 0:.0%} of it at {shape}. "
        "They are kept and ranked. Check the unit, the sizes and that the timer waits for the GPU."
    )


def add_note(home: Home, targets: Sequence[str], kind: str, text: str, progress: Progress = SILENT) -> str:
    """Returns the id of its load."""
    home.refuse_if_demo()
    note = {"kind": kind, "text": text, "at": datetime.now(UTC).isoformat()}
    documents = [Document(NOTE, json.dumps({"target": target, **note}).encode()) for target in targets]
    with home.writing(progress.note):
        return _land(home, lambda landing: landing.add_documents(NOTE, NOTE, documents, None, rows=len(documents)))


def _land(home: Home, fill: Callable[[Landing], None]) -> str:
    # Use a unique address, so that this load withdraws no earlier results.
    landing = Landing(home, OWN, f"added {datetime.now(UTC).isoformat()}", is_configured=False)
    try:
        fill(landing)
        load = landing.commit(datetime.now(UTC), accept_shrink=True)
    finally:
        landing.close()
    assert load, "a new upstream always has a change"
    return load.load_id


def _from_git(home: Home, project: str, names: set[str], main: str | None) -> Document | None:
    """What the warehouse lacks of these commits' ancestry. The alerts and the report may run far from git."""
    if not (commits := git.resolved_all(list(filter(HASH.fullmatch, names)))):
        return None
    recorded = []
    # The build that follows replaces a warehouse that cannot be opened.
    with suppress(WarehouseError), open_database(home) as connection:
        recorded = recorded_commits(connection, project)
    new = Ancestry.from_git(list(commits.values()), main, MOST_RECORDED).rows_unlike(Ancestry.from_rows(recorded))
    return Document(ANCESTRY, json.dumps({"project": project, "commits": new}).encode()) if new else None


def _add_files(landing: Landing, files: Sequence[_File], ancestry: Document | None) -> None:
    if ancestry:
        landing.add_documents(ANCESTRY, COMMITS, [ancestry], None, rows=1)
    names = Counter[str]()
    for file in files:
        names[file.name] += 1
        name = file.name if names[file.name] == 1 else f"{file.name} ({names[file.name]})"
        documents = [Document(name, file.stored)]
        landing.add_documents(name, file.kind, documents, None, rows=len(file.cases), fingerprint=file.fingerprint)


def _read(name: str, body: bytes, given: Options, now: datetime) -> _File:
    notices: list[str] = []
    cases, options = cases_of(name, body, given, notices)
    kind, body = kept_of(body, cases, options)
    fingerprint = hashlib.sha256(document(body, replace(options, file_name="", set_aside=()))).hexdigest()
    if not given.format:
        notices.insert(0, f"{name} was read as {options.format}.")
    if not options.commit and not all(case.commit for case in cases):
        options = replace(options, default_commit=git.resolved("HEAD"))
        notices.append(
            f"Assumed the commit {options.default_commit[:10]}, which is git's HEAD here"
            f"{', although there are uncommitted changes' if git.has_changes() else ''}. --commit names another."
            if options.default_commit
            else "There is no git HEAD here, so no commit is recorded and each addition is a point of its own. "
            "--commit names one."
        )
    commit = options.commit or options.default_commit
    committed_at = git.committed_at(commit) if commit else None
    options = replace(options, ordered_at=(committed_at or now).isoformat())
    with naming(name):
        commits = {completed(case, options)["commit"] for case in cases} - {None}
    notices += _assumptions(cases, options)
    return _File(name, kind, document(body, options), cases, fingerprint, notices, commits)


def _assumptions(cases: Sequence[Case], options: Options) -> list[str]:
    notices, name = [], options.file_name
    for flag in ("gpu", "commit"):
        given = getattr(options, flag)
        if own := given and sorted({getattr(case, flag) for case in cases} - {None, given}):
            notices.append(f"--{flag} {given} overrides {', '.join(own[:3])}, which {name} records.")
    if options.unit and (
        units := {case.unit for case in cases if case.unit and parse_unit(case.unit) != parse_unit(options.unit)}
    ):
        notices.append(f"{name} records its own unit ({', '.join(sorted(units))}), so --unit is not used there.")
    if not (options.operation or all(case.operation for case in cases)):
        notices.append(f"Assumed the operation {default_operation(options)}. --operation names another.")
    if options.format == "triton":
        providers = ", ".join(dict.fromkeys(str(case.implementation) for case in cases))
        notices.append(
            f"Took {', '.join(cases[0].axes)} for axes and {providers} for implementations. --axis names more axes."
        )
    if any(case.timer == "host_clock" for case in cases):
        notices.append(f"{name} has times from the host's clock, which may have caught only a kernel's launch.")
    return notices
