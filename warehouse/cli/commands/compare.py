"""`kwh compare`."""

from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import print_code, print_dicts, print_fields, print_json, print_table
from warehouse.contests.diffs import code_diff
from warehouse.contests.lookup import code_of, look_up
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import NS_PER_UNIT, readable_value
from warehouse.timings import compare as compare_answer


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
    with opened(home) as connection:
        subjects = [look_up(connection, name) for name in (a, b)]
        difference = code_diff(a, b, *(code_of(connection, home, subject) for subject in subjects)) if diff else None
        answer = compare_answer.compare(connection, *subjects)
    if form is Format.JSON:
        print_json(answer | ({"diff": difference} if diff else {}))
    elif form is Format.CSV:
        print_dicts(answer.get("cohorts", [answer]), form)
    else:
        _print_comparison(answer)
        if diff:
            print_code(f"\n{difference}" if difference else "\nThe code is identical.\n")


def _print_comparison(answer: Row) -> None:
    if not answer["comparable"]:
        print(printable(f"{answer['a']} and {answer['b']} are not comparable: they share no cohort."))
        print_fields("What differs", answer["differences"].items())
        return
    verdicts = {"within_noise": "within the noise", "beyond_noise": "beyond the noise", "unknown": "noise unknown"}
    pairs, ratio = answer["cohorts"], answer["ratio"]
    better, worse = (answer["a"], answer["b"]) if ratio >= 1 else (answer["b"], answer["a"])
    quality = "as lean" if pairs[0]["unit"] == "MiB" else "as fast" if pairs[0]["unit"] in NS_PER_UNIT else "as good"
    scope = f", by the geometric mean of {len(pairs)} cohorts" if len(pairs) > 1 else ""
    verdict = verdicts.get(answer["verdict"], "see each cohort for the noise")
    print(printable(f"{better} is {max(ratio, 1 / ratio):.3f}× {quality} as {worse}{scope}: {verdict}."), end="\n\n")

    def side(pair: Row, name: str) -> str:
        reason = pair[f"{name}_ineligible_reason"]
        return readable_value(pair[f"{name}_value"], pair["unit"]) + (f" ({reason})" if reason else "")

    print_table(
        ["workload", "gpu", "A", "B", "A / B" if pairs[0]["higher_is_better"] else "B / A", "noise", "from", "verdict"],
        [
            [p["workload"], p["gpu"], side(p, "a"), side(p, "b"), f"{p['ratio']:.3f}",
             "" if p["noise"] is None else f"{p['noise']:.1%}", _basis(p), verdicts[p["verdict"]]]
            for p in pairs
        ],
    )  # fmt: skip
    for name in "ab":
        for flag, text in dict.fromkeys((f["flag"], f["explanation"]) for pair in pairs for f in pair[f"{name}_flags"]):
            print(printable(f"{name.upper()} is flagged {flag}: {text}"))


def _basis(pair: Row) -> str:
    if pair["noise_samples"]:
        where = "in the cohort" if pair["noise_basis"] == "cohort" else "on the runner"
        return f"{pair['noise_samples']:,} repeats {where}"
    return "" if pair["noise"] is None else "reported margins"
