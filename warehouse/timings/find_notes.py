"""What is to be said about a search's rows."""

from collections.abc import Iterator, Sequence

from warehouse.core.units import readable_ns
from warehouse.core.wording import counted, joined, readable_axes, readable_values
from warehouse.kernels.families import sizes_of
from warehouse.kernels.ties import is_tie
from warehouse.timings.find import Found, FoundRow
from warehouse.timings.left_out import set_aside_sentence

BEATS_PEAK = "It beats its GPU's peak, so its GPU, sizes or time are probably wrong."
SPIKE = "It is a spike: far slower than the sizes on either side of it."
IN_CACHE = "It passes the memory's peak because its data fit in the cache."
NARROWED = "It passes its input's peak, which a kernel can do by computing in the narrower dtype."
INCOMPARABLE = (
    "Not strictly comparable: the rows are of several cohorts, which differ in shape, GPU, harness or timer. "
    "A rank holds only inside its cohort."
)


def opening_notes(found: Found) -> Iterator[str]:
    if found.synonyms:
        yield f"Took {', '.join(f'{name} for {axis}' for name, axis in found.synonyms.items())}."
    if found.missing:
        what = "No result" if found.rows[-1]["match"] == "nearest" else "No timing of a single case"
        yield f"{what} has exactly {' or '.join(map(readable_axes, found.missing))}. These are the nearest shapes."
    for family, axes in found.free_axes.items():
        yield f"These axes of {family} are still free, so the rows are only examples. Give each a value:"
        yield from (f"  {name}: {readable_values(values, 14)}" for name, values in axes.items())


def closing_notes(found: Found) -> Iterator[str]:
    cohorts = {(row["side"], row["comparison_key"]) for row in found.rows if not row["is_suite"]}
    if len(cohorts) > len({side for side, _ in cohorts}):
        yield INCOMPARABLE
    if any(row["is_suite"] for row in found.rows):
        yield "A suite's time covers all its cases, and cannot be set beside a case's."
    if found.unloaded:
        yield found.unloaded
    if found.set_aside:
        yield set_aside_sentence(found.set_aside)
    if found.older_left_out:
        more = counted(found.older_left_out, "more timing")
        yield f"Ranks also count older versions that were timed in the same way. --all-versions shows {more}."
    left_out = {"more cohort": found.cohorts_left_out, "more timing": found.timings_left_out}
    if more := joined(*(counted(count, noun) for noun, count in left_out.items() if count), by=" and "):
        verb = "match" if sum(left_out.values()) > 1 else "matches"
        yield f"{more} {verb}. Add filters, or raise {'--limit and --top' if found.timings_left_out else '--limit'}."


def where_mine_stands(rows: Sequence[FoundRow]) -> str:
    cases = [row for row in rows if row["match"] == "exact" and not row["is_suite"]]
    for place, row in enumerate(cases, 1):
        if not row["comparison_key"] and (mine := row["latency_ns"]):
            fastest = min(other["latency_ns"] for other in cases if other["comparison_key"] and other["latency_ns"])
            return joined(
                f"Yours would be {place} of the {len(cases)} shown,",
                f"at {mine / fastest:.2f} times the fastest other's time.",
                "That is a tie." if is_tie(mine, fastest) else None,
                "The harnesses differ, so that is an estimate.",
            )
    return "Yours is not placed, since no single case of exactly this shape has a time."


def remarks_on(row: FoundRow) -> list[str]:
    return list(_remarks(row)) if row["comparison_key"] else []


def _remarks(row: FoundRow) -> Iterator[str]:
    yield from (f"Flagged {flag['flag']}: {flag['explanation']}" for flag in row["flags"] or [])
    if row["is_suite"]:
        return
    if row["beats_peak"]:
        yield BEATS_PEAK
    if row["is_spike"]:
        yield SPIKE
    if row["caveat"]:
        yield row["caveat"]
    if (row["share_of_peak"] or 0) > 1 and not row["beats_peak"]:
        yield IN_CACHE if row["bound"] == "memory" else NARROWED
    if older := row["faster_version"]:
        yield f"The older {row['library']} {older} was faster here: {readable_ns(row['faster_version_ns'])}."
    if row["has_code"]:
        yield "`kwh show KEY --code` gives its code."
    shape = row["shape"] or {}
    sizes = sizes_of(row["canonical_family"], shape)
    options = {name: value for name, value in shape.items() if name not in sizes and value is not False}
    if options.pop("includes_quantisation", None):
        yield "The time includes quantising the input."
    if options:
        yield f"With {readable_axes(options)}."
