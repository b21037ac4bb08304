"""One model's times by the best evidence that there is: a run, a curve, the runs nearby, or the kernels alone."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp
from statistics import mode
from typing import NamedTuple

from warehouse.workloads.serving.calibration import Calibration
from warehouse.workloads.serving.constants import Loads
from warehouse.workloads.serving.curves import Curve, curves_of
from warehouse.workloads.serving.neighbours import Correction, Neighbours
from warehouse.workloads.serving.runs import Run, Setup, server_throughput
from warehouse.workloads.totals import KernelTotals

BASES = MEASURED, INTERPOLATED, CORRECTED, ESTIMATED = "measured", "interpolated", "corrected", "estimated"


class Prediction(NamedTuple):
    basis: str
    tpot_ms: float
    tpot_low_ms: float
    tpot_high_ms: float
    ttft_ms: float | None
    output_tokens_per_s_per_gpu: float
    statistic: str | None
    version: str | None
    runs: Sequence[Run]
    has_tables: bool = True
    """False if no library has timed some of its GEMMs or experts."""

    @property
    def is_on_curve(self) -> bool:
        return self.basis in (MEASURED, INTERPOLATED)


class Evidence:
    def __init__(self, calibration: Calibration, runs: Sequence[Run]) -> None:
        """`runs` are the model's own, the oldest first."""
        self.calibration, self.curves = calibration, curves_of(runs)
        self._plain, by_library = defaultdict(list), defaultdict(list)
        for curve in self.curves:
            if curve.runs[0].is_plain:
                self._plain[curve.runs[0].setup.server].append(curve)
        for run in reversed(runs):
            if run.kernels:
                by_library[run.setup.library].append(run)
        self._neighbours = {name: Neighbours(own, calibration.constants) for name, own in by_library.items()}
        self._usual_statistic = mode(["median", *(run.statistic for run in calibration.priced)])

    def measured(self, setup: Setup) -> Prediction | None:
        """Of a plain server, if it lies on a curve. Its own lengths count most, and then the newest runs."""
        lengths = setup.lengths

        def preference(curve: Curve) -> tuple[object, ...]:
            first, *_ = around = curve.newest_at(setup.batch).around(setup.batch)
            has_very_lengths = lengths in (
                first.setup.lengths,
                (first.nominal_input_tokens, first.nominal_output_tokens),
            )
            return has_very_lengths, min(run.date or "" for run in around), -len(around), first.statistic == "median"

        curves = self._plain.get(setup.server, ())
        fitting = [curve for curve in curves if curve.runs[0].has_lengths(*lengths) and curve.covers(setup.batch)]
        return self.along(max(fitting, key=preference), setup.batch) if fitting else None

    def along(self, curve: Curve, batch: int) -> Prediction:
        curve = curve.newest_at(batch)
        runs, tpot_ms, ttft_ms = curve.around(batch), curve.at(batch, "tpot_ms") or 0, curve.at(batch, "ttft_ms")
        newest, is_between = max(runs, key=lambda run: run.date or ""), len(runs) > 1
        factor = exp(self.calibration.interpolated_width * curve.gap(batch)) if is_between else 1
        return Prediction(
            INTERPOLATED if is_between else MEASURED,
            tpot_ms,
            tpot_ms / factor,
            tpot_ms * factor,
            ttft_ms,
            curve.at(batch, "throughput") or 0,
            newest.statistic,
            newest.version,
            runs,
        )

    def correction(self, setup: Setup) -> Correction | None:
        neighbours = self._neighbours.get(setup.library)
        return neighbours.correction(setup) if neighbours else None

    def from_kernels(self, setup: Setup, kernels: KernelTotals, near: Correction | None) -> Prediction:
        """Its times are means or medians, as those of the nearest run are, or else of most runs."""
        calibration, statistic = self.calibration, near.runs[0].statistic if near else self._usual_statistic
        loads = Loads([setup], [kernels], [statistic])
        tpot_ms = float(calibration.constants.tpot_ms(loads)[0]) * exp(near.tpot if near else 0)
        ttft_ms = float(calibration.constants.ttft_ms(loads)[0]) * exp(near.ttft if near else 0)
        factor = exp(calibration.corrected_width * near.spread if near else calibration.estimated_width)
        return Prediction(
            CORRECTED if near else ESTIMATED,
            tpot_ms,
            tpot_ms / factor,
            tpot_ms * factor,
            ttft_ms,
            server_throughput(setup.batch, setup.output_tokens, tpot_ms, ttft_ms) / setup.tp,
            statistic,
            None,
            near.runs if near else (),
        )
