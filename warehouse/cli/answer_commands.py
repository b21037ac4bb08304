"""Commands that answer common questions without SQL."""

import difflib
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Annotated

import typer

from warehouse.answers import changes as changes_answer
from warehouse.answers import compare as compare_answer
from warehouse.answers import find as find_answer
from warehouse.answers import leaderboard as leaderboard_answer
from warehouse.answers.changes import parse_time
from warehouse.answers.lookup import code_of, look_up
from warehouse.answers.rights import label
from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.output import print_dicts, print_fields, print_json, print_table, printable, say
from warehouse.cli.show_command import print_code, print_labelled
from warehouse.database import Row, connect
from warehouse.errors import UsageError
from warehouse.units import readable_ns, readable_time, readable_value


@app.command(
    rich_help_panel=ASKING,
    epilog=examples(
        "kwh leaderboard", "kwh leaderboard trimul --division H100", "kwh leaderboard nvfp4_gemv --at 2025-11-20"
    ),
)
def leaderboard(
    context: typer.Context,
    board: Annotated[
        str | None, typer.Argument(metavar="BOARD", help="Without one, the boards are listed.", show_default=False)
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="DATE", help="As of this UTC date or time.")] = None,
    division: Annotated[str | None, typer.Option(help='Only this one, such as H100 or "B200 v1.1".')] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many places of each division.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """A board's standings: each author's best, by the upstream's own rule."""
    moment = parse_time(at, datetime.now(UTC)) if at else None
    caveats: list[Row] = []
    with connect(home_of(context).path) as connection:
        if board is None:
            found = leaderboard_answer.boards(connection)
        else:
            found = leaderboard_answer.leaderboard(connection, board, moment, division)
            found = [row for row in found if limit is None or row["rank"] <= limit]
            caveats = leaderboard_answer.caveats(connection)
    if form is not Format.TABLE:
        print_dicts(found, form)
        for explanation in leaderboard_answer.caveats_on(caveats, found) if caveats else []:
            say(f"Warning: {explanation}")
    elif board is None:
        print_labelled(
            ["source", "board", "divisions", "authors", "attempts", "deadline"],
            [
                [
                    r["source"],
                    r["board"],
                    ", ".join(r["divisions"]),
                    r["authors"],
                    r["attempts"],
                    readable_time(r["deadline"]),
                ]
                for r in found
            ],
            [_board_label(row) for row in found],
        )
    elif found:
        print_standings(found, caveats)
    else:
        say(f"{board} has no eligible result{f' by {readable_time(moment)} UTC' if moment else ''}.")


def _board_label(board: Row) -> str:
    labels = [f"{board['private_attempts']:,} private"] * bool(board["private_attempts"])
    return ", ".join(labels + ["terms not known"] * board["is_unlicensed"])


def print_standings(standings: Sequence[Row], caveats: Sequence[Row] = ()) -> None:
    for (source, board, division), group in groupby(
        standings, lambda row: (row["source"], row["board"], row["division"])
    ):
        entries = list(group)
        scored = ["SOL score"] if entries[0]["sol_score"] is not None else []
        print("\n" + printable(f"{board} on {division}"))
        print_labelled(
            ["rank", "author", *scored, "time", "submission", "submitted (UTC)"],
            [
                [r["rank"], r["author"], *(f"{r['sol_score'] or 0:.6f}" for _ in scored), readable_ns(r["latency_ns"]),
                 f"{source}:{r['submission_id']}", readable_time(r["submitted_at"])]
                for r in entries
            ],
            list(map(label, entries)),
        )  # fmt: skip
        for explanation in leaderboard_answer.caveats_on(caveats, entries):
            print(printable(f"Warning: {explanation}"))


@app.command(
    rich_help_panel=ASKING,
    epilog=examples(
        "kwh find gemm --gpu mi300x m=1024 n=1536 k=7168", "kwh find rmsnorm --dtype bf16 --licence apache"
    ),
)
def find(
    context: typer.Context,
    operation: Annotated[
        str, typer.Argument(metavar="OPERATION", help="A family, or part of an operation's name.", show_default=False)
    ],
    axes: Annotated[list[str] | None, typer.Argument(metavar="AXIS=VALUE", show_default=False)] = None,
    gpu: Annotated[str | None, typer.Option(help="Such as b200, mi300x or sm_90.")] = None,
    dtype: Annotated[str | None, typer.Option(help="An input's dtype, such as bf16 or fp8.")] = None,
    source: Annotated[str | None, typer.Option(help="Who measured it.")] = None,
    licence: Annotated[
        str | None, typer.Option("--licence", "--license", help="Part of the code's or the source's licence.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Runs for each cohort.")] = 3,
    limit: Annotated[int, typer.Option(min=1, help="Cohorts, the most contested first.")] = 10,
    form: FormatOption = Format.TABLE,
) -> None:
    """The fastest known kernels for an operation, cohort by cohort."""
    wanted = {}
    for axis in axes or []:
        name, _, value = axis.partition("=")
        if not (name and value):
            raise UsageError(f'"{axis}" is not an axis. Write it as in m=1024.')
        wanted[name.lower()] = value
    with connect(home_of(context).path) as connection:
        found = find_answer.find(
            connection, find_answer.Search(operation, wanted, gpu, dtype, source, licence, top, limit)
        )
    if any(run["match"] == "nearest" for run in found.runs):
        notice = printable(f"No result has exactly {' '.join(axes or [])}. These are the nearest shapes.")
        (print if form is Format.TABLE else say)(notice)
    if form is not Format.TABLE:
        print_dicts(found.runs, form)
    else:
        for _, group in groupby(found.runs, lambda run: run["comparison_key"]):
            _print_cohort(list(group), list(wanted))
    if found.cohorts_left_out:
        say(f"\n{found.cohorts_left_out:,} more cohorts match. Add filters, or raise --limit.")


def _print_cohort(runs: Sequence[Row], axes: Sequence[str]) -> None:
    first = runs[0]
    workload = first["workload"]
    if axes and workload.startswith("suite"):
        workload = f"a whole {workload}, one being " + " ".join(f"{axis}={first['axes'][axis]}" for axis in axes)
    elif any(f"{axis}=" not in workload.lower() for axis in axes):
        workload = " ".join(f"{axis}={value}" for axis, value in first["axes"].items())
    setting = [first["operation"], workload, "/".join(first["dtypes"]), first["gpu"], first["mode"], first["source"]]
    if first["division"] != first["gpu"]:
        setting[-1] += f" {first['division']}"
    print("\n" + printable(" · ".join(filter(None, setting))))
    print_labelled(
        ["rank", first["statistic"], "author", "written in", "run key"],
        [
            [f"{r['rank']} of {r['cohort_size']}", readable_ns(r["latency_ns"]), r["author"],
             ", ".join(r["techniques"] or [r["language"] or ""]), r["run_key"]]
            for r in runs
        ],
        list(map(label, runs)),
    )  # fmt: skip


@app.command(
    rich_help_panel=ASKING,
    epilog=examples("kwh compare sol:36577 sol:35829", "kwh compare kernelbot:3700 kernelbot:18667 --diff"),
)
def compare(
    context: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help="An id, as for `kwh show`.", show_default=False)],
    b: Annotated[str, typer.Argument(metavar="B", help="Another.", show_default=False)],
    diff: Annotated[bool, typer.Option("--diff", help="Compare the landed code too.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """How two results compare in each cohort that they share, and whether the gap is beyond the noise."""
    home = home_of(context)
    with connect(home.path) as connection:
        subjects = [look_up(connection, name) for name in (a, b)]
        difference = _diff(a, b, *(code_of(connection, home, subject) for subject in subjects)) if diff else None
        answer = compare_answer.compare(connection, *subjects)
    if form is Format.JSON:
        print_json(answer | ({"diff": difference} if diff else {}))
    elif form is Format.CSV:
        print_dicts(answer.get("cohorts", [answer]), form)
    else:
        _print_comparison(answer)
        if diff:
            print_code(f"\n{difference}" if difference else "\nThe code is identical.\n")


def _diff(a: str, b: str, ours: dict[str, str], theirs: dict[str, str]) -> str:
    pairs = [(*ours, *theirs)] if len(ours) == len(theirs) == 1 else [(name, name) for name in sorted({*ours, *theirs})]
    return "".join(
        f"{line}\n"
        for left, right in pairs
        for line in difflib.unified_diff(
            ours.get(left, "").splitlines(),
            theirs.get(right, "").splitlines(),
            f"{a}/{left}",
            f"{b}/{right}",
            lineterm="",
        )
    )


def _print_comparison(answer: Row) -> None:
    if not answer["comparable"]:
        print(printable(f"{answer['a']} and {answer['b']} are not comparable: they share no cohort."))
        print_fields("What differs", answer["differences"].items())
        return
    verdicts = {"within_noise": "within the noise", "beyond_noise": "beyond the noise", "unknown": "noise unknown"}
    pairs, ratio = answer["cohorts"], answer["ratio"]
    better, worse = (answer["a"], answer["b"]) if ratio >= 1 else (answer["b"], answer["a"])
    quality = "as lean" if pairs[0]["unit"] == "MiB" else "as fast"
    scope = f", by the geometric mean of {len(pairs)} cohorts" if len(pairs) > 1 else ""
    verdict = verdicts.get(answer["verdict"], "see each cohort for the noise")
    print(printable(f"{better} is {max(ratio, 1 / ratio):.3f}× {quality} as {worse}{scope}: {verdict}."), end="\n\n")

    def side(pair: Row, name: str) -> str:
        reason = pair[f"{name}_ineligible_reason"]
        return readable_value(pair[f"{name}_value"], pair["unit"]) + (f" ({reason})" if reason else "")

    print_table(
        ["workload", "gpu", "A", "B", "B / A", "noise", "verdict"],
        [
            [p["workload"], p["gpu"], side(p, "a"), side(p, "b"), f"{p['ratio']:.3f}",
             "" if p["noise"] is None else f"{p['noise']:.1%}", verdicts[p["verdict"]]]
            for p in pairs
        ],
    )  # fmt: skip


@app.command(
    rich_help_panel=ASKING,
    epilog=examples("kwh changes --since 7d", "kwh changes --since 2025-11-01 --until 2025-12-01 --upstream-time"),
)
def changes(
    context: typer.Context,
    since: Annotated[str, typer.Option(metavar="TIME", help="A UTC date or time, or a span such as 12h or 7d.")] = "7d",
    until: Annotated[str | None, typer.Option(metavar="TIME", show_default="now")] = None,
    upstream_time: Annotated[
        bool, typer.Option("--upstream-time", help="Go by when things happened, not by when they were landed here.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Of each kind.", show_default="15 in a table, else all")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """New runs, records, withdrawals and disqualifications between two times."""
    now = datetime.now(UTC)
    start, end = parse_time(since, now), parse_time(until, now) if until else now
    if start > end:
        raise UsageError("--since is later than --until.")
    with connect(home_of(context).path) as connection:
        found = changes_answer.changes(
            connection, start, end, upstream_time, limit or (15 if form is Format.TABLE else None)
        )
    if form is not Format.TABLE:
        print_dicts(found.latest, form)
        return
    names = {"new_run": "new runs", "record": "records", "withdrawn": "withdrawn", "disqualified": "disqualified"}
    counts = ", ".join(f"{found.counts[kind]:,} {name}" for kind, name in names.items())
    print(f"From {readable_time(start)} to {readable_time(end)} UTC: {counts}.")
    for kind, group in groupby(found.latest, lambda row: row["change"]):
        latest = list(group)
        print(
            f"\n{names[kind].capitalize()}"
            + (f": the latest {len(latest)}" if len(latest) < found.counts[kind] else "")
        )
        print_table(
            ["when (UTC)", "board", "division", "author", "value", "run key"],
            [
                [
                    readable_time(r["happened_at"]),
                    r["board"],
                    r["division"],
                    r["author"],
                    readable_value(r["value"], r["unit"]),
                    r["run_key"],
                ]
                for r in latest
            ],
        )
