import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from notebooks.opening import open_warehouse
from tests.kwh import ROOT
from warehouse import WarehouseError
from warehouse.snapshots.export import export

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
TOUR, HISTORY, HEADROOM, LIBRARIES, MODEL = NOTEBOOKS


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a notebook in a copy of its folder, away from any ../data, and returns its text and its number of charts."""
    folder = shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)

    def execute(path):
        notebook = nbformat.read(path, as_version=4)
        NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        text = "".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)
        assert "shape: (0," not in text, "a table came out empty"
        return text, sum("image/png" in output.get("data", {}) for output in outputs)

    return execute


@pytest.mark.slow
def test_with_no_warehouse_the_tour_builds_the_demo_and_says_so(run):
    text, charts = run(TOUR)
    assert "the demo is being built in a temporary folder" in text and "its rows are made up" in text
    assert charts == 1


def test_the_history_of_a_warehouse_without_the_named_board_is_that_of_its_busiest_cohort(run, demo, monkeypatch):
    monkeypatch.setenv("KWH_HOME", str(demo.path))
    text, charts = run(HISTORY)
    most = demo.one("select count(*) from records group by comparison_key order by 1 desc limit 1")
    assert f"Opened the warehouse in {demo.path}" in text and f": {most} records" in text
    assert charts == 1


def test_headroom_and_noise_can_be_studied_from_a_snapshot(run, demo, tmp_path, monkeypatch):
    monkeypatch.setenv("KWH_HOME", export(demo.home, tmp_path / "snapshots"))
    text, charts = run(HEADROOM)
    assert "Opened the snapshot" in text and "its rows are made up" in text
    assert charts == 2


def test_libraries_versions_and_gpus_are_compared_with_charts(run, demo, monkeypatch):
    monkeypatch.setenv("KWH_HOME", str(demo.path))
    text, charts = run(LIBRARIES)
    assert "speedup" in text and charts == 3


def test_a_model_leads_to_the_kernel_worth_writing(run, demo, monkeypatch):
    monkeypatch.setenv("KWH_HOME", str(demo.path))
    text, charts = run(MODEL)
    assert "Worth writing:" in text and "interpolated" in text and charts == 1


def test_a_mistyped_home_is_an_error_and_never_the_demo(tmp_path, monkeypatch):
    monkeypatch.setenv("KWH_HOME", str(tmp_path / "typo"))
    with pytest.raises(WarehouseError, match="There is no warehouse"):
        open_warehouse()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_kept_without_outputs_which_could_pass_on_restricted_rows(path):
    cells = nbformat.read(path, as_version=4).cells
    assert [cell.id for cell in cells if cell.get("outputs") or cell.get("execution_count")] == []
