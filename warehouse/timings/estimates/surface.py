"""Interpolating one slice of timings: a fitted trend, times what the nearest sweeps say about that trend's error."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.kernels.families import ESTIMATED, FAMILIES, Sizes, padded

Array = NDArray[Any]
TILES = (16, 32, 64, 128, 256)
NEIGHBOURS = 16
REACH = 3.0
"""In doublings: sweeps this far apart have little in common."""
OWN_VARIANCE = 0.02
"""The part of a sweep's departure from the trend that it shares with no neighbour."""
OVERSHOOT_VARIANCE = 0.1
CLIMB = 0.2
"""The part of the climb between two measured sizes that is taken as doubt, since a step may lie anywhere in it."""
BLENDS = (1.0, 2.0, 4.0)
"""At 1 the costs add up, and the higher the power, the more the largest hides the others."""
FITTED_POINTS = 2_000
LEFT_OUT_POINTS = 400
FEWEST_LEFT_OUT = 9
UNKNOWN_ERROR = 0.3
"""In the logarithm of the time, where too few points can be left out to tell."""
LEAST_SPREAD = 0.03
WIDENING = 0.15
ERROR_BEYOND = 0.13
"""What each doubling beyond the measured sizes adds to the range, in the logarithm."""
BLOCK = 1_000
APART = 1e4


@dataclass(frozen=True)
class Prediction:
    """Each has an entry for each shape."""

    ns: Array
    error: Array
    """Half the width of the 90% range, in the logarithm."""
    is_measured: Array
    is_on_sweep: Array
    """Whether the slice has a sweep with all its other sizes."""
    beyond: Array
    """How many doublings it lies outside the measured sizes."""
    distance: Array
    """In doublings, to the nearest sweep."""
    rests_on: Array
    """The slice's points that weigh most, by their index."""


@dataclass(frozen=True)
class _Guess:
    log_ns: Array
    spread: Array
    """What its error should be proportional to."""
    distance: Array
    overshoot: Array
    below: Array
    above: Array


class Surface:
    def __init__(self, family: str, points: Array, ns: Array) -> None:
        """`points` has a row for each distinct shape, and a column for each of the family's sizes."""
        order = np.lexsort(points.T)
        self.names, self.estimation = FAMILIES[family].sizes, ESTIMATED[family]
        self.points, self.ns = points[order].astype(float), ns[order]
        is_first = np.r_[True, np.diff(self.points[:, 1:], axis=0).any(axis=1)]
        self._first, self._sweep_of = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        self._last = np.r_[self._first[1:], len(ns)] - 1
        self._position = self.along(self.points[:, 0])
        self._logs = np.log2(self.points[:, 0])
        self._keys = self._sweep_of * 64 + self._logs
        self._places = self._place(self.points[self._first])
        self.values = [np.unique(self.points[:, 0]), *map(np.unique, self.points[self._first, 1:].T)]
        """The measured sizes of each axis."""
        self.least, self.most = (np.array([each[end] for each in self.values]) for end in (0, -1))
        self._fit()
        self._departure = np.log(self.ns) - self._trend(self.points) * self.estimation.bends
        self._factors: dict[tuple[bool, ...], float | None] = {}

    def predict(self, shapes: Array) -> Prediction:
        blocks = [vars(self._predict(shapes[at : at + BLOCK].astype(float))) for at in range(0, len(shapes), BLOCK)]
        return Prediction(**{name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]})

    def times(self, shapes: Array) -> Array:
        """Without their ranges, which cost far more."""
        return np.concatenate([self._times(shapes[at : at + BLOCK])[0] for at in range(0, len(shapes), BLOCK)])

    def _times(self, shapes: Array) -> tuple[Array, _Guess, Array, Array]:
        """With the guess behind them, and whether each shape is on a sweep and was measured."""
        # Outside the measured sizes only the trend moves, and it never falls as the work grows.
        inside = np.clip(shapes, self.least, self.most)
        guess = self._guess(inside)
        ns = np.exp(guess.log_ns + self.growth(inside, shapes))
        below, above = guess.below[:, 0], guess.above[:, 0]
        is_on_sweep = (self.points[below, 1:] == shapes[:, 1:]).all(axis=1)
        ns = np.where(is_on_sweep & (shapes[:, 0] > self.points[above, 0]), np.maximum(ns, self.ns[above]), ns)
        ns = np.where(is_on_sweep & (shapes[:, 0] < self.points[below, 0]), np.minimum(ns, self.ns[below]), ns)
        is_measured = is_on_sweep & (self.points[below, 0] == shapes[:, 0])

        return np.where(is_measured, self.ns[below], ns), guess, is_on_sweep, is_measured

    def _predict(self, shapes: Array) -> Prediction:
        ns, guess, is_on_sweep, is_measured = self._times(shapes)
        inside, below = np.clip(shapes, self.least, self.most), guess.below[:, 0]
        is_new = [(shapes[:, [axis]] != self.values[axis]).all(axis=1) for axis in range(1, shapes.shape[1])]
        kinds = np.column_stack([self.points[below, 0] != shapes[:, 0], ~is_on_sweep, *is_new])
        error, outside = np.zeros(len(shapes)), np.abs(np.log2(shapes / inside)).sum(axis=1)
        for kind in np.unique(kinds[~is_measured], axis=0):
            alike, factor = (kinds == kind).all(axis=1), self._factor(tuple(kind))
            error[alike] = factor * guess.spread[alike] if factor else UNKNOWN_ERROR * (1 + guess.distance[alike] / 2)
        beyond = outside + guess.overshoot
        rests_on = np.stack([guess.below, guess.above], axis=2).reshape(len(shapes), -1)
        error = np.hypot(error, ERROR_BEYOND * beyond)
        return Prediction(ns, error, is_measured, is_on_sweep, beyond, guess.distance, rests_on)

    def growth(self, edges: Array, shapes: Array) -> Array:
        """In the logarithm, from shapes at the edge of the measured sizes to shapes beyond it."""
        if np.array_equal(edges, shapes):
            return np.zeros(len(shapes))
        if self.estimation.bends or len(self.ns) < 2:
            return np.asarray(self._trend(shapes) - self._trend(edges))
        slopes = np.clip(np.diff(np.log(self.ns)) / np.diff(np.log(self.points[:, 0])), 0, None)
        outside = np.log(shapes[:, 0] / edges[:, 0])
        return np.asarray(outside * np.where(outside > 0, slopes[-1], slopes[0]))

    def _factor(self, kind: tuple[bool, ...]) -> float | None:
        """The 90th percentile of error over spread, on points that are hidden in the way that a shape is new."""
        if kind not in self._factors:
            new_size, new_sweep, *new_values = kind
            chosen = _sample(len(self.ns), LEFT_OUT_POINTS)
            hidden = (self._sweep_of[chosen, None] == np.arange(len(self._first))) & new_sweep
            for axis in np.flatnonzero(new_values) + 1:
                hidden |= self.points[chosen, axis, None] == self.points[self._first, axis]
            usable = ~hidden.all(axis=1) & (len(self.ns) > 1)
            if usable.sum() < FEWEST_LEFT_OUT:
                return None
            guess = self._guess(self.points[chosen[usable]], hidden[usable], hides_size=new_size)
            scores = (np.abs(guess.log_ns - np.log(self.ns[chosen[usable]])) / guess.spread)[guess.overshoot < 64]
            self._factors[kind] = (
                max(float(np.quantile(scores, 0.9, method="higher")), 1e-3) if len(scores) >= FEWEST_LEFT_OUT else None
            )
        return self._factors[kind]

    def _guess(self, shapes: Array, hidden: Array | None = None, hides_size: bool = False) -> _Guess:
        size, position = np.log2(shapes[:, :1]), self.along(shapes[:, :1])
        own_places = self._place(shapes)
        # The shapes of a curve share a few places and sizes, and these tables are most of the work.
        _, firsts, kinds = np.unique(own_places.view(f"V{own_places.strides[0]}").ravel(), True, True)
        logs, distances = self._logs, _distances(own_places[firsts], self._places)[kinds]
        if hidden is not None:
            distances[hidden] = APART
        sizes, of_size = np.unique(size, return_inverse=True)
        short_by = np.maximum(np.maximum(logs[self._first] - sizes[:, None], sizes[:, None] - logs[self._last]), 0)
        order = short_by[of_size.ravel()]
        order += distances
        order[distances == 0] = -1
        sweeps = _least(order, NEIGHBOURS)
        distance = np.take_along_axis(distances, sweeps, axis=1)

        # Along each of those sweeps: between the sizes on either side, or at its end.
        first, last, keys = self._first[sweeps], self._last[sweeps], sweeps * 64 + size
        below = np.searchsorted(self._keys, keys, "left" if hides_size else "right") - 1
        above = np.searchsorted(self._keys, keys, "right" if hides_size else "left")
        is_empty = (below < first) & (above > last)
        below, above = np.where(below < first, above, below), np.where(above > last, below, above)
        below, above = np.clip(below, first, last), np.clip(above, first, last)
        gap = self._position[above] - self._position[below]
        part = np.divide(position - self._position[below], gap, out=np.zeros_like(gap), where=gap > 0)
        overshoot = np.where(is_empty, APART, np.where(above == below, np.abs(size - logs[below]), 0))
        rise = self._departure[above] - self._departure[below]
        departures, between = self._departure[below] + part * rise, gap * part * (1 - part)

        # Across them: ordinary kriging.
        places = self._places[sweeps]
        among = _correlation(_distances(places, places))
        doubt = OWN_VARIANCE + OVERSHOOT_VARIANCE * overshoot**2 + (distance >= APART) * 1e9
        among += doubt[:, :, None] * np.eye(sweeps.shape[1])
        wanted = _correlation(distance) + OWN_VARIANCE * (distance == 0)
        simple, even = np.linalg.solve(among, np.stack([wanted, np.ones_like(wanted)], axis=2)).transpose(2, 0, 1)
        weights = simple + even * ((1 - simple.sum(axis=1)) / even.sum(axis=1))[:, None]
        departure = (weights * departures).sum(axis=1)

        shares = np.abs(weights) / np.abs(weights).sum(axis=1, keepdims=True)
        steps = rise**2 * part * (1 - part) + (CLIMB * np.log(self.ns[above] / self.ns[below])) ** 2
        disagreement = (shares * ((departures - departure[:, None]) ** 2 + steps)).sum(axis=1)
        away = distance[:, 0] + (shares * (2 * between + np.minimum(overshoot, 8))).sum(axis=1)
        spread = np.sqrt(disagreement + LEAST_SPREAD**2) * (0.1 + away) ** WIDENING
        heaviest = np.argsort(np.where(distance == 0, -2, -shares), axis=1, kind="stable")[:, :4]
        overshoot = np.where(distance[:, 0] == 0, overshoot[:, 0], overshoot[:, :4].min(axis=1))
        below, above = (np.take_along_axis(side, heaviest, axis=1) for side in (below, above))
        log_ns = self._trend(shapes) * self.estimation.bends + departure
        return _Guess(log_ns, spread, distance[:, 0], overshoot, below, above)

    def _named(self, shapes: Array) -> Sizes:
        return Sizes(**dict(zip(self.names, shapes.T, strict=True)))

    def along(self, size: Array) -> Array:
        """Its position on the sweep. A GEMM's rows are padded to a tile, so 129 is nearer to 160 than to 128."""
        if not self.estimation.is_tiled:
            return np.log2(size)
        return np.asarray(0.25 * np.log2(size) + 0.75 * sum(np.log2(padded(size, t)) for t in TILES) / len(TILES))

    def _place(self, shapes: Array) -> Array:
        return np.column_stack([np.log2(x) * weight for x, weight in self.estimation.likeness(self._named(shapes))])

    def _costs(self, shapes: Array) -> Array:
        return np.column_stack([np.ones(len(shapes)), *self.estimation.costs(self._named(shapes))])

    def _fit(self) -> None:
        chosen = _sample(len(self.ns), FITTED_POINTS)
        rates = self._costs(self.points[chosen]) / self.ns[chosen, None]
        self._scale = np.median(rates, axis=0)
        fits = [_blend(rates / self._scale, power) for power in BLENDS]
        _, self._power, self._amounts = min(fits, key=lambda fit: fit[0])

    def _trend(self, shapes: Array) -> Array:
        return np.asarray(np.log((self._costs(shapes) / self._scale) ** self._power @ self._amounts) / self._power)


def _blend(rates: Array, power: float) -> tuple[float, float, Array]:
    """The mean error, the power and the amounts. It is refitted with less weight on the points that it missed."""
    terms, weights = rates**power, 1 / (rates**power).sum(axis=1)
    for _ in range(4):
        amounts = _positive_fit(terms * weights[:, None], weights)
        errors = np.log(fitted := terms @ amounts) / power
        weights = 1 / np.sqrt(fitted * (1 + (errors / 0.2) ** 2) * np.maximum(fitted, 1))
    return float(np.abs(errors).mean()), power, amounts


def _positive_fit(terms: Array, targets: Array) -> Array:
    """Least squares, dropping the terms that come out negative. Importing SciPy's nnls would add most of a `find`."""
    amounts, kept = np.zeros(terms.shape[1]), list(range(terms.shape[1]))
    # The same problem in a few rows.
    reduced = np.asarray(np.linalg.qr(np.column_stack([terms, targets]), mode="r"))
    sizes = np.linalg.norm(reduced, axis=0)
    while (fitted := np.linalg.lstsq(reduced[:, kept] / sizes[kept], reduced[:, -1], rcond=1e-9)[0]).min() < 0:
        del kept[fitted.argmin()]
    amounts[kept] = fitted / sizes[kept]
    return amounts


def _distances(some: Array, others: Array) -> Array:
    """Between each of some places and each of the others. Axis by axis, since NumPy sums short axes slowly."""
    squares = np.square(some[..., :, None, 0] - others[..., None, :, 0])
    for axis in range(1, some.shape[-1]):
        squares += np.square(some[..., :, None, axis] - others[..., None, :, axis])
    return np.asarray(np.sqrt(squares, out=squares))


def _correlation(distance: Array) -> Array:
    """Matérn's, of order 3/2."""
    scaled = np.sqrt(3) * distance / REACH
    return np.asarray((1 + scaled) * np.exp(-scaled))


def _least(values: Array, count: int) -> Array:
    """For each row, the columns of its least values, in order."""
    columns = np.argpartition(values, min(count, values.shape[1]) - 1, axis=1)[:, :count]
    return np.take_along_axis(columns, np.take_along_axis(values, columns, axis=1).argsort(axis=1), axis=1)


def _sample(size: int, count: int) -> Array:
    return np.random.default_rng(0).permutation(size)[:count]
