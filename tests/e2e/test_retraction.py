"""A retracted load: builds go on as if it had not landed."""

import random

import pytest

from tests.given import flat, parquet, site_board, site_entry
from tests.kwh import LOAD_COLUMNS, Kwh
from warehouse import pipeline
from warehouse.ingest.raw.history import standing_loads, versions_of
from warehouse.ingest.raw.loads import read_loads
from warehouse.ingest.raw.retraction import retracted_ids

STATES = "select submission_id, coalesce(ineligible_reason, value::varchar) from results"


def test_retract_and_undo_build_and_leave_the_load_in_raw(upstream, kwh, tmp_path):
    without = Kwh(tmp_path / "without")
    first = {"a.parquet": parquet(flat(1), flat(2)), "b.parquet": parquet(flat(5))}
    wrong = {"a.parquet": parquet(flat(1, 9.0), flat(3)), "b.parquet": parquet(flat(5), flat(6))}
    # It has b.parquet as the wrong load had it, so its table and its code lie in that load.
    last = wrong | {"a.parquet": parquet(flat(1), flat(2), flat(4))}
    for files in (first, wrong, last):
        upstream.dataset.update(files)
        for home in [kwh] if files is wrong else [kwh, without]:
            home.land("kernelbot", with_code=True)
    load = kwh.loads("kernelbot")[1]
    assert kwh.run("retract", "kernelbot", load.name).code == 0
    assert kwh.contents(LOAD_COLUMNS) == without.build().contents(LOAD_COLUMNS)
    assert (kwh.status("kernelbot").state, kwh.status("kernelbot").retracted, load.is_dir()) == ("ok", 1, True)
    assert kwh.run("retract", "kernelbot", load.name, "--undo").code == 0
    assert kwh.mapping(STATES)["3"] == "WITHDRAWN"
    unknown = kwh.run("retract", "kernelbot", "../sol")
    assert (unknown.code, load.name in unknown.err) == (2, True)


def test_the_shrink_guard_goes_by_what_stands(upstream, kwh):
    for count in (2, 40):
        upstream.gpumode_boards[540] = site_board(*map(site_entry, range(count)))
        kwh.land("gpumode")
    upstream.gpumode_boards[540] = site_board(*map(site_entry, range(3)))
    assert kwh.ingest("gpumode").state == "held"
    pipeline.retract(kwh.home, "gpumode", kwh.loads("gpumode")[1].name)
    assert kwh.ingest("gpumode").state == "landed"


@pytest.mark.parametrize("seed", range(4))
def test_any_retractions_leave_the_history_that_the_other_polls_alone_would_have(upstream, kwh, tmp_path, seed):
    def history(home):
        loads = standing_loads(read_loads(home.home, "gpumode"), retracted_ids(home.home, "gpumode"))
        number = {load.loaded_at: n for n, load in enumerate(loads)}
        return sorted(
            (number[v.load.loaded_at], v.input.name, v.input.fingerprint, number.get(v.ended_at, -1))
            for v in versions_of(loads)
        )

    chance, without, late = random.Random(seed), Kwh(tmp_path / "without"), []
    for _ in range(14):
        boards = chance.sample([1, 2, 3], chance.randint(2, 3))
        upstream.gpumode_boards = {board: site_board(site_entry(chance.randint(1, 2))) for board in sorted(boards)}
        load_id = kwh.ingest("gpumode", accept_shrink=True).load_id
        if not load_id:
            continue
        if chance.random() < 0.6:
            without.land("gpumode", accept_shrink=True)
        elif chance.random() < 0.5:
            pipeline.retract(kwh.home, "gpumode", load_id)
        else:
            late.append(load_id)
    for load_id in late:
        pipeline.retract(kwh.home, "gpumode", load_id)
    assert history(kwh) == history(without) != []
