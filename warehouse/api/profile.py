"""Where does this trace's time go, and what is slow?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from warehouse.api.answer import Answer, Place, opened
from warehouse.errors import UsageError
from warehouse.home import Location
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.checkpoints.files import Named
from warehouse.workloads.costs import Costs
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.named_model import named_model
from warehouse.workloads.traces import changes
from warehouse.workloads.traces.events import read_trace
from warehouse.workloads.traces.graphs import Served, match_graphs
from warehouse.workloads.traces.operations import Sorted, added_up, sort_work
from warehouse.workloads.traces.profile import ProfileRow, notes_on_profile, profile_rows
from warehouse.workloads.traces.timeline import CategoryRow, Split, advice, in_words, split_of, untimed_note


@dataclass(frozen=True)
class Diagnosis(Answer[Any]):
    splits: Mapping[str, Split] = field(default_factory=dict)
    """By trace, for a chart."""


def profile(
    trace: Location,
    *,
    gpu: str | None = None,
    summary: bool = False,
    against: Location | None = None,
    model: Named | None = None,
    tp: int = 1,
    ep: int = 1,
    dtype: str | None = None,
    batch: int | None = None,
    context: int | None = None,
    home: Place = None,
) -> Diagnosis:
    """Each operation and shape of a PyTorch profiler trace, beside its bound and the time that the libraries expect.

    trace is a file, or a folder of ranks' files, and gpu by default the one that it names. The largest possible saving
    comes first. summary gives a row for each category of the GPU's span instead, idle among them. against is an earlier
    trace: before_ns is then each row's total_ns in that, and the largest change comes first. model, with its tp, ep
    and dtype, is matched to replayed graphs. Their batch and mean context come from the trace, unless they are given.
    """
    if not model and (tp, ep, dtype, batch, context) != (1, 1, None, None, None):
        raise UsageError("--tp, --ep, --dtype, --batch and --context describe a model. Name it with --model.")
    if any(size is not None and not 0 < size <= 2**24 for size in (batch, context)):
        raise UsageError("--batch and --context take a number from 1 to 2^24.")
    notes = list[str]()
    now = sort_work(read_trace(trace, notes))
    before = sort_work(read_trace(against, notes)) if against else None
    split, earlier = split_of(now), split_of(before) if before else None
    splits = {str(trace): split} | ({f"{against} (before)": earlier} if earlier else {})
    opening = [in_words(split), *advice(split), *untimed_note(now), *notes]
    if summary and earlier:
        return Diagnosis(
            changes.CategoryChangeRow, changes.changed_categories(split, earlier), (), opening, splits=splits
        )
    if summary:
        return Diagnosis(CategoryRow, split.rows, (), opening, splits=splits)
    if not (gpu or all(now.trace.gpus)):
        raise UsageError(f"{trace} does not name its GPU. Give it, as in --gpu mi300x.")

    with opened(home) as connection:
        estimator = Estimator(connection, for_serving=True)
        served = Served(Deployment(named_model(connection, model, dtype), tp, ep), batch, context) if model else None

        def rows_of(found: Sorted, named: str | None) -> tuple[list[ProfileRow], list[str]]:
            for operation in found.operations:
                operation.gpu = named or operation.gpu
            matched = match_graphs(found, served, Costs(estimator), named) if served else []
            return profile_rows(estimator, added_up(found)), matched

        rows, matched = rows_of(now, gpu)
        if not before:
            return Diagnosis(ProfileRow, rows, [*matched, *notes_on_profile(rows)], opening, splits=splits)
        changed = changes.changed_operations(
            rows, rows_of(before, None if all(before.trace.gpus) else rows[0]["gpu"])[0]
        )
    return Diagnosis(changes.ChangeRow, changed, [*matched, *changes.notes_on_changes(changed)], opening, splits=splits)
