"""How far the estimates missed the runs that are nearest to a setup, of one model in one library."""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

import numpy as np

from warehouse.kernels.families import Array
from warehouse.workloads.serving.constants import Constants, Loads
from warehouse.workloads.serving.runs import Run, Setup

MOST = 12
OTHER_GPU, OTHER_WIDTH = 1.5, 3.0
"""Distances. A run's weight falls by e with each unit."""
UNCORRECTED_WEIGHT = 0.003
"""The estimate itself weighs as much as a run at a distance of 4.4."""


class Correction(NamedTuple):
    runs: list[Run]
    """The nearest first."""
    tpot: float
    """The logarithm of the measured time over the estimated one."""
    ttft: float
    spread: float
    """In proportion to its likely error: it grows where the runs disagree, or are far."""


class Neighbours:
    def __init__(self, runs: Sequence[Run], constants: Constants) -> None:
        loads, self.runs = Loads.of(runs), runs
        self.tpot_misses = np.log([run.tpot_ms for run in runs] / constants.tpot_ms(loads))
        self._ttft_misses = np.log([run.ttft_ms or np.nan for run in runs] / constants.ttft_ms(loads))
        self._gpus, self._widths = np.array([(run.setup.gpu, run.setup.width) for run in runs]).T
        self._places = np.array([_place(run.setup) for run in runs])

    def correction(self, setup: Setup, left_out: Array | None = None) -> Correction | None:
        """None unless a run on the same GPU is near enough to outweigh the estimate."""
        distances = np.abs(self._places - _place(setup)).sum(axis=1)
        distances += OTHER_GPU * (self._gpus != setup.gpu) + OTHER_WIDTH * (self._widths != setup.width)
        if left_out is not None:
            distances[left_out] = 1e3
        nearest = np.argsort(distances, kind="stable")[:MOST]
        weights = np.exp(-distances[nearest]) / (distances[nearest] + 0.01)
        if not (weights[self._gpus[nearest] == setup.gpu] > UNCORRECTED_WEIGHT).any():
            return None
        tpot, ttft = (_median(misses[nearest], weights) for misses in (self.tpot_misses, self._ttft_misses))
        doubts = np.abs(self.tpot_misses[nearest] - tpot) + 0.02 * distances[nearest]
        runs = [self.runs[at] for at in nearest[weights >= weights[0] / 10]]
        # A lone run may have had a cached prefix or a fault, so its miss is carried only part of the way.
        trust = 1 / (1 + float(distances[nearest[0]]) / len(runs) ** 2)
        spread = 0.02 + float(doubts @ weights / weights.sum()) + (1 - trust) * abs(tpot)
        return Correction(runs, trust * tpot, trust * ttft, spread)


def _place(setup: Setup) -> tuple[float, ...]:
    """A doubling of each size is so far. The weights come from predicting held-out curves."""
    doublings = max(log2(setup.tp), 1)
    layout = log2(setup.tp), 3 * log2(setup.ep) / doublings, 4 * log2(setup.dp) / doublings
    return *layout, 0.75 * log2(setup.batch), 0.5 * log2(setup.input_tokens), 0.75 * log2(setup.output_tokens)


def _median(misses: Array, weights: Array) -> float:
    """Weighted, and read between its two neighbours so that it does not jump."""
    misses, weights = np.append(misses, 0), np.append(weights, UNCORRECTED_WEIGHT)
    order = np.argsort(misses)[: np.count_nonzero(~np.isnan(misses))]
    reached = weights[order].cumsum()
    return float(np.interp(reached[-1] / 2, reached - weights[order] / 2, misses[order]))
