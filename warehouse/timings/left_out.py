"""Saying what an answer lacks: the filter that emptied it, the rows that were set aside, and the values that exist."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from warehouse.core.database import Connection, Row, column
from warehouse.core.wording import counted, joined, readable_values, suggestion
from warehouse.errors import WarehouseError
from warehouse.kernels.macros import PEAK_MARGIN
from warehouse.kernels.names import meaning_of
from warehouse.timings.candidates import Candidates
from warehouse.timings.find_timings import axis_of
from warehouse.timings.search import Search
from warehouse.timings.unloaded import how_to_load

FILTERS = ("gpu", "source", "library", "version", "dtype", "licence")
DTYPE_AS_TYPED = "case when dtype = 'fp8_e4m3' and scaling = 'block' then 'fp8_block' else dtype end"
MOST_NAMED = 3


def why_nothing(found: Candidates, asked: Search) -> WarehouseError:
    sentences = (str(_cause(found, asked)), how_to_load(found.connection, asked.gpu))
    return WarehouseError(joined(*sentences))


def _cause(found: Candidates, asked: Search) -> WarehouseError:
    connection, name = found.connection, asked.operation
    if name and not (found.named or found.timings.is_named):
        if meaning_of(name):
            return WarehouseError(f'The warehouse has no "{name}" result. Run `kwh refresh`.')
        names = "select distinct unnest([family, operation]) from dim_operations where family is not null"
        hint = suggestion(name.lower(), column(connection, names), "See `kwh list operations`.")
        return WarehouseError(f'No operation is called "{name}". {hint}')

    passed, before = list[str](), Candidates(connection, search := Search(name))
    for option in (option for option in FILTERS if getattr(asked, option)):
        search, typed = replace(search, **{option: getattr(asked, option)}), f"--{option} {getattr(asked, option)}"
        if not (after := Candidates(connection, search)).exist():
            return _emptied(name, typed, passed, _values(before, option), after.timings.tally({})[1])
        passed, before = [*passed, typed], after

    axes, wanted = before.timings.axis_names(), found.search.asked
    if not any(set(wanted) <= {*names, "window"} for names in [axes, *(case["known"] for case in before.cases)]):
        axes |= {axis for case in before.cases for axis in case["known"]}
        lacking = [axis for axis in wanted if axis not in axes] or wanted
        known = ", ".join(sorted(axes)[:40]) or "none"
        return WarehouseError(f'No "{name}" result has the axes {", ".join(lacking)}. They have: {known}.')

    for limit in found.search.ranges:
        if not (after := Candidates(connection, search := replace(search, ranges=[*search.ranges, limit]))).exist():
            sizes = {*before.timings.values(axis_of(limit.axis)), *(c["known"].get(limit.axis) for c in before.cases)}
            return _emptied(name, str(limit), passed, sizes - {None}, after.timings.tally({})[1])
        passed, before = [*passed, str(limit)], after
    needed, aside = ", ".join(wanted) or "a rank", set_aside_sentence(found.timings.tally({})[1])
    return WarehouseError(f'No "{name}" result passes these filters and has {needed}. {aside}'.strip())


def _emptied(
    name: str, typed: str, passed: Sequence[str], values: Iterable[Any], aside: Sequence[Row]
) -> WarehouseError:
    among = f"With {' '.join(passed)}, these" if passed else "These"
    what = f'"{name}" result' if name else "result"
    sentences = [f"No {what} passes these filters: {typed} leaves none.", set_aside_sentence(aside)]
    return WarehouseError(joined(*sentences, f"{among} exist: {readable_values(values, 40)}."))


def _values(found: Candidates, option: str) -> set[str]:
    if option == "licence":
        query = "select licence from dim_sources where source in (select unnest(?::varchar[])) and licence is not null"
        return set(column(found.connection, query, [sorted(_values(found, "source"))]))
    values = set(found.timings.values(DTYPE_AS_TYPED if option == "dtype" else option))
    if option in ("library", "version"):
        return values | _of_runs(found.connection, option, found.cases)
    if option == "dtype":
        return values.union(*map(dtypes_of, found.cases))
    return values | {case[option] for case in found.cases}


def dtypes_of(case: Row) -> list[str]:
    return [case["dtype"]] if case["dtype"] else list(case["dtypes"] or [])


def _of_runs(connection: Connection, option: str, cases: Sequence[Row]) -> set[str]:
    query = f"""
        select distinct {option} from fact_runs join dim_implementations using (implementation_digest)
        where comparison_key in (select unnest(?::varchar[])) and {option} is not null
    """
    return set(column(connection, query, [[case["comparison_key"] for case in cases]]))


def set_aside_sentence(groups: Sequence[Row]) -> str:
    if not groups:
        return ""
    count, impossible = (sum(group[key] for group in groups) for key in ("timings", "impossible"))
    reasons = {
        f"over {PEAK_MARGIN - 1:.0%} beyond the GPU's peak (IMPOSSIBLE)": impossible,
        "from a table that is broken (SUSPECT_TABLE)": count - impossible,
    }
    why = " and ".join(f"{n:,} {'is' if n == 1 else 'are'} {reason}" for reason, n in reasons.items() if n)
    makers = list(dict.fromkeys(f"{g['library']} {g['version'] or ''}".strip() for g in groups))
    named = ", ".join(makers[:MOST_NAMED]) + (" and others" if makers[MOST_NAMED:] else "")
    return (
        f"Left out {counted(count, 'timing')} of {named} that cannot be trusted: {why}. "
        f"See the table timing_faults, or `kwh show {groups[0]['timing_key']}`."
    )
