"""Sources in other packages: the example, really installed, and plug-ins that are broken or gone."""

import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import replace

import pytest

from flows.serve.timetable import timetable
from flows.work_pool import prefect_yaml
from tests.given import site_board
from tests.kwh import ROOT, Kwh
from tests.toy import timings_model, toy
from warehouse import WarehouseError
from warehouse.build.fingerprints import index_fingerprint, staging_fingerprint
from warehouse.sources import SOURCES
from warehouse.sources.registry import Registry, load_settings

EXAMPLE = ROOT / "examples" / "kwh-gemm-sweep"
RANKS = "select value, rank from fact_timings where source = 'gemm_sweep'"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder into which pip has installed the example."""
    folder = tmp_path_factory.mktemp("site")
    options = ["-q", "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, "--target", folder, EXAMPLE], check=True)
    return folder


@pytest.fixture
def find_plug_ins(monkeypatch):
    """Makes the registry look again, with only this folder added to the path."""
    path, modules = list(sys.path), set(sys.modules)

    def find(folder=None):
        monkeypatch.setattr(sys, "path", [*([str(folder)] if folder else []), *path])
        monkeypatch.setattr(SOURCES, "__dict__", vars(Registry()))

    yield find
    for name in [name for name in sys.modules.keys() - modules if name.startswith("kwh_")]:
        del sys.modules[name]


def test_the_example_is_short():
    files = [path for pattern in ("*.py", "*.sql") for path in EXAMPLE.rglob(pattern)]
    assert 0 < sum(len(path.read_text().splitlines()) for path in files) < 60
    assert tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]["kwh.sources"]


def test_a_plug_in_joins_everything_and_its_removal_stops_nothing(site, find_plug_ins, upstream, kwh, tmp_path):
    find_plug_ins(site)
    (tmp_path / "sweep.csv").write_bytes(SOURCES["gemm_sweep"].sample()["sweep.csv"])
    kwh.path.mkdir()
    kwh.home.settings_file.write_text(f"[sources.gemm_sweep]\nurl = '{tmp_path / 'sweep.csv'}'\ncron = '1 2 * * *'")
    assert "2 timings" in kwh.run("refresh", "gemm_sweep").out
    assert kwh.mapping(RANKS) == {1374: 1, 687: 2}
    assert (kwh.status("gemm_sweep").state, kwh.status("gemm_sweep").timings) == ("ok", 2)
    assert "gemm_sweep: 1 2 * * * (UTC)" in map(str, timetable(load_settings(kwh.home), None, None))
    assert '["gemm_sweep"]' in prefect_yaml()
    snapshot = Kwh(kwh.run("export", "--source", "gemm_sweep").out.strip())
    assert snapshot.mapping(RANKS) == {1374: 1, 687: 2}
    assert "The example plug-in" in (snapshot.path / "README.md").read_text()

    find_plug_ins()
    upstream.gpumode_boards[1] = site_board()
    done = kwh.run("refresh", "gpumode")
    assert (done.code, "No source is called gemm_sweep" in done.err) == (0, True)
    assert kwh.mapping(RANKS) == {1374: 1, 687: 2}
    assert kwh.one("select licence from dim_sources where source = 'gemm_sweep'") == "CC0-1.0"
    assert (kwh.run("status").code, kwh.status("gemm_sweep").state) == (0, "missing")
    shutil.rmtree(kwh.home.cache)
    assert (kwh.run("build").code, kwh.mapping(RANKS)) == (0, {})

    find_plug_ins(site)
    assert kwh.build(only_if_changed=True).mapping(RANKS) == {1374: 1, 687: 2}


def test_a_plug_in_is_in_the_demo_also_when_it_is_imported_first(site, kwh):
    only_it = "import kwh_gemm_sweep, warehouse.sources.registry as r; r.BUILT_IN = (); import warehouse.__main__"
    subprocess.run([sys.executable, "-c", only_it, "--home", kwh.path, "demo"], cwd=site, capture_output=True)
    assert kwh.mapping(RANKS) == {1374: 1, 687: 2}


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("odd", "import no_such_module", "ModuleNotFoundError: No module named 'no_such_module'"),
        ("odd", "raise SystemExit('no')", "SystemExit: no"),
        ("odd", "SOURCE = 1", 'must be a Source with the name "odd"'),
        ("build", "", "must be a new one"),
    ],
)
def test_a_plug_in_that_cannot_be_loaded_is_a_warning(find_plug_ins, kwh, tmp_path, name, code, cause):
    (tmp_path / "kwh_odd.py").write_text(code)
    (tmp_path / "kwh_odd-1.dist-info").mkdir()
    (tmp_path / "kwh_odd-1.dist-info" / "METADATA").write_text("Name: kwh-odd\nVersion: 1\n")
    (tmp_path / "kwh_odd-1.dist-info" / "entry_points.txt").write_text(f"[kwh.sources]\n{name} = kwh_odd:SOURCE\n")
    find_plug_ins(tmp_path)
    status, named = kwh.run("status"), kwh.run("check", name)
    assert (status.code, cause in status.out, named.code, cause in named.err) == (0, True, 2, True)
    assert "liger" in SOURCES


def test_a_misspelt_source_in_the_settings_is_still_an_error(kwh):
    kwh.path.mkdir()
    kwh.home.settings_file.write_text("sources.kernelbott.cron = false")
    with pytest.raises(WarehouseError, match="Did you mean kernelbot"):
        load_settings(kwh.home)


def test_a_sources_cache_is_keyed_by_its_own_code(site, find_plug_ins, sql, tmp_path):
    find_plug_ins(shutil.copytree(site, tmp_path / "site"))

    def keys():
        return {name: (index_fingerprint(source), staging_fingerprint(source)) for name, source in SOURCES.items()}

    def changed_by(path):
        before = keys()
        path.write_text(path.read_text() + "\n")
        return {name for name, key in keys().items() if key != before[name]}

    assert changed_by(tmp_path / "site" / "kwh_gemm_sweep" / "__init__.py") == {"gemm_sweep"}
    assert changed_by(sql / "staging" / "liger" / "runs.sql") == {"liger"}
    assert changed_by(sql / "staging" / "mlperf" / "macros" / "identity.sql") == {"mlperf", "kernelindex"}


def test_a_plug_in_with_a_broken_model_fails_alone_and_is_not_told_to_retract(upstream, kwh, tmp_path, monkeypatch):
    monkeypatch.setitem(SOURCES, "toy", toy(tmp_path / "sql", sweep=timings_model(verison="1")))
    (tmp_path / "a.csv").write_bytes(SOURCES["toy"].sample()["a.csv"])
    upstream.gpumode_boards[1] = site_board()
    done = kwh.land("toy", tmp_path / "a.csv").land("gpumode").run("build")
    assert (done.code, "sweep.sql: " in done.err, "retract" in done.err) == (1, True, False)
    assert kwh.column("select distinct source from load_report") == ["gpumode"]


def test_the_guide_can_be_followed(find_plug_ins, tmp_path, monkeypatch):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / "adding-a-source.md").read_text(), re.S)
    (tmp_path / "kwh_nightly" / "sql").mkdir(parents=True)
    (tmp_path / "kwh_nightly" / "__init__.py").write_text(blocks[1])
    (tmp_path / "kwh_nightly" / "sql" / "softmax.sql").write_text(blocks[2])
    find_plug_ins(tmp_path)
    exec(blocks[-1], defined := {})
    tests = [test for name, test in defined.items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test(tmp_path / test.__name__)


def test_a_source_that_keeps_its_rows_has_every_night_although_its_file_is_overwritten(kwh, tmp_path, monkeypatch):
    source = toy(tmp_path / "sql", sweep=timings_model(observed_at="timestamptz '2026-01-01' + to_days(m::integer)"))
    (files := tmp_path / "files").mkdir()

    def night(name, day):
        (files / name).write_text("library,m,value\n" + "".join(f"lib{n},{day},{n}\n" for n in range(1, 30)))
        return kwh.land("toy", files, accept_shrink=not SOURCES["toy"].keeps_rows)

    monkeypatch.setitem(SOURCES, "toy", source)
    night("a.csv", 1), night("a.csv", 2)
    monkeypatch.setitem(SOURCES, "toy", replace(source, keeps_rows=True))
    night("a.csv", 3).build()
    (files / "a.csv").unlink()
    night("b.csv", 4).build()
    assert kwh.mapping("select m, count(rank) from timings group by m") == dict.fromkeys((1, 2, 3, 4), 29)
