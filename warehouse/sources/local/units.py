"""Units as people write them, and the metric that each measures."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    metric: str
    name: str
    """As sql/reference/known_units.sql spells it."""
    counts: str | None = None
    """What a rate is of."""


TIMES = {
    "ns": "ns|nsecs?|nanos(econds?)?", "us": "[uµμ]s|[uµμ]secs?|micros(econds?)?", "ms": "ms|msecs?|millis(econds?)?",
    "s": "s|secs?|seconds?",
}  # fmt: skip
BANDWIDTHS = ("B/s", "kB/s", "MB/s", "GB/s", "TB/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s")
SIZES = ("B", "KiB", "MiB", "GiB", "MB", "GB")
EXAMPLES = "ns, us, ms, s, TFLOP/s, GB/s, MiB or a rate such as tokens/s"


def parse_unit(given: str) -> Unit | None:
    spelt = re.sub(r"\s*(/|\bper\b)\s*s(ec(ond)?)?$", "/s", given.strip(), flags=re.IGNORECASE)
    lower = spelt.lower()
    if time := next((name for name, pattern in TIMES.items() if re.fullmatch(pattern, lower)), None):
        return Unit("latency", time)
    if flops := re.fullmatch(r"([gtp]?)flop(s|/s|s/s)", lower):
        return Unit("throughput", f"{flops[1].upper()}FLOP/s")
    if re.fullmatch(r"[KMGT]i?b(/s|ps)", spelt):  # Bits, which nobody should take for bytes.
        return None
    for metric, names in (("bandwidth", BANDWIDTHS), ("peak_memory", SIZES)):
        if known := [name for name in names if name.lower() == re.sub("(?<=b)ps$", "/s", lower)]:
            return Unit(metric, known[0])
    rate = re.fullmatch(r"(1|[a-z][a-z _-]*)/s", lower)
    return Unit("rate", "1/s", None if rate[1] == "1" else rate[1]) if rate else None
