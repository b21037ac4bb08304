"""Garbled copies of a sound file of each format."""

import json
import math
import os
import random
import re

import pytest

from tests.unit.test_own_files import BY_EVAL, READABLE, read
from warehouse.errors import BadInputError, UsageError

STATE = {"device": 0, "axis_values": [], "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"value": "1"}]}]}
TRACE = {"definition": "d", "workload": {"axes": {"m": 1}, "tolerance": {}}, "evaluation": {"status": "PASSED"}}
SOUND = {
    "csv": READABLE["statistics"][0] + "\nb,9,1.5,ms,,,",
    "triton": READABLE["max"][0],
    "cutlass": READABLE["blocks"][0],
    "kernelbot": BY_EVAL + "\n" + READABLE["local"][0],
    "google-benchmark": READABLE["banner"][0],
    "nvbench": json.dumps({"devices": [{"id": 0, "name": "G"}], "benchmarks": [{"name": "b", "states": [STATE]}]}),
    "sol": json.dumps(TRACE).replace('"PASSED"', '"PASSED", "performance": {"latency_ms": 1}'),
    "popcorn": "## Benchmarks:\nm: 4\n ⏱ 1.5 ± 0.1 ms\n"
    + json.dumps({"leaderboard": "b", "runs": [{"mode": "test", "passed": True, "secret": False}]}),
    "pytest-benchmark": json.dumps(
        {
            "machine_info": {},
            "benchmarks": [{"name": "a", "params": {"n": 1}, "stats": {"median": 1, "iqr": 0, "rounds": 2}}],
        }
    ),
}
JUNK = [
    "",
    "null",
    "-1",
    "1e999",
    "0",
    '"',
    ",",
    "\n",
    "\r",
    "[]",
    "{}",
    "true",
    "\0",
    "é",
    "²",
    "9" * 400,
    "nan",
    ";",
    '"x"',
]


@pytest.mark.parametrize("name", SOUND)
def test_a_garbled_file_ends_in_results_or_a_refusal(name):
    chance, outcomes = random.Random(name), set()
    for _ in range(int(os.environ.get("FUZZ", 150))):
        words = re.findall(r'"\w*"|[\w.]+|\W', SOUND[name])
        for _ in range(chance.randint(1, 3)):
            words[chance.randrange(len(words))] = chance.choice([*JUNK, chance.choice(words)])
        try:
            cases = read("".join(words), unit="ms", format=chance.choice([name, None]))
        except (BadInputError, UsageError):
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert all(case["value"] is None or 0 < case["value"] < math.inf for case in cases)
    assert outcomes == {"read", "refused"}
