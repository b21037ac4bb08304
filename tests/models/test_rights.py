"""Private stays private: in snapshots, in the report and in answers."""

import hashlib
import json
import shutil
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from tests import given
from tests.kwh import ROOT, Kwh, read_report, unpacked
from tests.upstream import Upstream
from warehouse.build import public_build
from warehouse.errors import WarehouseError
from warehouse.report import write_report
from warehouse.rights import PRIVATE, UNLICENSED, UNRECORDED
from warehouse.snapshots.export import export, scheduled_snapshot
from warehouse.snapshots.tables import without_local_paths
from warehouse.status import statuses

NOW = datetime.now(UTC)
FIRST_FORMAT = ROOT / "tests" / "formats" / "1" / "snapshots"
OWN_CODE = "import triton  # HUSH_CODE\n"

# Whatever must not be passed on has one of these in it.
MARKERS = ("HUSH", "OFFSITE", "LOCALPATH", "SOL_AUTHOR", hashlib.sha256(OWN_CODE.encode()).hexdigest())


def folder(path, files):
    path.mkdir()
    for name, content in files.items():
        (path / name).write_bytes(content)
    return path


def flashinfer(*rows):
    return {"all.jsonl": given.json_lines(given.definition(), *rows)}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Private rows lead a board and a cohort that have public ones too."""
    root = tmp_path_factory.mktemp("LOCALPATH")
    home, later_public = Kwh(root / "home"), given.flat(2, 2e-3, user_name="later public")
    own_rows = given.parquet(
        later_public,
        given.flat(3, 1e-4, user_name="HUSH_AUTHOR", file_name="HUSH.py", code="# HUSH_SUBMISSION"),
        given.flat(4, leaderboard_id=9, problem_name="HUSH_BOARD"),
    )
    own_traces = flashinfer(
        given.solution("HUSH_KERNEL", OWN_CODE, author="HUSH_MODEL"),
        given.trace(2, 0.1, solution="HUSH_KERNEL"),
        given.trace(3, timestamp="HUSH_DETAIL"),
        given.solution(),
        given.trace(4, 0.4),
    )
    dataset = folder(root / "dataset", {"flat_submissions.parquet": given.parquet(given.flat(1), later_public)})
    rounds = [given.mlperf_row(1), given.mlperf_row(2, Category="open"), given.mlperf_row(3, Category="open")]
    serving = {
        "mirror": [*rounds, given.mlperf_row(4, result="fast")],
        "own": [given.mlperf_row(5, 9000.0, Submitter="HUSH_MAKER")],
    }
    with pytest.MonkeyPatch.context() as patch, closing(Upstream()) as upstream:
        for name, value in {**upstream.environment(), "KWH_KERNELBOT_URL": str(dataset)}.items():
            patch.setenv(name, value)
        upstream.add(given.submission(1, username="SOL_AUTHOR"))
        upstream.gpumode_boards = {
            540: given.site_board(
                given.site_entry(1), given.site_entry(2, 2e-3, rank=2), given.site_entry(5, 3e-3, rank=3)
            ),
            7: given.site_board(given.site_entry(6, user_name="OFFSITE_AUTHOR"), name="OFFSITE_BOARD"),
        }
        home.land("kernelbot", folder(root / "own", {"HUSH_submissions.parquet": own_rows}), with_code=True)
        home.land("kernelbot", with_code=True).land("gpumode").land("sol")
        home.land("flashinfer", folder(root / "mirror", flashinfer(given.solution(), given.trace(1))), mirror=True)
        home.land("flashinfer", folder(root / "traces", own_traces))
        for kind, found in serving.items():
            (root / f"{kind}.json").write_text(json.dumps(found))
            home.land("mlperf", root / f"{kind}.json", mirror=kind == "mirror")
    return home.build()


@pytest.fixture(scope="module")
def shared(mixed, tmp_path_factory):
    return Kwh(export(mixed.home, tmp_path_factory.mktemp("shared"), redistributable_only=True, with_code=True))


@pytest.fixture(scope="module")
def whole(mixed, tmp_path_factory):
    done = ask(mixed, "export", tmp_path_factory.mktemp("whole"), "--with-code", "--include-private")
    assert "holds 5 private results and 1 board whose terms are not known" in done.err
    return Kwh(done.out.strip())


@pytest.fixture(scope="module")
def older(mixed, whole, tmp_path_factory):
    """The same home, with a database that lacks what the first release's did."""
    home = Kwh(tmp_path_factory.mktemp("older"))
    shutil.copytree(mixed.home.raw, home.home.raw)
    with duckdb.connect(home.home.database) as connection:
        for first in (ROOT / "tests" / "formats" / "1" / "snapshots").glob("*/*.parquet"):
            if (path := whole.path / first.name).exists():
                kept = ", ".join(f'"{name}"' for name in connection.read_parquet(str(first)).columns)
                connection.execute(f"create table {path.stem} as select {kept} from read_parquet(?)", [str(path)])
        connection.execute("create macro standings_at(t) as table from standings")
    return home


def ask(home, *arguments):
    done = home.run(*arguments)
    assert done.code == 0, done.err
    return done


def markers_in(*paths):
    content = "".join(unpacked(path.read_bytes()).decode("latin-1") for path in paths)
    content += "".join(str(pq.read_table(path).to_pylist()) for path in paths if path.suffix == ".parquet")
    return {marker for marker in MARKERS if marker.lower() in content.lower()}


def database_only(source, kwh):
    kwh.path.mkdir()
    shutil.copy(source.home.database, kwh.home.database)
    return kwh


def own_run(home):
    return home.one("select run_key from results where implementation = 'HUSH_KERNEL'")


def test_a_redistributable_snapshot_has_no_private_row_code_name_or_path(shared, whole):
    assert markers_in(*whole.path.iterdir()) == set(MARKERS)
    assert markers_in(*shared.path.iterdir()) == set()
    assert shared.column("select distinct address from load_report where source <> 'gpumode'") == ["local copy 1"]


def test_its_ranks_and_records_do_not_tell_of_private_rows_and_one_seen_in_public_is_there(shared):
    standings = shared.tuples("select rank, author from standings order by rank")
    assert standings == [(1, "user 1"), (2, "later public"), (3, "user 5")]
    assert shared.tuples("select rank, cohort_size from results where source = 'flashinfer'") == [(1, 1)]
    assert shared.tuples("select rank, cohort_size from fact_serving_runs") == [(1, 1)]
    assert shared.one("select count(*) from records where beaten_at is not null") == 0
    assert shared.one("select count(*) from source_code") == 3
    assert "Warning" not in (shared.path / "README.md").read_text()


@pytest.mark.parametrize("path", ["/home/me/my data", "sample/me", "C:\\Users\\me"])
def test_a_note_loses_its_local_paths_and_keeps_its_urls(path):
    note = f"{path} failed: no bundle at /etc/me/ca.pem for https://example.org/a"
    loads = "from (select 'sol' as source, $1 as address, $2 as note)"
    (row,) = duckdb.execute(without_local_paths("load_report", loads), [path, note]).fetchall()
    assert row == ("sol", "local copy 1", "a local path failed: no bundle at a local path for https://example.org/a")


def test_a_whole_snapshot_labels_what_the_licences_do_not_cover(whole):
    package = json.loads((whole.path / "datapackage.json").read_text())
    assert "licences do not cover private rows" in package["description"]
    assert package["description"] in (whole.path / "README.md").read_text()
    assert package["kwh"]["unlicensed_boards"] == ["kernelbot:OFFSITE_BOARD"]
    assert whole.column("select is_private from results where author like 'HUSH%'") == [True, True]


def test_a_build_that_brings_private_rows_during_an_export_stops_it(mixed, tmp_path, monkeypatch):
    monkeypatch.setattr(public_build, "home_without", lambda _, home, *__: home)
    with pytest.raises(WarehouseError, match="changed while"):
        export(mixed.home, tmp_path)


def test_a_scheduled_snapshot_fails_rather_than_leak_and_a_persons_export_there_clears_that(mixed, kwh, tmp_path):
    database_only(mixed, kwh).home.settings_file.write_text(
        "[snapshot]\nredistributable_only = true\ndestination = 'a'"
    )
    assert "Run `kwh build`" in scheduled_snapshot(kwh.home).message
    for destination, is_failed in ((tmp_path / "elsewhere", True), (kwh.path / "log" / ".." / "a", False)):
        export(kwh.home, destination, sources=["liger"], include_private=True)
        assert ("snapshot" in [status.source for status in statuses(kwh.home, NOW)]) == is_failed


def test_a_read_only_home_is_exported_from(mixed, tmp_path):
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && test ! -w "$0" && exec "$@"'
    read_only = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(mixed.path)]
    if not shutil.which("unshare") or subprocess.run([*read_only, "true"], capture_output=True).returncode:
        pytest.skip("a read-only bind mount cannot be made here")
    command = mixed.command("export", tmp_path, "--redistributable-only", "--with-code")
    done = subprocess.run([*read_only, *command], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert markers_in(*Path(done.stdout.strip()).iterdir()) == set()


def test_a_redistributable_report_has_nothing_private_restricted_or_unlicensed(mixed, shared, tmp_path):
    for home in (mixed, shared):
        done = ask(home, "report", "--redistributable-only", "--out", tmp_path / "report.html")
        text = (tmp_path / "report.html").read_text()
        assert markers_in(tmp_path / "report.html") == set()
        assert "later public" in text and "kernel_1" not in text and "private" not in text.partition("<script>")[0]
        assert "holds" not in done.err


def test_a_whole_report_labels_private_rows_and_warns(mixed, tmp_path):
    done = ask(mixed, "report", "--include-private", "--out", tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text()
    for said in (text, done.err):
        assert "holds 5 private results and 1 board whose terms are not known" in said
    tag = '</bdi> <span class="tag warn">private'
    assert text.count("<bdi>HUSH_AUTHOR") == text.count(f"HUSH_AUTHOR{tag}") > 1
    assert f"HUSH_MODEL{tag}" in text and f"later public{tag}" not in text
    assert text.count(">terms not known<") == 2  # In the table of boards, and on its own page.


def test_the_report_counts_rows_out_of_scope_apart(shared):
    (mlperf,) = [source for source in read_report(shared.home, NOW).sources if source.name == "mlperf"]
    assert (mlperf.rejected_rows, mlperf.out_of_scope_rows) == (1, 2)


def test_a_snapshot_that_holds_or_may_hold_private_rows_gives_no_redistributable_report(whole, tmp_path):
    for home, reason in ((whole, "holds rows of sol, 5 private results"), (Kwh(FIRST_FORMAT), "cannot vouch")):
        with pytest.raises(WarehouseError, match=reason):
            write_report(home.home, tmp_path / "report.html", NOW, redistributable_only=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("redistributable_only", [False, True])
def test_an_older_database_is_built_again_before_it_is_shared(older, tmp_path, redistributable_only):
    with pytest.raises(WarehouseError, match="Run `kwh build`"):
        export(older.home, tmp_path, redistributable_only=redistributable_only)
    with pytest.raises(WarehouseError, match="Run `kwh build`"):
        write_report(older.home, tmp_path / "report.html", NOW, redistributable_only=redistributable_only)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(params=["mixed", "whole", "older"])
def any_home(request):
    return request.getfixturevalue(request.param)


def test_show_gives_a_private_row_none_of_its_sources_terms(any_home):
    (shown,) = ask(any_home, "show", own_run(any_home), "--format", "json").json
    table = ask(any_home, "show", own_run(any_home)).out
    assert (shown["is_private"], shown["rights"]) == (True, PRIVATE)
    assert [shown[name] for name in ("licence", "code_licence", "attribution", "citation", "url")] == [None] * 5
    assert table.splitlines()[0].endswith(" · private") and PRIVATE in table
    assert [word for word in ("Apache", "flashinfer-trace") if word in table + json.dumps(shown)] == []


def test_show_says_that_an_unlicensed_boards_terms_are_not_known(any_home):
    (unlicensed,), (licensed,) = (ask(any_home, "show", f"kernelbot:{n}", "--format", "json").json for n in (6, 5))
    assert (unlicensed["licence"], unlicensed["rights"]) == ("unknown", UNLICENSED)
    assert licensed["licence"] == any_home.one("select licence from dim_sources where source = 'kernelbot'")


def test_find_and_leaderboard_mark_private_rows_and_find_none_by_licence(any_home):
    found = ask(any_home, "find", "gemm_n64", "--format", "json").json
    assert [run["is_private"] for run in found] == [True, True, False]
    licensed = ask(any_home, "find", "gemm_n64", "--licence", "apache", "--format", "json").json
    assert licensed == found[2:]
    for arguments, name, label in (
        (["find", "gemm_n64"], "HUSH_MODEL", "private"),
        (["leaderboard", "matmul_v2"], "HUSH_AUTHOR", "private"),
        (["leaderboard", "OFFSITE_BOARD"], "OFFSITE_AUTHOR", "terms not known"),
        (["leaderboard"], "HUSH_BOARD", "1 private"),
    ):
        (line,) = [line for line in ask(any_home, *arguments).out.splitlines() if name in line]
        assert line.endswith(label)


def test_code_with_public_and_private_runs_shows_the_terms_of_each(mixed):
    assert mixed.mapping("select implementation, licence from dim_implementations where language = 'triton'") == {
        "fast": "Apache-2.0",
        "HUSH_KERNEL": None,
    }
    digest = mixed.one("select implementation_digest from dim_implementations where implementation = 'fast'")
    private, public = ask(mixed, "show", digest).out.split("Source (private)")[1].split("Source (public)")
    assert "Apache" in public and "Apache" not in private


def test_author_attempts_has_the_terms_of_each_row(mixed):
    terms = mixed.mapping("select author, (is_private, licence, attribution, rights) from author_attempts")
    source = mixed.tuples("select licence, attribution, rights from dim_sources where source = 'kernelbot'")[0]
    assert terms["HUSH_AUTHOR"] == (True, None, None, PRIVATE)
    assert terms["OFFSITE_AUTHOR"] == (False, "unknown", source[1], UNLICENSED)
    assert terms["later public"] == terms["user 5"] == (False, *source)


def test_a_snapshot_opens_with_every_view_of_its_warehouse(mixed, whole):
    assert set(mixed.column("show tables")) <= set(whole.column("show tables"))


def test_the_first_snapshot_format_still_answers_and_says_that_it_cannot_tell(tmp_path):
    first = Kwh(FIRST_FORMAT)
    a, b = (
        f"kernelbot:{row['submission_id']}"
        for row in ask(first, "leaderboard", "matmul_v2", "--format", "json").json[:2]
    )
    assert UNRECORDED in ask(first, "show", a).out
    assert "comparable" in ask(first, "compare", a, b, "--format", "json").json
    assert ask(first, "find", "gemm", "--licence", "apache", "--format", "json").json[0]["is_private"] is None
    assert UNRECORDED in ask(first, "report", "--include-private", "--out", tmp_path / "report.html").err
    assert first.one("select count(*) from author_attempts") > first.one("select count(*) from history_gaps") == 0


def test_caveats_stand_beside_the_standings_that_they_are_about(mixed, kwh, tmp_path):
    with duckdb.connect(database_only(mixed, kwh).home.database) as connection:
        connection.execute(
            """
            create or replace view board_caveats(source, board, division, caveat, explanation) as values
                ('kernelbot', 'matmul_v2', null, 'a', 'Of the board.'),
                ('kernelbot', 'matmul_v2', 'H100', 'b', 'Of H100.'),
                ('kernelbot', 'matmul_v2', 'T4', 'b', 'Of T4.'), ('sol', 'matmul_v2', null, 'a', 'Of another.')
            """
        )
    warnings = "Warning: Of the board.\nWarning: Of H100.\n"
    assert ask(kwh, "leaderboard", "matmul_v2").out.endswith(warnings)
    as_json = ask(kwh, "leaderboard", "matmul_v2", "--format", "json")
    assert (len(as_json.json), as_json.err) == (4, warnings)
    write_report(kwh.home, tmp_path / "report.html", NOW, include_private=True)
    text = (tmp_path / "report.html").read_text()
    assert [text.count(f"Of {what}.") for what in ("the board", "H100", "T4", "another")] == [1, 1, 0, 0]


def test_a_first_format_snapshot_from_other_addresses_gives_a_report_only_with_its_private_rows(tmp_path):
    first = Kwh(shutil.copytree(FIRST_FORMAT, tmp_path / "first"))
    (loads,) = first.path.glob("*/load_report.parquet")
    pq.write_table(duckdb.sql(f"select * replace ('/my/runs' as address) from '{loads}'").to_arrow_table(), loads)
    done = first.run("report", "--out", tmp_path / "report.html")
    assert done.code == 1 and "cannot vouch" in done.err
    ask(first, "report", "--out", tmp_path / "report.html", "--include-private")
