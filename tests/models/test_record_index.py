"""Cost follows change: a row that many loads repeat is cut out once and held once."""

import random
from dataclasses import replace

import duckdb

from tests.given import definition, flat, json_lines, parquet, per_shape, site_board, site_entry, trace
from tests.upstream import FLASHINFER
from warehouse.build.record_changes import Changes, compare
from warehouse.sources import SOURCES


def held(kwh, source, table):
    (index,) = kwh.home.cache.glob(f"records/{source}-*")
    with duckdb.connect(index, read_only=True) as connection:
        return connection.execute(f"select count(*) from {table}").fetchone()[0]


def test_entries_that_only_move_are_held_once_and_old_polls_are_not_read_again(upstream, kwh, monkeypatch):
    def poll(number):
        entries = [site_entry(100 + n, 1e-4 / n) for n in range(number, 0, -1)] + list(map(site_entry, range(20)))
        ranked = (entry | {"rank": rank, "prev_score": rank / 7} for rank, entry in enumerate(entries, 1))
        upstream.gpumode_boards[540] = site_board(*ranked)
        kwh.land("gpumode")

    for number in range(10):
        poll(number)
    kwh.build()
    read, source = [], SOURCES["gpumode"]
    counting = replace(source, split=lambda kind, body: read.append(kind) or source.split(kind, body))
    monkeypatch.setitem(SOURCES, "gpumode", counting)
    poll(10)
    kwh.build(only_if_changed=True)
    assert read == ["board"]
    assert held(kwh, "gpumode", "texts") == 30 + 2  # With the board's name, and its line in the list of boards.
    ranks = "select rank from fact_published_standings where submission_id = '0' order by first_seen_at"
    assert kwh.column(ranks) == list(range(1, 12))


def test_a_table_costs_only_its_new_rows_and_a_reject_is_placed_in_each_version(upstream, kwh):
    for version in range(4):
        # New rows come first, and every export draws the user ids again.
        upstream.dataset["submissions.parquet"] = parquet(
            *(per_shape(n, user=1000 * version + n % 3) for n in range(10 + version, 0, -1))
        )
        upstream.dataset["a.parquet"] = parquet(*map(flat, range(102 + version, 100, -1)), flat(99, -1.0))
        kwh.land("kernelbot")
    kwh.build()
    assert [held(kwh, "kernelbot", table) for table in ("rows_per_shape", "rows_flat")] == [3, 3]
    assert kwh.column("select locator from rejected_rows order by load_id") == [
        f"a.parquet, row {n}" for n in (3, 4, 5, 6)
    ]
    assert kwh.column("select rows_read from load_report where input = 'a.parquet' order by load_id") == [3, 4, 5, 6]


def test_landing_new_traces_does_not_read_the_older_files_again(upstream, kwh, monkeypatch):
    upstream.hub[FLASHINFER]["definition.json"] = json_lines(definition())
    kwh.land("flashinfer")
    read, source = [], SOURCES["flashinfer"]
    counting = replace(source, split=lambda kind, body: read.append(body) or source.split(kind, body))
    monkeypatch.setitem(SOURCES, "flashinfer", counting)
    upstream.hub[FLASHINFER]["traces.jsonl"] = json_lines(trace(1))
    kwh.land("flashinfer")
    assert read == [json_lines(trace(1))]


def test_the_changes_give_back_every_version():
    chance = random.Random(3)
    for _ in range(50):
        changes, heads, records, versions = Changes(), [], {}, {}
        for version in range(1, 8):
            versions[version] = [chance.randrange(5) for _ in range(chance.randrange(8))]
            heads = compare(heads, [(content, None, None) for content in versions[version]], version, changes)
            records |= {head.record_id: head.content_hash for head in heads}
        endings = dict(changes.endings)
        for version, contents in versions.items():
            places = {record: record % 2**32 for record in records if record >> 32 <= version < endings.get(record, 9)}
            places |= {record: at for record, since, at, _ in changes.moves if since <= version and record in places}
            assert [records[record] for record in sorted(places, key=places.get)] == contents
