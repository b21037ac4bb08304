"""Printing the boards, and a board's standings."""

from collections.abc import Sequence
from itertools import groupby

from warehouse.cli.output import Cells, print_cells
from warehouse.contests.flags import Flag
from warehouse.contests.leaderboard import Board, Standing
from warehouse.contests.serving import ServingResult
from warehouse.core.escaping import printable
from warehouse.core.units import readable_ns, readable_time
from warehouse.core.wording import joined
from warehouse.rights import label


def print_boards(boards: Sequence[Board]) -> None:
    print_cells(list(map(_board, boards)))


def print_standings(standings: Sequence[Standing]) -> None:
    for _, (leader, *others) in groupby(standings, lambda row: (row["source"], row["board"], row["division"])):
        deadline = f" (deadline {readable_time(leader['deadline'])} UTC)" if leader["deadline"] else ""
        print("\n" + printable(f"{leader['board']} on {leader['division']}{deadline}"))
        print_cells(list(map(_standing, [leader, *others])))
        for flag in leader["flags"]:
            print(printable(f"The leader is flagged {flag['flag']}: {flag['explanation']}"))
        for caveat in leader["caveats"]:
            print(printable(f"Warning: {caveat}"))


def print_serving(results: Sequence[ServingResult]) -> None:
    for (board, version, division), group in groupby(results, lambda r: (r["board"], r["round"], r["division"])):
        print("\n" + printable(f"{board}, {division}, round {version}"))
        print_cells(list(map(_serving, group)))
    print()


def flag_names(flags: Sequence[Flag] | None) -> str:
    return ", ".join(flag["flag"] for flag in flags or [])


def _board(row: Board) -> Cells:
    private = f"{row['private_attempts']:,} private" if row["private_attempts"] else None
    return {
        "source": row["source"],
        "board": row["board"],
        "divisions": ", ".join(row["divisions"]),
        "authors": row["authors"],
        "attempts": row["attempts"],
        "deadline": readable_time(row["deadline"]),
        "rights": joined(private, label(row), by=", "),
    }


def _standing(row: Standing) -> Cells:
    score = row["standing_score"] or 0
    return {
        "rank": row["rank"],
        "author": row["author"],
        row["ranked_by"]: f"{score:.6f}" if abs(score) < 10 else f"{score:,.1f}",
        "time": readable_ns(row["latency_ns"]),  # In the score's place, on a board that ranks by time.
        "submission": f"{row['source']}:{row['submission_id']}",
        "submitted (UTC)": readable_time(row["submitted_at"]),
        "flags": flag_names(row["flags"]),
        "rights": label(row),
    }


def _serving(row: ServingResult) -> Cells:
    return {
        "tokens/s": f"{row['value']:,.10g}",
        "submitter": row["submitter"],
        "accelerator": row["accelerator"],
        "count": row["total_accelerators"],
        "rank on that hardware": f"{row['rank']} of {row['cohort_size']}",
        "entry": row["entry_id"],
        "rights": label(row),
    }
