"""`kwh show`: one record in full."""

import json
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from warehouse.answers.lookup import FORMS, code_of, look_up
from warehouse.answers.show import describe, manifests
from warehouse.answers.show_timing import timing
from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import print_code, print_dicts, print_fields, print_labelled, say
from warehouse.cli.shown_timing import print_notes, print_timing
from warehouse.database import Row
from warehouse.errors import WarehouseError
from warehouse.escaping import printable
from warehouse.own.notes import notes_on
from warehouse.rights import UNRECORDED, label
from warehouse.units import readable_ns, readable_time, readable_value


@app.command(
    rich_help_panel=ASKING,
    epilog=examples("kwh show kernelbot:3700", "kwh show sol:1451 --manifest", "kwh show f958fdfa --format json"),
)
def show(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help=f"A timing_key, or {FORMS}.", show_default=False)],
    manifest: Annotated[bool, typer.Option("--manifest", help="Print the canonical manifests, one a line.")] = False,
    source: Annotated[bool, typer.Option("--source", help="Print the landed code.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Everything about a timing, a run, an implementation or a submission."""
    home = home_of(context)
    with opened(home) as connection:
        if found := timing(connection, name):
            found["notes"] = notes_on(connection, [found])[0]
            _show_timing(found, manifest, source, form)
            return
        subject = look_up(connection, name)
        if manifest and form is Format.TABLE:
            for row in manifests(connection, subject):
                print(printable(row["manifest"]))
        elif manifest:
            print_dicts(manifests(connection, subject), form)
        if source:
            _print_code(code_of(connection, home, subject), form)
        if manifest or source:
            return
        described = describe(connection, subject, datetime.now(UTC).date())
        for row, notes in zip(described, notes_on(connection, described), strict=True):
            row["notes"] = notes
    if form is not Format.TABLE:
        print_dicts(described, form)
        return
    first = described[0]
    labels = sorted(set(map(label, described)))
    heading = [subject.name, first["author"], _all(described, "board"), first["title"]]
    heading += labels if len(labels) == 1 else [f"partly {text}" for text in labels if text]
    print(printable(" · ".join(filter(None, heading))))
    if len(subject.runs) == 1:
        _print_run(first)
    elif subject.runs:
        _print_runs(described)
    else:
        print_fields("No run", [(row["attempt_key"], row["status"]) for row in described])
    print_notes(described)
    _print_provenance(described)


def _show_timing(found: Row, manifest: bool, source: bool, form: Format) -> None:
    texts = found.pop("manifests")
    if source:
        raise WarehouseError(f"A timing has no code. Its kernel is {found['implementation']} of {found['library']}.")
    if manifest and form is Format.TABLE:
        print(*map(printable, texts.values()), sep="\n")
    elif manifest:
        print_dicts([{"kind": json.loads(t)["kind"], "digest": d, "manifest": t} for d, t in texts.items()], form)
    elif form is Format.TABLE:
        print_timing(found)
    else:
        print_dicts([found], form)


def _print_code(files: dict[str, str], form: Format) -> None:
    if form is not Format.TABLE:
        print_dicts([{"file_name": name, "code": text} for name, text in files.items()], form)
        return
    for name, text in files.items():
        if len(files) > 1:
            print(f"\n==> {printable(name)} <==")
        print_code(text)
    if sys.stdout.isatty():
        say("")


def _all(described: Sequence[Row], name: str) -> str:
    """A column's distinct values."""
    return ", ".join(dict.fromkeys(str(row[name]) for row in described if row.get(name) is not None))


def _rank(run: Row) -> str:
    return f"{run['rank']} of {run['cohort_size']}" if run["is_eligible"] else run["ineligible_reason"]


def _if(value: Any, form: str) -> str | None:
    return None if value is None else form.format(value)


def _print_run(run: Row) -> None:
    leader = f"{readable_ns(run['leader_latency_ns'])} by {run['leader_author']} ({run['leader_run_key']})"
    leader += ", private" if run["leader_is_private"] else ""
    print_fields(
        "Result",
        [
            ("value", run["statistic"] and f"{readable_value(run['value'], run['unit'])} ({run['statistic']})"),
            ("rank", _rank(run)),
            ("cohort's best", leader if run["leader_run_key"] else None),
            ("bound", run["bound_ns"] and f"{readable_ns(run['bound_ns'])} ({run['bound_method']})"),
            ("SOL score", _if(run["sol_score"], "{:.4f}")),
            ("board's score", run["score_seconds"] and readable_value(run["score_seconds"], "s")),
            ("speed-up", _if(run["speedup"], "{:.2f}× the reference")),
            ("reference", readable_ns(run["reference_latency_ns"])),
            ("cases faster", _if(run["cases_faster"], f"{{}}/{run['cases_total']}")),
            ("status", run["status"] + " (skipped: never run)" * run["is_skipped"]),
            ("observed", f"{readable_time(run['observed_at'])} UTC"),
            *((f"{m['metric']} {m['statistic']}", readable_value(m["value"], m["unit"])) for m in run["measurements"]),
            ("samples", run["sample_count"]),
            ("absolute error", run["max_absolute_error"]),
            ("relative error", run["max_relative_error"]),
        ],
    )
    print_fields("Flags", [(flag["flag"], flag["explanation"]) for flag in run["flags"]])
    workload = run["specs"]["workload"]
    tensors = workload.get("tensors", {})
    print_fields(
        "Workload",
        [
            ("operation", f"{run['operation']} ({run['family']}{'' if run['is_curated'] else ', uncurated'})"),
            ("shape", run["workload"]),
            *((name, f"{tensor.get('dtype')} {tensor.get('shape')}") for name, tensor in tensors.items()),
            *workload.get("correctness", {}).items(),
        ],
    )
    digests = ("run_key", "run_digest", "comparison_key", "operation_digest", "workload_digest")
    print_fields("Identity", [(name.removesuffix("_digest").replace("_", " "), run[name]) for name in digests])


def _print_runs(runs: Sequence[Row]) -> None:
    print(f"\n{len(runs)} runs, fastest first")
    print_labelled(
        ["value", "rank", "workload", "gpu", "observed", "run key"],
        [
            [
                readable_value(r["value"], r["unit"]),
                _rank(r),
                r["workload"],
                r["gpu"],
                readable_time(r["observed_at"])[:10],
                r["run_key"],
            ]
            for r in runs
        ],
        list(map(label, runs)),
    )
    print("\nRun digests")
    for run in runs:
        print(printable(f"  {run['run_key']}  {run['run_digest']}"))
    print_fields("Flags", dict.fromkeys((flag["flag"], flag["explanation"]) for run in runs for flag in run["flags"]))


def _print_provenance(described: Sequence[Row]) -> None:
    first = described[0]
    runs = [row for row in described if "run_key" in row]
    for run in {run["protocol_digest"]: run for run in runs}.values():
        spec = run["specs"]["protocol"]
        harness, measurement = spec.get("harness", {}), spec.get("measurement", {})
        print_fields(
            "Protocol",
            [
                ("harness", " ".join(filter(None, [harness.get("name"), harness.get("version")]))),
                ("timer", run["timer"] or measurement.get("timer")),
                ("harness period", run["harness_period"]),
                ("mode", run["mode"]),
                ("stated statistic", measurement.get("primaryStatistic")),
                ("checked against", spec.get("correctness", {}).get("reference")),
                ("family", spec.get("comparability", {}).get("family")),
                ("digest", run["protocol_digest"]),
            ],
        )
    for run in {run["environment_digest"]: run for run in runs}.values():
        print_fields(
            "Environment",
            [
                ("gpu", f"{run['gpu']} ({run['gpu_architecture']})"),
                ("division", run["division"]),
                *run["specs"]["environment"].get("software", {}).items(),
                *(run["labels"].items() if isinstance(run["labels"], dict) else []),
                ("digest", run["environment_digest"]),
            ],
        )
    code = (
        f"{first['line_count']:,} lines, {first['size_bytes']:,} bytes"
        if first["line_count"] is not None
        else "not landed"
    )
    print_fields(
        "Implementation",
        [
            ("name", _all(described, "implementation")),
            ("author", f"{first['author']} ({first['author_key']})"),
            ("submission", first["submission_id"]),
            ("operation", _all(described, "operation")),
            ("language", _all(described, "language")),
            ("techniques", ", ".join(first.get("techniques") or [])),
            ("dtypes", ", ".join(sorted({dtype for run in runs for dtype in run["dtypes"]}))),
            ("file", first["file_name"]),
            ("code", code),
            ("code sha256", first["code_sha256"]),
            ("code licence", _all(described, "code_licence") or "unknown"),
            *(("digest", digest) for digest in dict.fromkeys(run["implementation_digest"] for run in runs)),
        ],
    )
    labels = dict.fromkeys(map(label, described))
    for text in labels:
        title = f"Source ({text or 'public'})" if len(labels) > 1 else "Source"
        _print_source(title, [row for row in described if label(row) == text])


def _print_source(title: str, described: Sequence[Row]) -> None:
    first = described[0]
    print_fields(
        title,
        [
            ("evidence", _all(described, "evidence")),
            ("disqualified", first["disqualification_reason"]),
            ("landed from", _all(described, "origin")),
            ("first seen", f"{readable_time(first['first_seen_at'])} UTC"),
            ("last seen", f"{readable_time(first['last_seen_at'])} UTC"),
            *((name, first[name]) for name in ("licence", "attribution", "rights", "citation")),
            ("caution", UNRECORDED if first["is_private"] is None else None),
        ],
    )
