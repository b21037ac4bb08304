"""What KernelBot's eval.py prints: `key: value` lines, often amid other output, or a line for each case locally."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from warehouse.errors import BadInputError
from warehouse.sources.local.case import Axis, Case, File, axis_name, axis_value, entry

LINE = re.compile(r"\bbenchmark\.(\d+)\.(\w+):[ \t]*(.*)")
COUNT = re.compile(r"\bbenchmark-count:[ \t]*(\d{1,9})|\bRunning (\d{1,9}) benchmarks")
LOCAL = re.compile(r"\bBenchmark (\d+): (\d{1,12}(?:\.\d+)?) ms[^{]{0,200}(\{.*)")
FAILED = re.compile(r"\b(check|test\.\d+\.status): fail")
RUN_FAILED = "run_failed"
"""A label that says why the board would not rank the run, although this case has a time."""


@dataclass
class _Run:
    count: int | None = None
    cases: dict[str, dict[str, str]] = field(default_factory=dict)
    has_failed: bool = False


def read(file: File) -> list[Case]:
    runs, lines = [_Run()], file.text.splitlines()
    for number, line in enumerate(lines, 1):
        place = f"line {number}"
        if counted := COUNT.search(line):
            runs.append(_Run(int(counted[1] or counted[2])))
        runs[-1].has_failed |= bool(FAILED.search(line))
        if found := LINE.search(line):
            value, fields = found[3].strip(), runs[-1].cases.setdefault(found[1], {"place": place})
            if number == len(lines) and file.text.endswith(line) and runs[-1].count and found[2] in ("spec", "mean"):
                continue  # The log was cut inside this line.
            if found[2] in ("mean", "err", "runs") and not re.fullmatch(r"[\d.]+(e[-+]?\d+)?|nan|inf", value):
                raise BadInputError(f'{place}: "{value[:100]}" is no number.')
            fields[found[2]] = value
        elif found := LOCAL.search(line):
            with entry(place):
                runs[-1].cases[found[1]] = {
                    "place": place,
                    "mean": str(Decimal(found[2]).scaleb(6)),
                    "spec": _spec(found[3]),
                }
    cases = []
    for run in runs:
        known = [fields for fields in run.cases.values() if fields.keys() - {"place"}]
        cases += [_case(fields, run.has_failed or runs[0].has_failed) for fields in known]
        ended = sum("mean" in fields or "status" in fields for fields in known)
        if run.count and ended < run.count:
            file.notices.append(
                f"Warning: {run.count - ended} of {run.count} cases are missing. The run stopped early."
            )
    if not cases and "test-count:" in file.text:
        raise BadInputError("it is eval.py's output in test mode, which has no times. Run it in benchmark mode.")
    return cases


def _spec(printed: str) -> str:
    """From a dict as Python prints it."""
    pairs = re.findall(r"""['"](\w+)['"]: (\[[^][]*\]|\([^()]*\)|[^,}]+)""", printed[:10_000])
    return "; ".join(f"""{name}: {value.strip("'")}""" for name, value in pairs)


def parse_spec(spec: str) -> dict[str, Axis]:
    """`k: 512; m: 4`."""
    pairs = [part.split(":", 1) for part in spec.split(";") if part.strip()]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise ValueError(f'"{spec}" is no list of sizes')
    return {axis_name(name): axis_value(size) for name, size in pairs}


def _case(fields: dict[str, str], has_run_failed: bool) -> Case:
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
            labels={
                "error": fields.get("error", "")[:200] or None,
                RUN_FAILED: "its check failed" if has_run_failed else None,
            },
        )
