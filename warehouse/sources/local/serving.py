"""A user's own serving runs. Their files can hold keys, paths and prompts, so only these named fields are landed."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from warehouse.core.wording import listed
from warehouse.errors import BadInputError, UsageError
from warehouse.sources.local.case import Axis, Case, File, NeedsFlagError, Options

SERVING_FORMATS = ("vllm-bench", "sglang-bench", "aiperf")
RUN = "serving"
"""The label under which each of a run's cases has the whole run."""
ASKED = {
    "model": ("the model", "--model"),
    "tp": ("the number of GPUs", "--tp"),
    "concurrency": ("the requests in flight", "--batch"),
    "library": ("the server's library", "--library"),
    "input_tokens": ("the length of the inputs", "--input-tokens"),
    "output_tokens": ("the length of the outputs", "--output-tokens"),
}
NEEDED = ("model", "tp", "concurrency")
TEXTS = ("model", "library", "version")
FLAGS = (*TEXTS, "tp", "ep", "dp", "batch", "input_tokens", "output_tokens")
MOST_FAILED = 0.01
"""The share of a run's requests that may fail. More would lighten its load."""


@dataclass(frozen=True)
class ServingRun:
    place: str
    load_generator: str
    statistic: str
    tpot_ms: float | None
    ttft_ms: float | None
    output_tokens_per_s: float | None
    model: str | None = None
    gpu: str | None = None
    library: str | None = None
    version: str | None = None
    dtype: str | None = None
    tp: int | None = None
    ep: int | None = None
    dp: int | None = None
    workers: int = 1
    """Each has `tp` GPUs."""
    speculation: str | None = None
    concurrency: int | None = None
    request_rate: float | None = None
    input_tokens: float | None = None
    output_tokens: float | None = None
    failed_share: float = 0
    at: str | None = None

    def require(self, names: Iterable[str]) -> None:
        """A run with a limited rate needs no concurrency."""
        known = vars(self) | {"concurrency": self.concurrency or self.request_rate}
        if lacking := [ASKED[name] for name in names if not known[name]]:
            what, flags = map(listed, zip(*lacking, strict=True))
            raise NeedsFlagError(f"{self.place}: it does not tell {what}. Give {flags}.")


def serving_cases(file: File, runs: Iterable[ServingRun]) -> list[Case]:
    """With what the user said, which overrides the file."""
    if file.options.operation or file.options.ignored or file.options.axes:
        raise UsageError("--operation, --axis and --ignore do not apply to a serving benchmark.")
    said = _said(file.options)
    cases = []
    for stated in runs:
        run = replace(stated, **said)
        for name in (name for name in said if getattr(stated, name) not in (None, said[name])):
            file.notices.append(f"The given {name} overrides the one that it records.")
        run.require(NEEDED if run.failed_share < 1 else ())
        if run.failed_share > MOST_FAILED:
            file.notices.append(f"{run.place}: {run.failed_share:.0%} of its requests failed, so it counts as failed.")
        cases += _cases(replace(run, model=run.model and model_name(run.model)))
    return cases


def _said(options: Options) -> dict[str, Any]:
    said = {"dtype": options.dtype}
    for flag, value in ((flag, value) for flag, value in options.server.items() if value is not None):
        if flag not in FLAGS:
            raise UsageError(f'A server has no "{flag}". It has: {", ".join(FLAGS)}.')
        if flag not in TEXTS and not (isinstance(value, int) and 0 < value <= 2**24):
            raise UsageError(f"--{flag.replace('_', '-')} takes a number from 1 to 2^24.")
        said["concurrency" if flag == "batch" else flag] = str(value).strip() if flag in TEXTS else value
    return {name: value for name, value in said.items() if value}


def runs_in(cases: Sequence[Case]) -> list[ServingRun]:
    return [ServingRun(**case.labels[RUN]) for case in cases if case.operation == "tpot"]


def stored_runs(cases: Sequence[Case]) -> bytes:
    """What raw keeps in place of the file."""
    return "\n".join(json.dumps(asdict(run)) for run in runs_in(cases)).encode()


def cases_of_stored(body: bytes) -> list[Case]:
    return [case for line in body.splitlines() for case in _cases(ServingRun(**json.loads(line)))]


def model_name(stated: str) -> str:
    """A Hub id, also where it is told by the Hub's cache, or else a folder's last name."""
    if cached := re.search(r"models--([^/\\]+?)--([^/\\]+)", stated):
        return f"{cached[1]}/{cached[2]}"
    return stated if re.fullmatch(r"\w[\w.-]*/[\w.-]+", stated) else re.split(r"[/\\]", stated.rstrip("/\\"))[-1]


def _cases(run: ServingRun) -> list[Case]:
    """The three that `kwh regressions` gates."""
    if not all(0 <= value < math.inf for value in vars(run).values() if isinstance(value, int | float)):
        raise BadInputError(f"{run.place}: one of its figures is negative or no number.")
    axes: dict[str, Axis | None] = {"model": run.model, "gpus": run.tp and run.tp * run.workers}
    axes |= {"ep": run.ep if run.ep != 1 else None, "dp": run.dp if run.dp != 1 else None}
    axes |= {"concurrency": run.concurrency, "request_rate": run.request_rate}
    axes |= {"input_tokens": _steady(run.input_tokens), "output_tokens": _steady(run.output_tokens)}
    measures = [("tpot", run.tpot_ms, "ms", run.statistic), ("ttft", run.ttft_ms, "ms", run.statistic)]
    measures.append(("output_throughput", run.output_tokens_per_s, "tokens/s", "mean"))
    return [
        Case(
            f"{run.place}, {name}",
            value,
            unit,
            {axis: size for axis, size in axes.items() if size},
            name,
            status="failed" if run.failed_share > MOST_FAILED else "passed",
            gpu=run.gpu,
            implementation=run.library,
            weight_dtype=run.dtype,
            software={run.library or "server": run.version} if run.version else {},
            timer=run.load_generator,
            statistic=statistic,
            at=run.at,
            labels={RUN: asdict(run)},
        )
        for name, value, unit, statistic in measures
        if value is not None or name == "tpot"
    ]


def _steady(tokens: float | None) -> int | None:
    """The mean of random lengths differs a little between runs, which should still be one series."""
    return None if tokens is None else int(tokens if tokens % 1 == 0 else float(f"{tokens:.2g}"))
