"""Printing runs and attempts for `kwh show`."""

import shlex
import textwrap
from collections.abc import Sequence
from typing import Any

from warehouse.cli.output import Cells, print_cells, print_fields
from warehouse.cli.render_timing import print_notes
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_ns, readable_time, readable_value
from warehouse.core.wording import joined
from warehouse.rights import UNRECORDED, label


def print_subject(described: Sequence[Row]) -> None:
    first, labels = described[0], sorted(set(map(label, described)))
    labels = labels if len(labels) == 1 else [f"partly {text}" for text in labels if text]
    print(
        printable(
            joined(first["id"], first["author"], _distinct(described, "board"), first["title"], *labels, by=" · ")
        )
    )
    titles = [("title", title) for title in dict.fromkeys(row["run_title"] for row in described)]
    print_fields("What it is", [*titles, ("problem", (first.get("description") or "")[:400])])
    if "run_key" not in first:
        print_fields("No run", [(row["attempt_key"], row["status"]) for row in described])
    elif described[1:]:
        _print_runs(described)
    else:
        _print_run(first)
    _print_doubts(described)
    print_notes(described)
    _print_provenance(described)


def _print_doubts(described: Sequence[Row]) -> None:
    said = [(name, row.get(name)) for name in ("correctness", "comparability") for row in described]
    said += [("partial cohort", why) for row in described for why in row.get("why_partial", [])]
    print_fields("Before you quote it", dict.fromkeys(said))
    for cause, text in dict.fromkeys((row["cause"], row["error_text"]) for row in described if row["cause"]):
        print(f"\nFailure: {cause.replace('_', ' ')}")
        if text:
            print(textwrap.indent(printable(text.replace("\r\n", "\n"), keep="\n"), "  | ", lambda line: True))


def _distinct(described: Sequence[Row], name: str) -> str:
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
            ("bound", run["work_bound_ns"] and f"{readable_ns(run['work_bound_ns'])} ({run['bound_method']})"),
            ("with launches", readable_ns(run["bound_ns"]) if run["bound_ns"] != run["work_bound_ns"] else None),
            ("SOL score", _if(run["sol_score"], "{:.4f}")),
            ("board's score", run["score_seconds"] and readable_value(run["score_seconds"], "s")),
            ("speed-up", _if(run["speedup"], "{:.2f}× the reference")),
            ("reference", readable_ns(run["reference_latency_ns"])),
            ("cases faster", _if(run["cases_faster"], f"{{}}/{run['cases_total']}")),
            ("status", f"{run['status']} (skipped: never run)" if run["is_skipped"] else run["status"]),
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
    def cells(run: Row) -> Cells:
        result = {"value": readable_value(run["value"], run["unit"]), "rank": _rank(run), "workload": run["workload"]}
        observed = readable_time(run["observed_at"])[:10]
        return {**result, "gpu": run["gpu"], "observed": observed, "run key": run["run_key"], "rights": label(run)}

    print(f"\n{len(runs)} runs, fastest first")
    print_cells(list(map(cells, runs)))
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
                ("harness", joined(harness.get("name"), harness.get("version"))),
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
    code = _if(first["line_count"], f"{{:,}} lines, {first['size_bytes'] or 0:,} bytes") or "not landed"
    print_fields(
        "Implementation",
        [
            ("name", _distinct(described, "implementation")),
            ("author", f"{first['author']} ({first['author_key']})"),
            ("submission", first["submission_id"]),
            ("operation", _distinct(described, "operation")),
            ("language", _distinct(described, "language")),
            ("techniques", ", ".join(first.get("techniques") or [])),
            ("dtypes", ", ".join(sorted({dtype for run in runs for dtype in run["dtypes"]}))),
            ("file", first["file_name"]),
            ("code", code),
            ("to read it", first["code_sha256"] and f"kwh show {shlex.quote(first['id'])} --source"),
            ("code sha256", first["code_sha256"]),
            ("code licence", _distinct(described, "code_licence") or "unknown"),
            ("verdict", _distinct(described, "licence_verdict")),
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
            ("evidence", _distinct(described, "evidence")),
            ("disqualified", first["disqualification_reason"]),
            ("landed from", _distinct(described, "origin")),
            ("first seen", f"{readable_time(first['first_seen_at'])} UTC"),
            ("last seen", f"{readable_time(first['last_seen_at'])} UTC"),
            *((name, first[name]) for name in ("licence", "attribution", "rights", "citation")),
            ("caution", UNRECORDED if first["is_private"] is None else None),
        ],
    )
