"""Each flag, and each reason to set a table aside, in plain words."""

from typing import NamedTuple


class Doubt(NamedTuple):
    label: str
    meaning: str


DOUBTS = {
    "beats_bound": Doubt("faster than possible", "The run is faster than its work allows on this GPU."),
    "far_ahead": Doubt("far ahead", "The leader is at least twice as fast as the next author."),
    "after_deadline": Doubt("after the deadline", "It was submitted after the board closed."),
    "earlier_harness": Doubt("older harness", "The board's timing code or cases have changed since."),
    "failed_sibling": Doubt("also failed", "The same submission also has a failed run on this GPU."),
    "secret_or_removed": Doubt("not on the site", "The site's own board leaves it out of the standings."),
    "operation_mismatch": Doubt("another operation", "Its code says that it computes another operation."),
    "beats_peak": Doubt("beats the peak", "The timings are faster than the GPU's peak allows."),
    "admitted_fault": Doubt("admitted fault", "The upstream has admitted and fixed a fault in this table."),
    "flat_time": Doubt("time does not grow", "The time hardly grows when the work doubles."),
    "as_fast_as_windowed": Doubt("as fast as a window", "Full attention takes about as long as a short window."),
    "broken_file": Doubt("from a broken file", "It is oddly fast, and another part of its file beats the peak."),
}


def doubt_of(name: str) -> Doubt:
    return DOUBTS.get(name.lower(), Doubt(name.lower().replace("_", " "), ""))
