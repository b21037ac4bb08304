"""SOL-ExecBench's traces: one JSON object for each workload."""

import json
from typing import Any

from warehouse.errors import BadInputError
from warehouse.ingest.readers.text import json_values, members
from warehouse.sources.local.case import Case, File, axis_name, axis_value, entry, number, text

REPEAT = "repeat"
"""An axis that tells apart the workloads of one suite whose sizes are equal."""


def read(file: File) -> list[Case]:
    cases, ids = [], dict[str, dict[str, int]]()
    for record in json_values("", file.text.encode()):
        try:
            trace = json.loads(record.text)
        except ValueError as error:
            raise BadInputError(f"{record.place}: it is not valid JSON ({error.args[0].partition(':')[0]}).") from None
        with entry(record.place):
            case = _case(record.place, trace)
            alike = ids.setdefault(str((case.operation, sorted(case.axes.items()))), {})
            turn = alike.setdefault(str(trace["workload"].get("uuid")), len(alike) + 1)
        case.axes |= {REPEAT: turn} if turn > 1 else {}
        cases.append(case)
    return cases


def _case(place: str, trace: Any) -> Case:
    evaluation = trace["evaluation"] or {"status": "SKIPPED"}
    status, environment = text(evaluation["status"]).lower(), members(evaluation.get("environment"))
    return Case(
        place,
        number(evaluation["performance"]["latency_ms"]) if status == "passed" else None,
        "ms",
        {axis_name(name): axis_value(size) for name, size in trace["workload"]["axes"].items()},
        operation=text(trace["definition"]),
        status=status,
        gpu=environment.get("hardware") and text(environment["hardware"]),
        implementation=trace.get("solution") and text(trace["solution"]),
        software={name: str(version) for name, version in members(environment.get("libs")).items()},
        timer="sol_execbench",
        # It has no zone, so it is a label and no time.
        labels={"local_time": evaluation.get("timestamp")},
    )
