"""The SQL that writes canonical JSON, held to the rfc8785 library on seeded random values."""

import hashlib
import json
import math
import random
import struct

import pytest
import rfc8785

from tests import given
from warehouse.core.database import column, scratch_connection
from warehouse.kernels.macros import macro_files

AWKWARD_NUMBERS = [
    0.0,
    -0.0,
    1.0,
    100.0,
    1e15,
    1e20,
    1e21,
    1.5e21,
    1e-6,
    1e-7,
    4.6e-25,
    2.0**53,
    5e-324,
    1.7976931348623157e308,
]
AWKWARD_TEXTS = ["", "\\u001F", "\\\x1f", '":1.0,', "1e21", "a\\", "\u2028", "\x7f", "é😀", "-0", "[1.0]"]
ALPHABET = [chr(code) for code in range(0x30)] + list('\\"u001Fe:[]{}é€\x7f😀')


@pytest.fixture(scope="module")
def sql():
    with scratch_connection() as connection:
        connection.execute("".join(macro_files().values()))
        yield lambda macro, values: column(
            connection, f"select {macro}(value) from unnest(?) as given(value)", [values]
        )


def number(chance):
    while True:
        value = chance.choice([
            struct.unpack("d", chance.randbytes(8))[0],
            chance.uniform(-1, 1) * 10 ** chance.randint(-12, 24),
            float(chance.randint(-(10**17), 10**17) // 10 ** chance.randint(0, 17)),
            chance.choice(AWKWARD_NUMBERS),
        ])  # fmt: skip
        if math.isfinite(value):
            return value


def text(chance):
    return chance.choice([chance.choice(AWKWARD_TEXTS), "".join(chance.choices(ALPHABET, k=chance.randint(1, 12)))])


def value(chance, depth=0):
    kind = chance.randrange(6 if depth < 4 else 4)
    if kind < 4:
        return [number(chance), text(chance), chance.randint(-99, 10**12), chance.choice([True, False, None])][kind]
    items = [value(chance, depth + 1) for _ in range(chance.randrange(5))]
    return items if kind == 4 else {text(chance): item for item in items}


def canonical(values):
    return [rfc8785.dumps(item).decode() for item in values]


def test_numbers_are_written_as_rfc_8785_writes_them(sql):
    chance = random.Random(1)
    numbers = AWKWARD_NUMBERS + [number(chance) for _ in range(5000)]
    assert sql("json_number", numbers) == canonical(numbers)


def test_texts_are_escaped_as_rfc_8785_escapes_them(sql):
    chance = random.Random(2)
    texts = AWKWARD_TEXTS + [text(chance) for _ in range(3000)]
    assert sql("json_text", texts) == canonical(texts)


def test_any_json_gets_its_canonical_form(sql):
    chance = random.Random(3)
    values = [value(chance) for _ in range(3000)]
    spelt = [json.dumps(item, indent=chance.choice([None, 1]), ensure_ascii=chance.random() < 0.5) for item in values]
    assert sql("canonical_json", spelt) == canonical(values)


def assert_manifests_are_canonical(kwh):
    pairs = kwh.tuples("select run_digest, manifest from run_manifests")
    assert len(pairs) == kwh.one("select count(*) from results")
    for name in ("operation", "workload", "protocol", "environment", "implementation"):
        pairs += kwh.tuples(f"select {name}_digest, manifest from dim_{name}s")
    for digest, manifest in pairs + kwh.tuples("select run_digest, manifest from fact_serving_runs"):
        assert manifest.encode() == rfc8785.dumps(json.loads(manifest, parse_int=float))
        assert digest == "sha256:" + hashlib.sha256(manifest.encode()).hexdigest()
        assert ":null" not in manifest


def test_every_manifest_of_every_source_hashes_to_its_digest(demo):
    assert_manifests_are_canonical(demo)


def test_manifests_that_are_written_out_by_template_are_canonical(upstream, kwh):
    chance = random.Random(4)

    def amount():
        return chance.choice([None, 0.0, 7.0, 1e-7, chance.uniform(0, 1e7), chance.randrange(10**6) + 0.5])

    def case():
        return given.case(
            chance.uniform(0, 1e9), std=amount(), best=amount(), worst=amount(), runs=chance.choice([None, 3])
        )

    shaped = [given.per_shape(n, [case(), case()], run_score=amount(), file_name=text(chance)) for n in range(1, 150)]
    flat = [
        given.flat(n, amount() or 4.6e-25, problem_name=text(chance), leaderboard_id=n, runner=f"r{text(chance)}")
        for n in range(200, 260)
    ]
    upstream.dataset.update({"submissions.parquet": given.parquet(*shaped), "flat.parquet": given.parquet(*flat)})
    assert kwh.refresh("kernelbot", with_code=True).one("select count(*) from results") == 2 * len(shaped) + len(flat)
    assert_manifests_are_canonical(kwh)
