"""Printing a board's standings."""

from collections.abc import Sequence
from itertools import groupby

from warehouse import older
from warehouse.answers import leaderboard as leaderboard_answer
from warehouse.cli.output import print_labelled
from warehouse.database import Row
from warehouse.escaping import printable
from warehouse.rights import label
from warehouse.units import readable_ns, readable_time


def print_standings(standings: Sequence[Row], caveats: Sequence[Row] = ()) -> None:
    for (source, board, division), group in groupby(
        standings, lambda row: (row["source"], row["board"], row["division"])
    ):
        entries = list(group)
        scored = [str(title) for title in [older.ranked_by(entries[0])] if title != "time"]
        print("\n" + printable(f"{board} on {division}"))
        print_labelled(
            ["rank", "author", *scored, "time", "submission", "submitted (UTC)"],
            [
                [r["rank"], r["author"], *(_score(r) for _ in scored), readable_ns(r["latency_ns"]),
                 f"{source}:{r['submission_id']}", readable_time(r["submitted_at"])]
                for r in entries
            ],
            list(map(label, entries)),
        )  # fmt: skip
        for explanation in leaderboard_answer.caveats_on(caveats, entries):
            print(printable(f"Warning: {explanation}"))


def _score(standing: Row) -> str:
    score = standing.get("standing_score", standing["sol_score"]) or 0
    return f"{score:.6f}" if abs(score) < 10 else f"{score:,.1f}"
