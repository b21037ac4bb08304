"""What all the landed runs say about predictions: the constants, and how wide a 90% range must be."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import log

import numpy as np

from warehouse.workloads.serving.constants import ENOUGH_MODELS, Loads, fitted
from warehouse.workloads.serving.curves import Curve, curves_of
from warehouse.workloads.serving.neighbours import Neighbours
from warehouse.workloads.serving.runs import Run

ENOUGH_ERRORS = 100
MOST_TRIED = 800
SHIPPED_ESTIMATED, SHIPPED_CORRECTED, SHIPPED_INTERPOLATED = 0.37, 1.3, 0.08
"""For a home with too few runs. `python -m benchmarks.serving` prints what the public runs give."""


class Calibration:
    """Each width is that of a range's logarithm on either side. It is worked out when it is first needed."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = [run for run in runs if run.is_latest]
        self.priced = [run for run in self._runs if run.kernels]
        self.constants = fitted(self.priced)

    @cached_property
    def has_groups(self) -> dict[str | None, bool]:
        """For each library that has many priced runs, whether any had data-parallel groups."""
        counts = Counter(run.setup.library for run in self.priced)
        grouped = {run.setup.library for run in self.priced if run.setup.dp > 1}
        return {library: library in grouped for library, count in counts.items() if count >= ENOUGH_ERRORS}

    @cached_property
    def estimated_width(self) -> float:
        if len({run.config for run in self.priced}) < ENOUGH_MODELS:
            return SHIPPED_ESTIMATED
        errors = np.log([run.tpot_ms for run in self.priced] / self.constants.tpot_ms(Loads.of(self.priced)))
        return _holding_nine_in_ten(errors.tolist(), SHIPPED_ESTIMATED)

    @cached_property
    def corrected_width(self) -> float:
        """For each unit of a correction's spread. Runs are predicted from the other servers and lengths."""
        groups, errors = defaultdict(list), []
        for run in self.priced:
            groups[run.config, run.setup.library].append(run)
        for runs in groups.values():
            neighbours = Neighbours(runs, self.constants)
            curves = np.array(
                [hash((run.setup.server, run.nominal_input_tokens, run.nominal_output_tokens)) for run in runs]
            )
            for at in range(0, len(runs), len(self.priced) // MOST_TRIED + 1):
                if found := neighbours.correction(runs[at].setup, curves == curves[at]):
                    errors.append((neighbours.tpot_misses[at] - found.tpot) / found.spread)
        return _holding_nine_in_ten(errors, SHIPPED_CORRECTED)

    @cached_property
    def interpolated_width(self) -> float:
        """For each doubling of the gap. Each inner run is predicted from the rest of its curve."""
        errors = []
        for curve in curves_of(self._runs):
            for run in curve.runs[1:-1]:
                rest, batch = Curve(other for other in curve.runs if other is not run), run.setup.batch
                rest = rest.newest_at(batch)
                errors.append(log((rest.at(batch, "tpot_ms") or 1) / run.tpot_ms) / rest.gap(batch))
        return _holding_nine_in_ten(errors, SHIPPED_INTERPOLATED)


def _holding_nine_in_ten(errors: Sequence[float], shipped: float) -> float:
    return sorted(map(abs, errors))[len(errors) * 9 // 10] if len(errors) >= ENOUGH_ERRORS else shipped
