"""Printing a board's standings."""

from collections.abc import Sequence
from itertools import groupby

from warehouse.cli.output import print_labelled
from warehouse.contests import leaderboard as leaderboard_answer
from warehouse.core import older
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_ns, readable_time
from warehouse.rights import label


def print_standings(standings: Sequence[Row], caveats: Sequence[Row] = ()) -> None:
    for (source, board, division), group in groupby(
        standings, lambda row: (row["source"], row["board"], row["division"])
    ):
        entries = list(group)
        scored = [str(title) for title in [older.ranked_by(entries[0])] if title != "time"]
        deadline = entries[0]["deadline"] and f" (deadline {readable_time(entries[0]['deadline'])} UTC)"
        flagged = ["flags"] * any(entry["flags"] for entry in entries)
        print("\n" + printable(f"{board} on {division}{deadline or ''}"))
        print_labelled(
            ["rank", "author", *scored, "time", "submission", "submitted (UTC)", *flagged],
            [
                [r["rank"], r["author"], *(_score(r) for _ in scored), readable_ns(r["latency_ns"]),
                 f"{source}:{r['submission_id']}", readable_time(r["submitted_at"]),
                 *(flag_names(r) for _ in flagged)]
                for r in entries
            ],
            list(map(label, entries)),
        )  # fmt: skip
        for flag in entries[0]["flags"]:
            print(printable(f"The leader is flagged {flag['flag']}: {flag['explanation']}"))
        for explanation in leaderboard_answer.caveats_on(caveats, entries):
            print(printable(f"Warning: {explanation}"))


def flag_names(row: Row) -> str:
    return ", ".join(flag["flag"] for flag in row["flags"] or [])


def print_serving(results: Sequence[Row]) -> None:
    for (board, version, division), group in groupby(results, lambda r: (r["board"], r["round"], r["division"])):
        entries = list(group)
        print("\n" + printable(f"{board}, {division}, round {version}"))
        print_labelled(
            ["tokens/s", "submitter", "accelerator", "count", "rank on that hardware", "entry"],
            [
                [f"{r['value']:,.10g}", r["submitter"], r["accelerator"], r["total_accelerators"],
                 f"{r['rank']} of {r['cohort_size']}", r["entry_id"]]
                for r in entries
            ],
            list(map(label, entries)),
        )  # fmt: skip
    print("\nSorted by throughput, as published. Only results on the same hardware are ranked against each other.")


def _score(standing: Row) -> str:
    score = standing.get("standing_score", standing["sol_score"]) or 0
    return f"{score:.6f}" if abs(score) < 10 else f"{score:,.1f}"
