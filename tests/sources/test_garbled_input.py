"""Whatever value stands in whatever field, a row is kept or rejected and the build goes on."""

import json
import random

from tests import given
from tests.catalog import catalog_of, publish
from tests.upstream import FLASHINFER
from warehouse import pipeline

JUNK = [
    None,
    "",
    "NaN",
    "$[",
    "\ud83d",
    "a\x00b",
    -1,
    0,
    1.5,
    1e308,
    10**30,
    True,
    [],
    [None],
    [[1]],
    {},
    {"": {"": 1}},
    float("inf"),
]


def paths(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in members:
        yield (*path, key)
        yield from paths(item, (*path, key))


def garbled(make, each=4):
    """For every field of `make(number)`, some copies with junk in it."""
    chance, rows = random.Random(5), []
    for *parents, last in paths(make(0)):
        for junk in chance.sample(JUNK, each):
            row = holder = json.loads(json.dumps(make(len(rows) + 1)))
            for key in parents:
                holder = holder[key]
            holder[last] = junk
            rows.append(row)
    return rows


def built_despite_warnings(kwh):
    """Junk makes unknown modes and rounds, which a build mentions."""
    outcome = pipeline.build(kwh.home)
    assert outcome.ok and not any("as the ingest counted" in problem for problem in outcome.problems), outcome
    return kwh


def assert_accounted_for(kwh):
    ((read, kept, rejected),) = kwh.tuples("select sum(rows_read), sum(rows_kept), sum(rows_rejected) from load_report")
    assert (read, rejected) == (kept + rejected, kwh.one("select count(*) from rejected_rows where detail <> ''"))
    assert kept > 0 < rejected
    assert kwh.contents()["results"]


def test_sol(upstream, kwh):
    upstream.page_size = 1000
    kernels = garbled(lambda n: given.kernel(n + 1), each=3)
    upstream.kernels |= {
        n: kernel for n, kernel in enumerate(kernels, 2) if "gpu_types" not in kernel or kernel["gpu_types"] == ["B200"]
    }
    for number in upstream.kernels:
        upstream.submissions[number] = [given.submission(9000 + number)]
    upstream.submissions[1] = [
        row
        for row in garbled(given.submission, len(JUNK))
        if row["gpu_type"] == "B200" or not isinstance(row["gpu_type"], str)
    ]
    for row in upstream.submissions[1]:
        if isinstance(row["evaluation_stack_version"], str):
            row["evaluation_stack_version"] = "v1.1"
    upstream.sol_boards[1, "v1.1"] = garbled(lambda n: given.sol_entry(5000 + n), len(JUNK))
    assert_accounted_for(kwh.refresh("sol"))


def test_gpumode_flashinfer_and_mlperf(upstream, kwh):
    upstream.gpumode_boards[1] = given.site_board(*garbled(given.site_entry, len(JUNK)))
    definitions = garbled(lambda n: given.definition(f"d{n}"))
    solutions = garbled(lambda n: given.solution(f"s{n}"), 8)
    upstream.hub[FLASHINFER]["all.jsonl"] = given.json_lines(
        given.definition(),
        *definitions,
        *solutions,
        *garbled(given.trace, len(JUNK)),
        *(given.trace(1, definition=f"d{n}") for n in range(len(definitions))),
        *(given.trace(1, solution=f"s{n}") for n in range(len(solutions))),
    )
    upstream.files["mlperf/summary_results.json"] = json.dumps(garbled(given.mlperf_row, len(JUNK))).encode()
    assert_accounted_for(built_despite_warnings(kwh.land("gpumode").land("flashinfer").land("mlperf")))


def test_kernelbot_and_liger(upstream, kwh):
    texts = [
        "",
        "x",
        "-1",
        "1e400",
        "nan",
        "0",
        "9" * 40,
        "m: ; :;",
        "m: 0; n: 0; k: 0; seed: 0",
        '{"a": NaN, "A": [{}]}',
        "[1]",
    ]
    cases = [given.case(**{name: text}) for name in given.case() for text in texts]
    as_text = {name: str(value) for name, value in given.flat(1).items()}
    rows = [
        as_text | {"submission_id": str(n), name: text}
        for n, (name, text) in enumerate((a, b) for a in as_text for b in texts)
    ]
    upstream.dataset["submissions.parquet"] = given.parquet(
        *(given.per_shape(9000 + n, [case]) for n, case in enumerate(cases))
    )
    upstream.dataset["a.parquet"] = given.parquet(*rows)
    sheet = [
        given.liger_row(n) | {name: text}
        for n, (name, text) in enumerate((a, b) for a in given.liger_row() for b in texts)
    ]
    upstream.files["liger/all_benchmark_data.csv"] = given.sheet(*sheet).encode()
    assert_accounted_for(built_despite_warnings(kwh.land("kernelbot", with_code=True).land("liger")))


def test_kernelindex(upstream, kwh, demo):
    lines = catalog_of(demo)
    samples = {line["table"]: line for line in lines}.values()
    publish(upstream, lines + [row for sample in samples for row in garbled(lambda n, sample=sample: sample, each=2)])
    assert_accounted_for(kwh.refresh("kernelindex"))
