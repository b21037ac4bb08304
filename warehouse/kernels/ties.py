"""When two times are too near to name a winner. The macro noise_verdict says the same in SQL."""

from typing import Literal

DEFAULT_NOISE = 0.05
"""Where a time's noise is not known. docs/trust.md has the repeats that it rests on."""


def is_tie(one: float, other: float, noise: float | None = None) -> bool:
    """Whether the higher of two values is within the noise of the lower: 0.05 is 5%."""
    return max(one, other) / min(one, other) - 1 <= (DEFAULT_NOISE if noise is None else noise)


def estimates_tie(faster: float, faster_high: float, slower: float, slower_low: float) -> bool:
    """Their noise is the gap at which their ranges would touch. A measured time has no range, and still has noise."""
    return is_tie(faster, slower, max(faster_high / faster * slower / slower_low - 1, DEFAULT_NOISE))


def against_estimate(measured: float, estimate: float, low: float, high: float) -> Literal["wins", "ties", "loses"]:
    """For a measured time, and an estimate with its range."""
    if measured < estimate:
        return "ties" if estimates_tie(measured, measured, estimate, low) else "wins"
    return "ties" if estimates_tie(estimate, high, measured, measured) else "loses"
