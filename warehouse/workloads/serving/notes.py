"""What a reader must know beside a server's times."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from warehouse.core.units import readable_ns
from warehouse.core.wording import listed, readable_values
from warehouse.kernels.gpus import is_gpu, short_gpu
from warehouse.workloads.serving.evidence import CORRECTED, ESTIMATED
from warehouse.workloads.serving.plan import PlanRow, Question, name_of
from warehouse.workloads.serving.predictor import Predictor
from warehouse.workloads.serving.runs import Run
from warehouse.workloads.serving.search import Option, best_of_each

TARGETS = {"tokens_per_s": "the tokens a second for each user", "ttft": "the time to the first token"}


def notes_on_evidence(
    found: Sequence[Mapping[str, Any]], lengths: tuple[int, int], predictor: Predictor
) -> Iterator[str]:
    """For the rows of `kwh model` or `kwh plan`."""
    keys = {run["run_key"] for row in found for run in row["runs"]}
    runs = [run for run in predictor.runs if run.run_key in keys]
    means = {run.setup.lengths for run in runs if run.has_lengths(*lengths)} - {lengths}
    for input_tokens, output_tokens in sorted(means):
        yield (
            f"The runs' requests had {input_tokens:,} input and {output_tokens:,} output tokens on average, and what "
            "rests on them holds for those lengths."
        )
    if any(row["statistic"] == "mean" for row in found):
        yield "Some times are means, as their runs record them. A mean time to the first token is well above a median."
    if any(run.speculation is None for run in runs):
        yield "Some of the runs do not record whether they had speculative decoding."
    if any(run["dtype"] != "bf16" != row["dtype"] for row in found for run in row["runs"]):
        yield "A quantised run records neither its cache's dtype nor which layers were quantised. Yours may differ."
    checked = {run.setup.gpu_and_library for run in predictor.calibration.priced}
    estimated = {(row["gpu"], row["library"]) for row in found if row["basis"] in (CORRECTED, ESTIMATED)}
    if unchecked := sorted(name_of(gpu, library) for gpu, library in estimated - checked):
        which = f"the estimates for {listed(unchecked)}" if checked else "these estimates"
        yield f"No landed run checks {which}, so the true time may well be outside the range."


def why_no_plan(predictor: Predictor) -> str:
    why = "Within these limits it was not measured at these lengths, and no layout both fits and can be estimated."
    if not predictor.costs.estimator.gpus:
        why += " Estimates need `kwh refresh aiconfigurator`."
    return f"{why} {what_was_measured(predictor.runs)}"


def what_was_measured(runs: Sequence[Run]) -> str:
    if not runs:
        return "No landed run is of this model. `kwh refresh inferencex` loads the public ones."
    libraries = listed(sorted({str(run.setup.library) for run in runs}))
    lengths = readable_values({f"{run.nominal_input_tokens}/{run.nominal_output_tokens}" for run in runs}, 8)
    return f"Its runs are in {libraries}, on {min(run.gpus for run in runs)} GPUs or more, with the lengths {lengths}."


def notes_before_plan(found: Sequence[PlanRow]) -> Iterator[str]:
    if found and found[0]["fails"]:
        fails = listed([TARGETS[name] for name in found[0]["fails"]])
        yield f"Nothing meets the targets. These come nearest, and the first of them fails on {fails}."


def notes_on_plan(found: Sequence[PlanRow], options: Sequence[Option], question: Question, dtype: str) -> Iterator[str]:
    if any(row["is_other_dtype"] for row in found):
        yield f"The checkpoint is {dtype}. Another dtype changes the model's answers, and --dtype keeps to one."
    if any(row["speculation"] not in (None, "none") for row in found):
        yield "What speculative decoding gains depends on the prompts, and the runs' were random."
    if any(row["ties_with"] for row in found):
        yield "A tie is an estimate whose range overlaps a better-founded row below it. It is not known to be better."
    limit = question.targets.tpot_ms
    if any(row["tpot_ms"] <= limit < row["tpot_high_ms"] for row in found):
        yield f"A row whose range passes {readable_ns(limit * 1e6)} per output token may need a smaller batch."
    if best := best_of_each(options, question.targets):
        short = {option.setup.gpu for option in options} - {gpu for gpu, _ in best}
        if short:
            yield f"Nothing that is known meets the targets on {listed(sorted(map(short_gpu, short)))}."
    for name in question.gpus:
        if not any(is_gpu(option.setup.gpu, name) for option in options):
            yield f"Nothing on {name} was measured at these lengths, and no layout both fits and can be estimated."
    if any(row["usd_per_million_tokens"] for row in found):
        others = "" if all(row["usd_per_million_tokens"] for row in found) else " GPUs without a price come last."
        yield f"A cost is for a million output tokens with their input, on a server that is always this busy.{others}"
