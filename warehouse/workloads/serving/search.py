"""For each GPU and library, the way of serving a model that gives the most tokens within some targets."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple

from warehouse.errors import UsageError
from warehouse.workloads.blocks.feed_forward import Experts
from warehouse.workloads.checkpoints.model import Model
from warehouse.workloads.costs import Gpu, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.serving.evidence import Prediction
from warehouse.workloads.serving.predictor import Predictor
from warehouse.workloads.serving.runs import Run, Setup

BATCHES = (1, 2, 3, *(size << doublings for doublings in range(13) for size in (4, 5, 6, 7)))
LARGEST_BATCH = 512
"""That is estimated for one data-parallel group. Servers' defaults admit about as many."""
SIZES = (1, 2, 4, 8, 16, 32, 64)
USUAL_MOST_GPUS = 8


class Option(NamedTuple):
    setup: Setup
    gpus: int
    dtype: str
    prediction: Prediction

    @property
    def run(self) -> Run | None:
        """One of the curve that it lies on."""
        return self.prediction.runs[-1] if self.prediction.is_on_curve else None

    @property
    def throughputs(self) -> tuple[float, float, float]:
        """For each GPU: at the slow end of its range, as expected, and at the fast end."""
        found = self.prediction
        scaled = found.output_tokens_per_s_per_gpu * found.tpot_ms
        return scaled / found.tpot_high_ms, found.output_tokens_per_s_per_gpu, scaled / found.tpot_low_ms


class Targets(NamedTuple):
    tpot_ms: float = inf
    ttft_ms: float = inf

    def shares(self, found: Prediction) -> tuple[float, float]:
        """Of what each target allows. A time that is not known meets no target."""
        ttft_share = 0 if self.ttft_ms == inf else (found.ttft_ms or inf) / self.ttft_ms
        return found.tpot_ms / self.tpot_ms, ttft_share

    def load(self, option: Option) -> float:
        """At most 1 if it meets them."""
        return max(self.shares(option.prediction))


def measured_options(predictor: Predictor, lengths: tuple[int, int], is_wanted: Callable[[Run], bool]) -> list[Option]:
    """Each run at these lengths, and the usual batches between the runs of a curve."""
    found, evidence = [], predictor.evidence
    for curve in evidence.curves:
        if (run := curve.runs[0]).has_lengths(*lengths) and is_wanted(run):
            for batch in sorted({*curve.batches, *filter(curve.covers, BATCHES)}):
                setup = run.setup._replace(batch=batch, input_tokens=lengths[0], output_tokens=lengths[1])
                # Where a plain server has several curves, `kwh model` and this must choose the same.
                prediction = (run.is_plain and evidence.measured(setup)) or evidence.along(curve, batch)
                found.append(Option(setup, run.gpus, prediction.runs[0].dtype, prediction))
    return found


def layouts(model: Model, gpu: Gpu, library: str, lengths: tuple[int, int], most_gpus: int | None) -> Iterator[Server]:
    """Those that fit, each with one request for every group. A size beyond a node is tried only if it is needed."""
    has_fitted = False
    for gpus in (size for size in SIZES if size <= (most_gpus or inf)):
        if has_fitted and gpus > max(USUAL_MOST_GPUS, most_gpus or 0):
            return
        for ep, dp in dict.fromkeys(((1, 1), (gpus, 1), (gpus, gpus)) if model.has(Experts) else ((1, 1),)):
            with suppress(UsageError):
                if (server := Server(Deployment(model, gpus, ep, dp, dp, *lengths), gpu, library)).fits:
                    has_fitted = True
                    yield server


@dataclass
class Climb:
    """The search for one layout's largest batch that meets the targets. Times are taken to grow with the batch."""

    server: Server
    batches: list[int] = field(init=False)
    """Those that fit, and are still in question."""
    meets: Option | None = None
    misses: Option | None = None

    def __post_init__(self) -> None:
        most = min(self.server.most_requests_in_group or 0, LARGEST_BATCH)
        self.batches = [size * self.server.deployment.dp for size in sorted({most, *BATCHES}) if 0 < size <= most]

    def next_server(self, targets: Targets) -> Server:
        """The largest batch, then the smallest, and then where a line through the two nearest meets the targets."""
        if self.meets and self.misses:
            (low, below), (high, above) = ((each.setup.batch, targets.load(each)) for each in (self.meets, self.misses))
            guess = low + (high - low) * (1 - below) / (above - below)
            batch = min(self.batches, key=lambda batch: abs(batch - guess))
        else:
            batch = self.batches[0 if self.misses else -1]
        return self.server._replace(deployment=replace(self.server.deployment, batch=batch))

    def tokens(self) -> float:
        """The most for each GPU within the targets."""
        return self.meets.throughputs[1] if self.meets else 0

    def learn(self, option: Option, targets: Targets) -> None:
        if targets.load(option) <= 1:
            self.meets, self.batches = option, [batch for batch in self.batches if batch > option.setup.batch]
        else:
            self.misses, self.batches = option, [batch for batch in self.batches if batch < option.setup.batch]


def estimated_options(
    predictor: Predictor, servers: Sequence[Server], targets: Targets, known: Sequence[Option]
) -> list[Option]:
    """All that were tried. Each kind of layout goes through its numbers of GPUs until the tokens for each GPU fall."""
    found, kinds = list[Option](), dict[Hashable, list[Climb]]()
    for server in servers:
        kind = server.gpu.name, server.library, server.deployment.ep > 1, server.deployment.dp > 1
        kinds.setdefault(kind, []).append(Climb(server))
    # Data-parallel groups nearly always gain from more GPUs, so those start from the most.
    growing, sizes = [kind[:: -1 if kind[0].server.deployment.dp > 1 else 1] for kind in kinds.values()], 2
    while growing:
        found += _climbed(predictor, [climb for kind in growing for climb in kind[:sizes]], targets, [*known, *found])
        growing = [kind for kind in growing if kind[sizes:] and kind[sizes - 1].tokens() >= kind[sizes - 2].tokens()]
        sizes += 1
    return found


def _climbed(predictor: Predictor, climbs: list[Climb], targets: Targets, known: Sequence[Option]) -> list[Option]:
    """A layout is given up once it cannot beat the best of its GPU and library."""
    found = list[Option]()
    while climbs := [climb for climb in climbs if climb.batches]:
        asked = [climb.next_server(targets) for climb in climbs]
        for climb, server, prediction in zip(climbs, asked, predictor.predict(asked), strict=True):
            if not (prediction and prediction.has_tables):
                climb.batches.clear()
                continue
            dtype = prediction.runs[0].dtype if prediction.is_on_curve else server.deployment.model.dtype
            found.append(Option(Setup.of(server), server.deployment.tp, dtype, prediction))
            climb.learn(found[-1], targets)
        best = best_of_each([*known, *found], targets)
        for climb in climbs:
            rival = climb.misses and best.get(climb.misses.setup.gpu_and_library)
            if rival and climb.misses and climb.misses.throughputs[1] < rival.throughputs[0]:
                climb.batches.clear()
    return found


def best_of_each(options: Sequence[Option], targets: Targets) -> dict[tuple[str, str | None], Option]:
    """By GPU and library. They are judged at the slow end of their ranges, so an estimate must be clearly better."""
    meeting = sorted((each for each in options if targets.load(each) <= 1), key=lambda each: each.throughputs[0])
    return {option.setup.gpu_and_library: option for option in meeting}


def nearest_of_each(options: Sequence[Option], targets: Targets) -> dict[tuple[str, str | None], Option]:
    """To the targets, which none of them meets."""

    def distance(option: Option) -> float:
        return targets.load(option) * option.prediction.tpot_high_ms / option.prediction.tpot_ms

    return {option.setup.gpu_and_library: option for option in sorted(options, key=distance, reverse=True)}
