"""What the name of a column says of it."""

import re
from functools import lru_cache

from warehouse.kernels.names import SIZE_AXES
from warehouse.sources.local.case import axis_name
from warehouse.sources.local.units import Unit, parse_unit, split_unit

TIME = r"((gpu|kernel|real|wall|exec|execution|total)_)?(time|latency|runtime|duration|elapsed)"
CENTRE = "mean|median|avg|average"
DEVIATION = "std|stdev|stddev|std_dev|standard_deviation|sd|sigma"
COUNT = "iterations|iters|runs|reps|repeats|repetitions|rounds|samples|sample_count"
STATISTIC = (
    f"{CENTRE}|{DEVIATION}|sem|stderr|std_err|err|error|margin|ci|ci95|var|variance|min|max|minimum|maximum|best|worst"
    r"|p\d\d\d?|q[13]|iqr|mad|cv|noise"
)
RATE = r"[gt]?flops?(_s|_per_s)?|[gt]b_?(ps|s|per_s)|bandwidth|throughput|speedup"
DERIVED = (
    r"[kmgtp]?flops?|[gt]ops|[kmgt]i?b_?(ps|s)|per_(s|sec|second)|(tok|tokens|samples|items|images|req|it)_s|[qtf]ps|"
    r"bw|busbw|algbw|bandwidth|throughput|speed_?ups?|slowdown|efficiency|utili[sz]ation|occupancy|[hm]fu"
)
UNITLESS = rf"pct|percent(age)?|ratio|rate|relative|vs|accuracy|counts?|calls|instances|requests|{COUNT}"
REMARK = "remarks?|notes?|comments?"


def _bare(header: str) -> tuple[str, str | None]:
    name, unit = split_unit(header)
    stem, _, last = axis_name(name).rpartition("_")
    return (
        (stem, last) if not unit and last in ("ns", "us", "μs", "ms", "s", "sec") and stem else (axis_name(name), unit)
    )


@lru_cache(1024)
def value_unit(header: str) -> str | None:
    """The unit of a column such as `time_us`, `Latency (ms)` or `TFLOPS`, which can stand for `value`."""
    name, unit = _bare(header)
    if unit and re.fullmatch(rf"(({CENTRE})_)?({TIME})(_({CENTRE}))?|{CENTRE}|value|{RATE}", name):
        return unit
    return header if len(header) > 1 and header.lower() not in ("mb", "gb") and parse_unit(header) else None


def is_measurement(header: str) -> bool:
    """It differs from run to run, so it cannot be part of a case."""
    name, _ = _bare(header)
    statistic = rf"(({TIME}|value)_)?({STATISTIC})(_({TIME}|value|pct|percent))?"
    return bool(
        value_unit(header) or is_count(header) or re.fullmatch(rf"{statistic}|(cpu_)?{TIME}|{RATE}|{REMARK}", name)
    )


@lru_cache(1024)
def is_count(header: str) -> bool:
    return bool(re.fullmatch(rf"((n|num)_)?({COUNT})", axis_name(header)))


@lru_cache(1024)
def deviation_unit(header: str) -> str | None:
    """For a column of standard deviations, its own unit or an empty text."""
    name, unit = _bare(header)
    is_one = "%" not in header and re.fullmatch(rf"(({TIME}|value)_)?({DEVIATION})(_{TIME})?", name)
    return unit or "" if is_one else None


def is_size(header: str) -> bool:
    name = axis_name(header)
    return name in SIZE_AXES or bool(re.fullmatch(r"[a-z]|(n|num)_\w+|\w*(size|len|length|dim|ctx|cols|rows)", name))


def is_shape(header: str) -> bool:
    """Its cells are several sizes each."""
    return bool(re.search(r"shapes?$|dims$|sizes$|strides$|^(tile|grid|block|cluster|config)$", axis_name(header)))


def is_derived(name: str) -> bool:
    """A rate, a speed-up or a share of the peak. It is worked out from a time, so it is neither a time nor an axis."""
    return _has_word(name, DERIVED)


def is_no_time(name: str) -> bool:
    """A derived figure, a percentage, a ratio or a count. The last three can be axes, as `batch_count` is."""
    return "%" in name or is_derived(name) or _has_word(name, UNITLESS)


def _has_word(name: str, words: str) -> bool:
    return bool(re.search(rf"(^|_)({words})(_|$)", axis_name(name[:200].replace("/", " per "))))


def stated_unit(name: str) -> Unit | None:
    """As in `Triton (ms)` or `triton_ms`."""
    return None if is_no_time(name) and not split_unit(name)[1] else parse_unit(_bare(name)[1] or "")
