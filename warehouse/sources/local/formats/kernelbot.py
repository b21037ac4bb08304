"""What KernelBot's eval.py prints: `key: value` lines, often amid other output."""

import re
from collections import defaultdict

from warehouse.errors import BadInputError
from warehouse.readers.text import decode
from warehouse.sources.local.case import Axis, Case, Options, axis_name, axis_value, entry

LINE = re.compile(r"\bbenchmark\.(\d+)\.(\w+):[ \t]*(.*)")
COUNT = re.compile(r"\bbenchmark-count:[ \t]*(\d+)")


def read(body: bytes, options: Options) -> list[Case]:
    runs: list[dict[str, dict[str, str]]] = []
    for number, line in enumerate(decode(body).splitlines(), 1):
        if COUNT.search(line) or not runs:
            runs.append(defaultdict(dict))
        if found := LINE.search(line):
            runs[-1][found[1]].setdefault("place", f"line {number}")
            runs[-1][found[1]][found[2]] = found[3].strip()
            if found[2] in ("mean", "err", "runs") and not re.fullmatch(
                r"[\d.]+(e[-+]?\d+)?|nan|inf", found[3].strip()
            ):
                raise BadInputError(f'line {number}: "{found[3].strip()}" is no number.')
    return [_case(fields) for run in runs for fields in run.values()]


def parse_spec(spec: str) -> dict[str, Axis]:
    """`k: 512; m: 4`."""
    pairs = [part.split(":", 1) for part in spec.split(";") if part.strip()]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise ValueError(f'"{spec}" is no list of sizes')
    return {axis_name(name): axis_value(size) for name, size in pairs}


def _case(fields: dict[str, str]) -> Case:
    with entry(fields["place"]):
        has_failed = fields.get("status") == "fail" or "mean" not in fields
        return Case(
            fields["place"],
            None if has_failed else float(fields["mean"]),
            "ns",
            parse_spec(fields["spec"]),
            timer="kernelbot_eval",
            statistic="mean",
            margin=2 * float(fields["err"]) if "err" in fields else None,
            sample_count=int(float(fields["runs"])) if "runs" in fields else None,
            labels={"error": fields.get("error", "")[:200] or None},
        )
