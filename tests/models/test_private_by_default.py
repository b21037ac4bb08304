"""With no option given, nothing private leaves the home, and no output replaces what is kept."""

import os
import shutil
import stat
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests import given
from tests.kwh import Kwh, unpacked
from warehouse.alerts import send_alerts
from warehouse.core.database import column
from warehouse.mcp.access import Access
from warehouse.snapshots.export import scheduled_snapshot

OWN_RESULTS = """\
operation,gpu,dtype,m,n,k,value,unit,commit
gemm,H100,bf16,1,8,8,5,us,HUSH_COMMIT
HUSH_OPERATION,HUSH_GPU,fp8,77,8,8,6,us,HUSH_COMMIT
"""
MODELS = {
    "names": "select distinct library from timings union select author from standings",
    "places": "select address from load_report",
    "views": "-- materialize: view\nfrom names",
}


def folder_of(path, **files):
    path.mkdir()
    for name, rows in files.items():
        (path / f"{name}_submissions.parquet").write_bytes(given.parquet(*rows))
    return path


def ask(home, *arguments):
    done = home.run(*arguments)
    assert done.code == 0, done.err
    return done


def add_own(home, root):
    (root / "HUSH.csv").write_text(OWN_RESULTS)
    ask(home, "add", root / "HUSH.csv", "--project", "HUSH_PROJECT")
    ask(home, "note", "kernelbot:1", "HUSH_NOTE")


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    """The same public rows alone, with a project and a note, and with a private load that leads their board too."""
    root = tmp_path_factory.mktemp("LOCALPATH")
    public = Kwh(root / "public")
    public.land("kernelbot", folder_of(root / "mirror", flat=[given.flat(1), given.flat(2, 2e-3)]), mirror=True)
    public.home.models.mkdir()
    for name, sql in MODELS.items():
        (public.home.models / f"{name}.sql").write_text(sql)
    shutil.copytree(public.build().path, root / "own")
    add_own(own := Kwh(root / "own"), root)
    shutil.copytree(own.path, root / "all")
    rows = [given.flat(3, 1e-4, user_name="HUSH_AUTHOR"), given.flat(4, leaderboard_id=9, problem_name="HUSH_BOARD")]
    rejected = given.flat(5, submission_time=None)
    everything = Kwh(root / "all").land("kernelbot", folder_of(root / "HUSH", HUSH=[*rows, rejected])).build()
    return {"public": public, "own": own, "all": everything}


def text_of(*paths):
    rows = [pq.read_table(path).to_pylist() for path in paths if path.suffix == ".parquet"]
    return ("".join(unpacked(path.read_bytes()).decode("latin-1") for path in paths) + str(rows)).upper()


def exported(home, folder, *flags):
    done = ask(home, "export", folder, *flags)
    return Path(done.out.strip()), done.err


@pytest.mark.parametrize("name", ["own", "all"])
def test_a_snapshot_is_that_of_a_home_which_never_had_the_private_rows(homes, name, tmp_path):
    (usual, said), (never, unsaid) = exported(homes[name], tmp_path / "a"), exported(homes["public"], tmp_path / "b")
    assert [word for word in ("HUSH", "LOCALPATH") if word in text_of(*usual.iterdir())] == []
    ours, theirs = (Kwh(path).contents() for path in (usual, never))
    theirs["dim_sources"] = [row for row in theirs["dim_sources"] if "Your own results" not in row]
    assert ours == theirs and ours["names"] and ours["standings"]
    loads = ", 1 load of kernelbot (--from)" if name == "all" else ""
    assert f"Left out as private: 2 timings of 1 project, 1 note{loads}. --include-private keeps them.\n" in said
    assert "Left out" not in unsaid


def test_private_rows_go_only_where_they_are_asked_for(homes, tmp_path):
    whole, said = exported(homes["all"], tmp_path, "--include-private")
    text = text_of(*whole.iterdir())
    assert all(f"HUSH_{what}" in text for what in ("PROJECT", "NOTE", "AUTHOR")) and "Left out" not in said
    assert Kwh(whole).one("select count(*) from rejected_rows") == 1
    usual, _ = exported(homes["all"], tmp_path)  # It may share files with the one before.
    assert "HUSH" not in text_of(*usual.iterdir())
    for flags in (["--source", "local"], ["--include-private", "--redistributable-only"]):
        done = homes["all"].run("export", tmp_path, *flags)
        assert done.code == 2 and "--include-private" in done.err


@pytest.mark.parametrize(("setting", "is_kept"), [("", False), ("include_private = true", True)])
def test_the_scheduled_snapshot_leaves_them_out_unless_it_is_told_not_to(homes, tmp_path, setting, is_kept):
    home = Kwh(shutil.copytree(homes["all"].path, tmp_path / "home"))
    home.home.settings_file.write_text(f"[snapshot]\n{setting}")
    assert ("HUSH" in text_of(*Path(scheduled_snapshot(home.home).address).iterdir())) is is_kept


@pytest.mark.parametrize("name", ["own", "all"])
def test_a_report_has_nothing_private_unless_it_is_asked_to(homes, name, tmp_path):
    page = tmp_path / "report.html"
    assert "Left out as private: 2 timings" in ask(homes[name], "report", "--out", page).err
    assert [word for word in ("HUSH_", "HUSH.", "LOCALPATH") if word in text_of(page)] == []
    assert "USER 1" in text_of(page)
    ask(homes[name], "report", "--out", page, "--include-private")
    assert "HUSH_PROJECT" in text_of(page)


def test_a_report_on_a_whole_snapshot_drops_its_projects_and_refuses_what_it_cannot_drop(homes, tmp_path):
    page = tmp_path / "report.html"
    ask(Kwh(exported(homes["own"], tmp_path / "a", "--include-private")[0]), "report", "--out", page)
    assert [word for word in ("HUSH_", "LOCALPATH") if word in text_of(page)] == []
    done = Kwh(exported(homes["all"], tmp_path / "b", "--include-private")[0]).run("report", "--out", page)
    assert done.code == 1 and "private loads of kernelbot" in done.err


def test_an_agents_copy_has_no_private_row_in_any_table(homes, tmp_path):
    with Access(homes["all"].home, tmp_path, with_private=False).connection() as connection:
        tables = column(connection, "select database || '.' || schema || '.' || name from (show all tables)")
        cells = [column(connection, f"select t::varchar from {table} t") for table in tables]
    assert "user 1" in str(cells) and "HUSH" not in str(cells).upper()


def test_a_private_leader_of_a_watched_board_is_not_announced(homes, tmp_path, webhook):
    home = Kwh(shutil.copytree(homes["public"].path, tmp_path / "home"))
    home.home.settings_file.write_text('alerts.boards = ["matmul_v2"]')
    send_alerts(home.home, [], pytest.fail)
    home.land("kernelbot", folder_of(tmp_path / "mine", flat=[given.flat(3, 1e-4, user_name="HUSH")])).build()
    send_alerts(home.home, [], pytest.fail)
    assert webhook.titles() == []
    home.land("kernelbot", folder_of(tmp_path / "more", flat=[given.flat(6, 5e-4)]), mirror=True).build()
    send_alerts(home.home, [], pytest.fail)
    assert len(webhook.titles()) == 1 and "user 6" in webhook.text and "HUSH" not in webhook.text


@pytest.mark.parametrize(
    ("made_as", "holds", "becomes"),
    [
        (None, None, 0o700),
        (0o755, "kwh.toml", 0o700),
        (0o2775, None, 0o2775),
        (0o770, None, 0o770),
        (0o755, "a", 0o755),
    ],
)
def test_a_new_home_is_its_owners_alone_unless_it_was_set_up_for_more(kwh, made_as, holds, becomes):
    if made_as:
        kwh.path.mkdir()
        kwh.path.chmod(made_as)
    if holds:
        (kwh.path / holds).touch()
    kwh.run("refresh", "liger")  # Its upstream is not there.
    assert stat.S_IMODE(kwh.path.stat().st_mode) == becomes


def test_no_output_replaces_what_a_home_or_a_snapshot_owns(homes, tmp_path):
    home = Kwh(shutil.copytree(homes["own"].path, tmp_path / "home"))
    snapshot, (load, *_) = exported(home, tmp_path / "out")[0], home.loads("kernelbot")
    (tmp_path / "link.png").symlink_to(load / "load.json")
    os.link(load / "load.json", tmp_path / "hard.png")
    other = homes["public"]
    kept = [load / "load.json", home.home.database, home.home.models / "names.sql", other.home.database]
    kept += [snapshot / "results.parquet", snapshot / "README.md", tmp_path / "out" / "latest", tmp_path / "link.png"]
    before = [path.read_bytes() for path in kept]

    history = ["history", "--project", "HUSH_PROJECT", "--plot"]
    calls = [
        ["report", "--out", path] for path in [*kept, home.home.settings_file, home.path / "x" / ".." / "raw" / "a"]
    ]
    calls += [["export", path] for path in (home.home.raw, load, other.home.cache / "x", snapshot)]
    for command in (history, ["find", "gemm", "--plot"], ["estimate", "gemm", "--plot"], ["model", "x", "--plot"]):
        calls += [[*command, path] for path in (tmp_path / "link.png", load / "new.png")]
    for call in calls:
        done = home.run(*call)
        assert done.code == 2 and ("belongs to the" in done.err or "is a snapshot" in done.err), (call, done.err)

    ask(home, *history, tmp_path / "hard.png")
    ask(home, "report", "--out", home.path / "report.html")
    assert [path.read_bytes() for path in kept] == before
