"""Units as people write them, and the metric that each measures."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple


class Unit(NamedTuple):
    metric: str
    name: str
    """As sql/reference/known_units.sql spells it."""
    counts: str | None = None
    """What a rate is of."""


TIMES = {
    "ns": "n{s}|nano-?{s}", "us": "[uµμ]{s}|micro-?{s}", "ms": "m{s}|milli-?{s}", "s": "{s}",
}  # fmt: skip
SECONDS = "(s|secs?|seconds?)"
PER_CALL = r"(\s*(/|\bper\b)\s*(it|iter|iteration|op|call|run|launch|loop|step|kernel))?"
BANDWIDTHS = ("B/s", "kB/s", "MB/s", "GB/s", "TB/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s")
SIZES = ("B", "KiB", "MiB", "GiB", "MB", "GB")
EXAMPLES = "ns, us, ms, s, TFLOP/s, GB/s, MiB or a rate such as tokens/s"


@lru_cache(1024)
def parse_unit(given: str) -> Unit | None:
    if len(given) > 100:
        return None
    spelt = re.sub(r"\s*(/|\bper\b)\s*s(ec(ond)?)?$", "/s", given.strip(), flags=re.IGNORECASE)
    lower = spelt.lower()
    for name, pattern in TIMES.items():
        if re.fullmatch(f"({pattern.format(s=SECONDS)}){PER_CALL}", lower):
            return Unit("latency", name)
    if flops := re.fullmatch(r"([gtp]?)flop(s|/s|s/s)", lower):
        return Unit("throughput", f"{flops[1].upper()}FLOP/s")
    if re.fullmatch(r"[KMGT]i?b(/s|ps)", spelt):  # Bits, which nobody should take for bytes.
        return None
    for metric, names in (("bandwidth", BANDWIDTHS), ("peak_memory", SIZES)):
        if known := [name for name in names if name.lower() == re.sub("(?<=b)ps$", "/s", lower)]:
            return Unit(metric, known[0])
    rate = re.fullmatch(r"(1|[a-z][a-z _-]*)/s", lower)
    return Unit("rate", "1/s", None if rate[1] == "1" else rate[1]) if rate else None


def is_time(spelt: str | None) -> bool:
    return (unit := parse_unit(spelt or "")) is not None and unit.metric == "latency"


def split_unit(header: str) -> tuple[str, str | None]:
    """A column's name and its unit, as in `Triton (GB/s)` or `Triton (Time (ms))`."""
    if labelled := re.fullmatch(r"(.+?) ?[(\[](.*)[)\]]", unicodedata.normalize("NFKC", header[:200])):
        words = [labelled[2], *re.findall(r"[^\s()\[\]]+", labelled[2])]
        if unit := next(filter(parse_unit, words), None):
            return labelled[1], unit
    return header, None
