"""Whatever the upstreams did, and whenever it was built, the warehouse is a function of raw.

`HISTORY_SEEDS=40 pytest tests/test_random_histories.py` tries more histories.
"""

import os
import random
import shutil

import pytest

from tests.histories import PER_SHAPE_NUMBERS, STEPS, land_history
from tests.kwh import Kwh

SEEDS = range(int(os.environ.get("HISTORY_SEEDS", "1")))


def attempts(kwh):
    found = kwh.tuples(
        "select attempt_key, origin, score_seconds, withdrawn_at is not null from fact_attempts "
        "where source = 'kernelbot' and submission_id::integer < ?",
        PER_SHAPE_NUMBERS.start,
    )
    return {key: tuple(state) for key, *state in found}


@pytest.mark.parametrize("seed", SEEDS)
def test_incremental_builds_equal_fresh_ones_and_a_plain_model(seed, kwh, tmp_path):
    chance = random.Random(seed)
    # Builds are slow, so only every other history is compared midway too.
    compared = {chance.randint(STEPS // 3, 2 * STEPS // 3), STEPS} if seed % 2 else {STEPS}
    # A build soon after another finds some sources unchanged, and reuses them.
    built = compared | {min(compared) - chance.randint(1, 5)}

    def check(step, model):
        if step in built:
            assert attempts(kwh.build()) == model.attempts(), f"after step {step}"
        if step in compared:
            fresh = Kwh(tmp_path / f"fresh-{step}")
            shutil.copytree(kwh.home.raw, fresh.home.raw)
            found, expected = kwh.contents(), fresh.build(fresh=True).contents()
            assert found.keys() == expected.keys()
            for table in expected:
                assert found[table] == expected[table], f"{table} after step {step}"

    land_history(seed, kwh.path, after_step=check)
