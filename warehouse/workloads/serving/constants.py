"""From the kernels' totals to a server's two times, by constants that are fitted to the landed runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from warehouse.kernels.families import Array
from warehouse.workloads.kernels import ACTIVATIONS
from warehouse.workloads.serving.runs import Run, Setup
from warehouse.workloads.totals import KernelTotals

SERVERS = ("sglang", "trtllm", "vllm")
"""Each has constants of its own. Any other library takes the last one's."""
ENOUGH_MODELS = 3
"""With runs of fewer, the constants move only that share of the way from the shipped ones."""
MEAN = "mean"


class Constant(NamedTuple):
    shipped: float
    scale: float
    """How far from that a few runs may move it."""


FOR_TPOT = {
    # The fixed cost of a norm, the RoPE or activation that goes with it, and the gaps between kernels.
    "sglang_norm_us": Constant(10.4, 10),
    "trtllm_norm_us": Constant(0, 10),
    "vllm_norm_us": Constant(10.4, 10),
    # Servers fuse more around quantised kernels, and often have an fp8 cache that a run does not record.
    "quantised_factor": Constant(1, 0.2),
}
FOR_TTFT = {
    "sglang_request_ms": Constant(170, 50),
    "trtllm_request_ms": Constant(20, 50),
    "vllm_request_ms": Constant(10, 50),
    "steps_awaited": Constant(3, 1),
    "own_prefills": Constant(1, 1),
    # For each other request that arrives while a thousand tokens are written.
    "queued_prefills": Constant(0.025, 0.05),
    # Data-parallel groups step together, so a request also waits for the other groups' prefills.
    "other_groups_prefills": Constant(0.3, 1),
    "mean_over_median": Constant(1.5, 0.5),
}


class Loads:
    """Priced setups, as columns."""

    def __init__(self, setups: Sequence[Setup], kernels: Sequence[KernelTotals], statistics: Sequence[object]) -> None:
        self.prefill_ms, self.step_ms, self.norms = np.array(kernels, float).reshape(-1, 3).T
        self.library = np.array([_place(setup.library) for setup in setups], int)
        self.is_quantised = np.array([setup.width != ACTIVATIONS for setup in setups])
        self.has_groups = np.array([min(setup.dp, setup.batch) > 1 for setup in setups])
        self.is_mean = np.array([statistic == MEAN for statistic in statistics])
        self.arrivals = np.array([(setup.batch - 1) // setup.dp / setup.output_tokens for setup in setups])
        """Of other requests at its data-parallel group, for each token."""

    @staticmethod
    def of(runs: Sequence[Run]) -> "Loads":
        kernels = [run.kernels for run in runs if run.kernels]
        return Loads([run.setup for run in runs], kernels, [run.statistic for run in runs])


@dataclass(frozen=True)
class Constants:
    values: Mapping[str, float] = field(
        default_factory=lambda: {name: each.shipped for name, each in (FOR_TPOT | FOR_TTFT).items()}
    )

    def norm_ns(self, library: str | None) -> float:
        return 1e3 * self.values[f"{SERVERS[_place(library)]}_norm_us"]

    def tpot_ms(self, loads: Loads) -> Array:
        prefill, step = self._with_norms(loads)
        return (step + loads.arrivals * prefill) * np.where(loads.is_quantised, self.values["quantised_factor"], 1)

    def ttft_ms(self, loads: Loads) -> Array:
        """The server's own work on a request, the step that is running, and the prefills in the queue."""
        (prefill, step), values = self._with_norms(loads), self.values
        prefills = values["own_prefills"] + values["queued_prefills"] * 1000 * loads.arrivals
        prefills += values["other_groups_prefills"] * loads.has_groups
        median = self._by_library("request_ms", loads) + values["steps_awaited"] * step + prefills * prefill
        return median * np.where(loads.is_mean, values["mean_over_median"], 1)

    def _with_norms(self, loads: Loads) -> tuple[Array, Array]:
        norms_ms = loads.norms * self._by_library("norm_us", loads) / 1e3
        return loads.prefill_ms + norms_ms, loads.step_ms + norms_ms

    def _by_library(self, name: str, loads: Loads) -> Array:
        return np.array([self.values[f"{library}_{name}"] for library in SERVERS])[loads.library]


def fitted(runs: Sequence[Run]) -> Constants:
    """To runs that have been priced."""
    constants, share = Constants(), min(len({run.config for run in runs}) / ENOUGH_MODELS, 1)
    for free, measure in ((FOR_TPOT, "tpot_ms"), (FOR_TTFT, "ttft_ms")):
        if timed := [run for run in runs if getattr(run, measure)]:
            constants = _refitted(constants, free, timed, measure, share)
    return constants


def _refitted(
    start: Constants, free: Mapping[str, Constant], runs: Sequence[Run], measure: str, share: float
) -> Constants:
    loads, measured = Loads.of(runs), np.array([getattr(run, measure) for run in runs])
    shipped, scales = np.array(list(free.values())).T

    def moved(moves: Array) -> Constants:
        return Constants({**start.values, **dict(zip(free, (shipped + scales * moves).tolist(), strict=True))})

    def errors_at(moves: Array) -> Array:
        return np.asarray(np.log(getattr(moved(moves), measure)(loads) / measured))

    # A constant may fall to 0 only if the times stay positive without it.
    least = np.array([0 if name.endswith(("_us", "_ms")) else each.shipped / 4 for name, each in free.items()])
    return moved(share * _least_error(errors_at, (least - shipped) / scales))


def _least_error(errors_at: Callable[[Array], Array], least: Array) -> Array:
    """The moves with the least absolute error, by reweighted Gauss-Newton steps. A move's square counts as an error."""
    moves, unit, nudge = np.zeros(len(least)), np.eye(len(least)), 1e-4
    for _ in range(12):
        errors = errors_at(moves)
        slopes = np.array([errors_at(moves + nudge * way) - errors for way in unit]) / nudge
        weighted = slopes / np.hypot(errors, 0.05)
        downhill = -(weighted @ errors + moves)
        free = (moves > least) | (downhill > 0)
        curvature = (weighted @ slopes.T + unit)[np.ix_(free, free)]
        moves[free] += np.clip(np.linalg.solve(curvature, downhill[free]), -1, 1)
        moves = np.maximum(moves, least)
    return moves


def _place(library: str | None) -> int:
    return SERVERS.index(library) if library in SERVERS else len(SERVERS) - 1
