"""Two results side by side. Only runs of one cohort are ever compared."""

import json
import statistics
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from warehouse.contests.flags import Flag, flags_by
from warehouse.contests.lookup import Subject, dimensions, rows_by
from warehouse.core.database import Connection, Row, rows
from warehouse.core.units import NS_PER_UNIT

SHOWN_DIFFERENCES = 4
VERDICTS = {"within_noise": "within the noise", "beyond_noise": "beyond the noise"}


def compared(connection: Connection, a: Subject, b: Subject) -> Row:
    """`ratio` is above 1 where A is better: B's value over A's, or the reverse where higher is better."""
    ours, theirs = _best_by_cohort(a), _best_by_cohort(b)
    shared = [key for key in ours if key in theirs]
    if unknown := [ours[key]["metric"] for key in shared if ours[key]["higher_is_better"] is None]:
        differences = {"metric": f"it is not known whether more or less {unknown[0]} is better"}
        return {"a": a.name, "b": b.name, "comparable": False, "verdict": "not comparable", "differences": differences}
    if not shared:
        if ours and theirs:
            differences = _differences(connection, *min(product(ours.values(), theirs.values()), key=_digests_apart))
        else:
            empty = b if ours else a
            differences = {"value": f"{empty.name} has none: its status is {empty.attempts[0]['status']}"}
        return {"a": a.name, "b": b.name, "comparable": False, "verdict": "not comparable", "differences": differences}
    noise = {row["comparison_key"]: row for row in rows_by(connection, "cohort_noise", "comparison_key", shared)}
    flags = flags_by(connection, "run_key", [side[key]["run_key"] for side in (ours, theirs) for key in shared])
    pairs = [_pair(connection, ours[key], theirs[key], noise.get(key, {}), flags) for key in shared]
    verdicts = {pair["verdict"] for pair in pairs}
    return {
        "a": a.name,
        "b": b.name,
        "comparable": True,
        "ratio": statistics.geometric_mean(pair["ratio"] for pair in pairs),
        "verdict": verdicts.pop() if len(verdicts) == 1 else "mixed",
        "cohorts": pairs,
    }


def notes_on_comparison(row: Row) -> Iterator[str]:
    """The verdict, and then the flags."""
    if not row["comparable"]:
        yield f"{row['a']} and {row['b']} are not comparable: they share no cohort."
        return
    pairs, ratio, unit = row["cohorts"], row["ratio"], row["cohorts"][0]["unit"]
    better, worse = (row["a"], row["b"]) if ratio >= 1 else (row["b"], row["a"])
    quality = "as lean" if unit == "MiB" else "as fast" if unit in NS_PER_UNIT else "as good"
    scope = f", by the geometric mean of {len(pairs)} cohorts" if pairs[1:] else ""
    verdict = VERDICTS.get(row["verdict"], "see each cohort for the noise")
    yield f"{better} is {max(ratio, 1 / ratio):.3f}× {quality} as {worse}{scope}: {verdict}."
    for side in "ab":
        flags = (flag for pair in pairs for flag in pair[f"{side}_flags"])
        yield from dict.fromkeys(f"{side.upper()} is flagged {flag['flag']}: {flag['explanation']}" for flag in flags)


def _best_by_cohort(subject: Subject) -> dict[str, Row]:
    best: dict[str, Row] = {}
    for run in sorted(subject.runs, key=lambda run: not run["is_eligible"]):
        if run["value"] and run["value"] > 0:
            best.setdefault(run["comparison_key"], run)
    return best


def _digests_apart(pair: tuple[Row, Row]) -> int:
    return sum(pair[0][name] != pair[1][name] for name in pair[0] if name.endswith("_digest"))


def _pair(connection: Connection, one: Row, other: Row, repeats: Row, flags: Mapping[str, list[Flag]]) -> Row:
    low, high = sorted((one["value"], other["value"]))
    # The warehouse's own macros, so that this agrees with the table leads.
    (judged,) = rows(
        connection,
        """
        select noise, noise_verdict($5, noise) as verdict, known is null as is_noise_assumed
        from (select greatest($1::double, combined_margin($2::double, $3::double, $4::double)) as known),
            (select coalesce(known, default_noise()) as noise)
        """,
        [repeats.get("repeat_noise"), low, one["margin"], other["margin"], high / low - 1],
    )
    sides = {
        f"{side}_{name}": run[name]
        for side, run in (("a", one), ("b", other))
        for name in ("run_key", "value", "ineligible_reason")
    }
    return (
        {name: one[name] for name in ("comparison_key", "workload", "gpu", "unit", "higher_is_better")}
        | sides
        | {
            "ratio": (one["value"] / other["value"] if one["higher_is_better"] else other["value"] / one["value"]),
            **judged,
            **{name: repeats.get(name) for name in ("noise_samples", "noise_basis")},
            "a_flags": flags[one["run_key"]],
            "b_flags": flags[other["run_key"]],
        }
    )


def _differences(connection: Connection, one: Row, other: Row) -> dict[str, str]:
    known, found = dimensions(connection, [one, other]), {}
    if one["operation_digest"] != other["operation_digest"]:
        found["operation"] = f"{one['operation']} against {other['operation']}"
    for part in ("workload", "protocol", "environment"):
        if one[f"{part}_digest"] == other[f"{part}_digest"]:
            continue
        left, right = (
            dict(leaves(json.loads(known[run[f"{part}_digest"]]["manifest"])["spec"])) for run in (one, other)
        )
        paths = [path for path in {**left, **right} if left.get(path) != right.get(path)]
        if part == "workload" and one["workload"] != other["workload"]:
            found[part] = f"{one['workload']} against {other['workload']}"
        elif part == "workload" and "operation" in found:
            found[part] = "it belongs to the other operation"
        else:
            paths.sort(key=lambda path: len(f"{left.get(path)}{right.get(path)}") > 80)
            found[part] = "; ".join(
                f"{path} {str(left.get(path, 'absent'))[:60]} against {str(right.get(path, 'absent'))[:60]}"
                for path in paths[:SHOWN_DIFFERENCES]
            )
    metrics = [f"{run['statistic']} {run['metric']} in {run['unit']}" for run in (one, other)]
    return found | ({"metric": " against ".join(metrics)} if metrics[0] != metrics[1] else {})


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}" if path else key)
    else:
        yield path, value
