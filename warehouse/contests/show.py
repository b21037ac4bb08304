"""One run, implementation or submission in full."""

import json
from collections import defaultdict
from datetime import date

from warehouse.contests.doubts import comparability, correctness, licence_verdict, partial_cohorts
from warehouse.contests.lookup import DIMENSIONS, Subject, dimensions, rows_by
from warehouse.core.database import Connection, Row, rows
from warehouse.core.wording import joined
from warehouse.rights import terms_of, with_rights


def describe(connection: Connection, subject: Subject, today: date) -> list[Row]:
    """Each run with its attempt, flags, measurements, manifests' facts and terms; a lone attempt if it has no run."""
    keys = [run["run_key"] for run in subject.runs]
    terms = {row["source"]: row for row in rows(connection, "from dim_sources")}
    attempts = {attempt["attempt_key"]: attempt for attempt in with_rights(connection, subject.attempts)}
    known = dimensions(connection, subject.runs)
    facts = {row["run_key"]: row for row in rows_by(connection, "fact_runs", "run_key", keys)}
    cohorts = [run["comparison_key"] for run in subject.runs]
    leads = {row["comparison_key"]: row for row in rows_by(connection, "headroom", "comparison_key", cohorts)}
    leaders = with_rights(
        connection, rows_by(connection, "fact_runs", "run_key", [r["run_key"] for r in leads.values()])
    )
    is_private = {run["run_key"]: run["is_private"] for run in leaders}
    sizes = rows_by(connection, "source_files", "code_sha256", [attempt["code_sha256"] for attempt in subject.attempts])
    files = {row["code_sha256"]: row for row in sizes}
    listed: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for table, names in {
        "flags": ("flag", "explanation"),
        "fact_measurements": ("metric", "statistic", "value", "unit"),
    }.items():
        for row in sorted(rows_by(connection, table, "run_key", keys), key=lambda row: str([row[n] for n in names])):
            listed[table, row["run_key"]].append({name: row[name] for name in names})

    partial = partial_cohorts(connection, subject.runs)
    failed = [key for key, attempt in attempts.items() if attempt["status"] != "passed"]
    failures = {row["attempt_key"]: row for row in rows_by(connection, "failures", "attempt_key", failed)}

    def of_attempt(attempt: Row, digest: str | None) -> Row:
        source, file = terms[attempt["source"]], files.get(attempt["code_sha256"], {})
        what = joined(attempt["board"], attempt["submission_id"] and f"submission {attempt['submission_id']}")
        # The dataset lacks an unlicensed board, so its rows are cited from the site.
        own = terms_of(attempt, terms[attempt["origin"]] if attempt["is_unlicensed"] else source)
        place = joined(own["attribution"], own["url"], digest, by=", ")
        citation = f"{attempt['author']}, {what}, {attempt['submitted_at']:%Y-%m-%d}. {place}. Accessed {today}."
        return {
            **attempt,
            "labels": json.loads(attempt["labels"] or "{}"),
            **{name: file.get(name) for name in ("size_bytes", "line_count")},
            "title": source["title"],
            "run_title": joined(attempt["author"], attempt["board"], attempt["division"], by=" · "),
            **{name: failures.get(attempt["attempt_key"], {}).get(name) for name in ("cause", "error_text")},
            **own,
            "citation": None if attempt["is_private"] else citation,
        }

    def of_run(run: Row) -> Row:
        lead, fact = leads.get(run["comparison_key"], {}), facts[run["run_key"]]
        attempt = attempts[run["attempt_key"]]
        specs = {name: json.loads(known[run[f"{name}_digest"]]["manifest"])["spec"] for name in DIMENSIONS}
        if attempt["is_private"]:
            # The manifest names the source's licence only so that the digest is the same wherever the code is seen.
            specs["implementation"].pop("licensing", None)
        return {
            **of_attempt(attempt, run["run_digest"]),
            **run,
            "is_private": attempt["is_private"],
            **{name: fact[name] for name in ("reference_latency_ns", "max_absolute_error", "max_relative_error")},
            **{f"leader_{name}": lead.get(name) for name in ("run_key", "author", "latency_ns")},
            "leader_is_private": is_private.get(lead.get("run_key")),
            **{name: lead.get(name) for name in ("bound_ns", "bound_method", "work_bound_ns")},
            "code_licence": None if attempt["is_private"] else known[run["implementation_digest"]]["licence"],
            "flags": listed["flags", run["run_key"]],
            "measurements": listed["fact_measurements", run["run_key"]],
            "specs": specs,
            "description": known[run["operation_digest"]]["description"],
            "correctness": correctness(run | fact, specs),
            "comparability": comparability(specs),
            "why_partial": partial[run["comparison_key"]],
        }

    described = [of_run(run) for run in subject.runs] or [of_attempt(attempt, None) for attempt in attempts.values()]
    return [row | {"licence_verdict": licence_verdict(row), "id": subject.name} for row in described]


def manifests_of(connection: Connection, subject: Subject) -> dict[str, str]:
    """By digest."""
    keys = [run["run_key"] for run in subject.runs]
    texts = {row["run_digest"]: row["manifest"] for row in rows_by(connection, "run_manifests", "run_key", keys)}
    texts = {run["run_digest"]: texts[run["run_digest"]] for run in subject.runs}
    return texts | {digest: row["manifest"] for digest, row in dimensions(connection, subject.runs).items()}
