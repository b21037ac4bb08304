"""Small files that would take gigabytes or hours. Each is read in a process with a cap on its memory and its time."""

import gzip
import json
import random
import subprocess
import sys

import pytest

from warehouse.workloads.traces.stream import Nesting

MIB = 1 << 20
KERNEL = b'{"ph":"X","cat":"kernel","name":"k","ts":1,"dur":1},'
RESULTS, SHAPES = b"operation,value,unit\n", b"operation,gpu,dtype\n"
CAPPED = """
import resource, sys
from pathlib import Path
from warehouse.timings.estimates.shapes import read_shapes
from warehouse.workloads.checkpoints.files import checkpoint_of
from warehouse.workloads.traces.events import read_trace
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.sources.local.files import cases_of, content_of
from warehouse.sources.local.case import Options
from warehouse.sources.registry import load_settings

READERS = {
    "trace": read_trace,
    "config": lambda path: checkpoint_of(None, path),
    "shapes": lambda path: read_shapes(path, {}, []),
    "results": lambda path: cases_of(*content_of(path), Options("p", unit="us")),
    "settings": lambda path: load_settings(Home(path.parent)),
}
in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (in_use + 600_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sorted(Path(sys.argv[2]).glob("*/kwh.toml")):
    try:
        READERS[sys.argv[1]](path)
        print("It was read.")
    except WarehouseError as error:
        print(repr(error))
"""


def trace(events, times=1):
    return gzip.compress(b'{"traceEvents":[' + KERNEL) + gzip.compress(events, 6) * times + gzip.compress(b"{}]}")


def named(name):
    return KERNEL.replace(b'"k"', b'"%b"' % name)


PAST_A_LIMIT = {
    "trace": lambda: [
        (trace(b'{"a":' + b"[" * 40_000 + b"]" * 40_000 + b"},"), "nested deeper than the limit"),
        (trace(b'{"a":[' + b"[]," * 10 * MIB + b"0]},"), "8 MiB for one event"),
        (trace(named(b"x" * MIB)), "a name longer than the limit"),
        (trace(b"".join(named(b"%d" % n * 15_000) for n in range(1000, 2200))), "distinct names and shapes"),
        (trace(KERNEL * 100_000, times=500), "200 times its size"),
    ],
    "config": lambda: [
        (b" " * 5 * MIB, "limit of 4 MiB"),
        (b"[" * MIB, "nested deeper than the limit"),
        (b'{"model_type":"%b"}' % (b"x" * MIB), "longer than the limit"),
    ],
    "shapes": lambda: [
        (b" " * 9 * MIB, "limit of 8 MiB"),
        (SHAPES + b"a\n" * 3 * MIB, "more lines than the limit"),
        (SHAPES.strip() + b",a" * MIB + b"\na,b,c" * 100_000, "more columns than the limit"),
        (SHAPES + b'"%b",b,c' % (b"x," * 50_000), "longer than the limit"),
    ],
    "results": lambda: [
        (RESULTS + b"a,1,s\n" * 5 * MIB, "more lines than the limit"),
        (b'{"benchmarks":[' + b"{}," * 10 * MIB + b"{}]}", "more values than the limit"),
        (b'{"benchmarks":' + b"[" * 50_000, "nested deeper than the limit"),
        (RESULTS + b"x" * 30 * MIB + b",1,s", "longer than the limit"),
        (RESULTS + b'"%b",1,s' % (b"x," * 50_000), "longer than the limit"),
        (
            b"N,Triton," + b",".join(b"Triton %d" % n for n in range(99)) + (b"\n1" + b",1" * 100) * 10_001,
            "more results",
        ),
    ],
    "settings": lambda: [
        (b"#" * MIB, "limit of 64 KiB"),
        (b"a = " + b"[" * 60_000, "nested deeper"),
        (b"a." * 30_000 + b"a = 1", "nested deeper"),
        (b"threads = " + b"1" * 60_000, "not valid TOML"),
    ],
}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize("reader", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_with_that_limit(reader, tmp_path):
    files = PAST_A_LIMIT[reader]()
    for number, (content, _) in enumerate(files):
        (tmp_path / str(number)).mkdir()
        (tmp_path / str(number) / "kwh.toml").write_bytes(content)
    done = subprocess.run([sys.executable, "-c", CAPPED, reader, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for said, (_, words) in zip(done.stdout.splitlines(), files, strict=True):
        assert words in said and len(said) < 400


def test_the_depth_of_json_is_followed_wherever_its_blocks_are_cut():
    chance = random.Random(0)
    for depth in [*range(1, 9)] * 40:
        value = None
        for _ in range(depth):
            text = "".join(chance.choices('\\"[]{}a\n', k=chance.randrange(6)))
            value = chance.choice([[text, value], {text: value}])
        body, nesting, size = json.dumps(value).encode(), Nesting(), chance.randrange(1, 9)
        assert max(nesting.deepest_in(body[at : at + size]) for at in range(0, len(body), size)) == depth
        assert nesting.depth == 0
