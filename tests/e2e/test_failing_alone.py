"""Whatever goes wrong in one source, the others build, and it keeps its last good state."""

import io
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.given import flat, liger_row, parquet, sheet, site_board, site_entry, submission
from tests.kwh import Kwh, rest_slow
from warehouse import pipeline
from warehouse.build.fallback import longest_working
from warehouse.build.session import StorageError

RUNS = "select source || submission_id from results where is_eligible order by 1"
GAPS = "-- fills: gaps\n"
HAS_TWO = "exists (from attempts where submission_id = '2')"
FAULTS = {
    "an SQL error": (
        "staging/sol/gaps.sql",
        f"{GAPS}select error('boom') as source, '' as board where {HAS_TWO}",
        "boom",
    ),
    "memory": (
        "staging/sol/gaps.sql",
        f"{GAPS}select '' as source, len(list(repeat('x', 1000) || n))::varchar as board "
        "from (select unnest(range(count(*) filter (submission_id = '2') * 100_000_000)) as n from attempts) "
        "having count(*) > 0",
        "ran out of memory",
    ),
    "a repeated key": (
        "staging/sol/again.sql",
        "-- fills: attempts\nselect attempt_key, source, board, status, load_id, first_seen_at, last_seen_at, "
        "is_private from attempts where submission_id = '2'",
        "several attempts with the attempt_key sol:2",
    ),
    "a failed check": (
        "checks/marts/a.sql",
        "-- fail: No two.\nselect 1 from fact_runs where run_key = 'sol:2'",
        "No two.",
    ),
}


@pytest.fixture
def two(upstream, kwh):
    """SOL and gpumode, landed twice each."""
    for number in (1, 2):
        upstream.add(submission(number))
        upstream.gpumode_boards[540] = site_board(*map(site_entry, range(1, number + 1)))
        kwh.land("sol").land("gpumode")
    return kwh


@pytest.mark.parametrize(("file", "text", "cause"), rest_slow(FAULTS.values()), ids=FAULTS)
def test_with_no_cache_a_failing_source_keeps_its_last_good_load(two, sql, monkeypatch, file, text, cause):
    monkeypatch.setenv("KWH_MEMORY_LIMIT", "200MB")
    (sql / file).write_text(text)
    outcome = pipeline.build(two.home, fresh=True)
    assert (outcome.state, cause in outcome.message) == ("failed", True)
    assert f"`kwh retract sol {two.loads('sol')[1].name}`" in outcome.message
    assert two.column(RUNS) == ["kernelbot1", "kernelbot2", "sol1"]
    assert [two.status(source).state for source in ("sol", "gpumode")] == ["failed", "ok"]


def test_the_command_that_a_failure_names_clears_it(two, sql, upstream):
    (sql / FAULTS["an SQL error"][0]).write_text(FAULTS["an SQL error"][1])
    upstream.submissions[1] = [submission(3), submission(1)]
    *_, source, load_id = pipeline.build(two.land("sol").home).message.split("`")[1].split()
    assert two.column(RUNS)[2:] == ["sol1"]
    pipeline.retract(two.home, source, load_id)
    assert two.build(only_if_changed=True).column(RUNS)[2:] == ["sol1", "sol3"]
    assert (two.status("sol").state, two.status("build")) == ("ok", None)


def test_a_source_that_no_longer_builds_at_all_is_never_dropped_unasked(two, sql, upstream):
    two.build()
    (sql / "staging/sol/gaps.sql").write_text(f"{GAPS}select error('boom') as source, '' as board")
    upstream.gpumode_boards[540] = site_board(*map(site_entry, (1, 2, 3)))
    assert not pipeline.build(two.land("gpumode").home, fresh=True).ok
    assert two.column(RUNS) == ["kernelbot1", "kernelbot2", "kernelbot3", "sol1", "sol2"]
    shutil.rmtree(two.home.cache)
    assert "--accept-loss`. The warehouse is unchanged." in pipeline.build(two.home).message


def test_a_damaged_load_stops_only_its_own_source_and_status_clears_when_it_is_restored(two):
    file = two.loads("sol")[1] / "documents.parquet"
    content = file.read_bytes()
    file.write_bytes(content[:-1])
    assert pipeline.build(two.home).message.startswith(f"{file} is damaged")
    assert two.column(RUNS) == ["kernelbot1", "kernelbot2", "sol1"]
    file.write_bytes(content)
    assert len(two.build(only_if_changed=True).column(RUNS)) == 4
    assert two.status("build") is None


@pytest.mark.parametrize("total", range(1, 12))
def test_the_search_finds_the_first_load_that_fails_whatever_it_is_told_to_expect(total):
    def attempt(count):
        if count > good:
            raise ValueError(count)
        return count

    for good in range(total + 1):
        for likely in range(total + 2):
            found = longest_working(total, attempt, likely)
            assert (found.count, found.result) == (good, good or None)
            assert (found.error and found.error.args) == (None if good == total else (good + 1,))


def test_a_full_disk_is_blamed_on_no_source():
    def attempt(count):
        raise StorageError("No space left on device")

    with pytest.raises(StorageError):
        longest_working(5, attempt)


def test_milliseconds_that_hold_nanoseconds_are_one_rejected_row(upstream, kwh):
    def file(*times):
        table = pq.read_table(io.BytesIO(parquet(*map(flat, range(1, len(times) + 1)))))
        content = io.BytesIO()
        times = pa.array(times, pa.timestamp("ms", "UTC"))
        pq.write_table(table.drop_columns("submission_time").append_column("submission_time", times), content)
        return content.getvalue()

    good, bad = 1_780_000_000_123, 1_780_000_000_123_000_000
    for times in ([good, bad], [good, good, bad], [good, good, good]):
        upstream.dataset["a.parquet"] = file(*times)
        kwh.land("kernelbot")
    assert kwh.build().tuples("select locator, detail from rejected_rows order by 1") == [
        (f"a.parquet, row {row}", f"submission_time cannot be read: {bad}") for row in (2, 3)
    ]
    assert kwh.column("select epoch_ms(observed_at) from results where is_eligible") == [good] * 3


def test_listings_that_shrink_together_are_held_although_none_does_alone(upstream, kwh):
    kernels, each, after = 8, 6, 3
    upstream.kernels = {n: upstream.kernels[1] | {"id": n, "name": f"k{n}"} for n in range(1, kernels + 1)}
    upstream.add(*(submission(100 * kernel + n, kernel_id=kernel) for kernel in upstream.kernels for n in range(each)))
    kwh.land("sol")
    for rows in upstream.submissions.values():
        del rows[after:]
    held = kwh.ingest("sol")
    assert held.state == "held"
    assert f"listing inputs together lost {kernels * (each - after)} of their {kernels * each} rows" in held.message


def test_a_file_without_one_usable_row_does_not_land_and_one_good_row_is_enough(kwh, tmp_path):
    rows = [liger_row(n, "quick") for n in range(30)]
    (tmp_path / "a.csv").write_text(sheet(*rows))
    refused = kwh.ingest("liger", tmp_path / "a.csv")
    assert (refused.state, kwh.loads("liger")) == ("failed", [])
    assert "none of its 30 rows can be used (a.csv, line 2: y_value_50 cannot be read: quick)" in refused.message
    (tmp_path / "a.csv").write_text(sheet(*rows, liger_row(99)))
    assert kwh.ingest("liger", tmp_path / "a.csv").state == "landed"


def test_a_poll_whose_rows_are_all_rejected_fails_withdraws_nothing_and_clears_when_mended(upstream, kwh):
    for entries in ([site_entry(1), site_entry(2)], [site_entry(n, submission_id=f"s-{n}") for n in (1, 2)]):
        upstream.gpumode_boards[540] = site_board(*entries)
        kwh.land("gpumode")
    outcome = pipeline.build(kwh.home)
    assert (outcome.state, "submission_id cannot be read: s-1" in outcome.message) == ("failed", True)
    assert kwh.column(RUNS) == ["kernelbot1", "kernelbot2"]
    upstream.gpumode_boards[540] = site_board(site_entry(1))
    assert kwh.refresh("gpumode").column(RUNS) == ["kernelbot1"]


def test_rows_whose_raw_is_gone_are_kept_until_the_loss_is_accepted(two):
    before = two.build().home.database.read_bytes()
    shutil.rmtree(two.home.raw / "sol")
    assert "--accept-loss" in two.status("sol").problems[0]
    two.land("sol")  # A refresh fetches it anew, which does not bring its history back.
    shutil.rmtree(two.home.cache)
    refused = two.run("build")
    assert (refused.code, "kwh build --accept-loss" in refused.err) == (1, True)
    shutil.rmtree(two.home.raw / "sol")
    assert two.home.database.read_bytes() == before
    assert two.run("build", "--accept-loss").code == 0
    assert two.column(RUNS) == ["kernelbot1", "kernelbot2"]
    shutil.rmtree(two.home.raw)
    assert pipeline.build(two.home, only_if_changed=True).state == "failed"


def test_one_flipped_byte_in_each_cached_file_and_in_the_database_is_rebuilt(upstream, tmp_path):
    kwh = Kwh(tmp_path / "what? [a] #1")
    upstream.dataset["a.parquet"] = parquet(flat(1))
    upstream.add(submission(1))
    kwh.refresh("kernelbot", "sol", with_code=True)
    files = [*kwh.home.cache.glob("*/*.duckdb"), kwh.home.database]
    assert {path.parent.name for path in files[:-1]} == {"records", "staging"}
    for path, offset in zip(files, [10, 4100, 12_300, 300_000, 300_000], strict=True):
        content = bytearray(path.read_bytes())
        content[offset] ^= 0xFF
        path.write_bytes(content)
    upstream.add(submission(2))
    assert kwh.refresh("sol").column(RUNS) == ["kernelbot1", "sol1", "sol2"]
    assert kwh.one("select techniques from source_files") == ["pytorch"]
