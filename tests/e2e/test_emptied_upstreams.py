"""An upstream that no longer has what it had fails its refresh, whichever source it is."""

import shutil
from dataclasses import replace

import pytest

from tests import given
from tests.served import run
from tests.sweeps import AIC, AITER, CUDNN, sheet, training, write
from tests.toy import install
from tests.toy import sheet as toy_sheet
from tests.upstream import FLASHINFER, Reply
from warehouse.sources import SOURCES, source_names

REPOSITORIES = {
    "aiconfigurator": AIC,
    "aiter": AITER,
    "cudnn": CUDNN,
    "kernelbench": "ScalingIntelligence/KernelBench",
    "xla": "openxla/xla",
}


def fill(upstream, source, monkeypatch):
    """Serves some rows of the source. Returns what to clear to empty it."""
    if source == "sol":
        upstream.add(given.submission(1))
        return upstream.kernels
    if source == "gpumode":
        upstream.gpumode_boards[540] = given.site_board(given.site_entry(1))
        return upstream.gpumode_boards
    if source == "inferencex":
        upstream.served = [run(4, 11.0)]
        return upstream.served
    sample = dict(SOURCES[source].sample())
    if source in REPOSITORIES:
        files = upstream.github[REPOSITORIES[source]]
    elif source in ("kernelbot", "flashinfer"):
        files = upstream.dataset if source == "kernelbot" else upstream.hub[FLASHINFER]
    else:
        files, first = upstream.files, next(iter(sample))
        monkeypatch.setenv(f"KWH_{source.upper()}_URL", f"{upstream.url}/files/{first}")
    files.update(sample)
    return files


@pytest.mark.parametrize("source", source_names(None))
def test_an_emptied_upstream_fails_and_recovers(source, upstream, kwh, monkeypatch):
    served = fill(upstream, source, monkeypatch)
    kwh.land(source)
    kept = served.copy()
    served.clear()
    assert (kwh.ingest(source).state, kwh.status(source).state, len(kwh.loads(source))) == ("failed", "failed", 1)
    assert kwh.run("status").code == 1
    served.extend(kept) if isinstance(served, list) else served.update(kept)
    assert kwh.ingest(source).state == "unchanged"


@pytest.mark.parametrize("source", ["sol", "gpumode"])
def test_an_empty_listing_fails_a_first_load_too(source, upstream, kwh):
    upstream.kernels.clear()
    assert "is empty: it gives no rows at all" in kwh.ingest(source).message and not kwh.loads(source)


def test_a_file_with_nothing_but_its_header_is_empty(upstream, kwh, monkeypatch):
    files = fill(upstream, "liger", monkeypatch)
    kwh.land("liger")
    files.update({name: body.partition(b"\n")[0] for name, body in files.items()})
    assert kwh.ingest("liger").state == "failed"


@pytest.mark.parametrize(("source", "path"), [("sol", "/submissions"), ("gpumode", "/leaderboard/")])
@pytest.mark.parametrize("was_loaded", [False, True])
def test_an_endpoint_that_has_gone_fails(source, path, was_loaded, upstream, kwh, monkeypatch):
    fill(upstream, source, monkeypatch)
    if was_loaded:
        kwh.land(source)
    upstream.intercept = lambda request: Reply(404) if path in request.path else None
    outcome = kwh.ingest(source)
    assert outcome.state == "failed" and "nothing is left of" in outcome.message


def test_a_lost_folder_is_named_alerted_and_withdraws_nothing_until_it_is_accepted(upstream, kwh, webhook, monkeypatch):
    files = fill(upstream, "flashinfer", monkeypatch)
    ranked = "select count(*) from results where is_eligible"
    assert kwh.refresh("flashinfer").one(ranked) == 6
    del files["traces/gemm.jsonl"]
    done = kwh.run("refresh", "flashinfer")
    assert (done.code, kwh.one(ranked), webhook.titles()) == (1, 6, ["flashinfer is failing"])
    assert "nothing is left of traces/ (traces/gemm.jsonl)" in done.err and "--accept-shrink" in done.err
    assert kwh.refresh("flashinfer", accept_shrink=True).one(ranked) == 0
    assert kwh.ingest("flashinfer").state == "unchanged"


def test_a_source_that_keeps_deleted_files_still_misses_a_whole_kind(upstream, kwh):
    norm = {"backend": "cudnn", "data_type": "bfloat16", "norm_type": "rms", "profile_pass": "fwd", "N": 8, "C": 8}
    files = upstream.github[CUDNN]
    files.update({f"benchmark/attention/results/{n}.csv": sheet(training(n)) for n in (1, 2)})
    files["benchmark/norms/results/a.csv"] = sheet(norm | {"time_ms": 1, "gpu_name": "NVIDIA B200"})
    kwh.land("cudnn")
    del files["benchmark/attention/results/1.csv"]
    assert kwh.ingest("cudnn").state == "unchanged"
    files.popitem()
    assert "nothing is left of its norm inputs" in kwh.ingest("cudnn").message


def test_a_plug_in_that_keeps_its_rows_may_rotate_folders_and_may_not_be_empty(kwh, tmp_path, monkeypatch):
    folder = install(monkeypatch, tmp_path)
    monkeypatch.setitem(SOURCES, "toy", replace(SOURCES["toy"], keeps_rows=True))

    def night(name, *rows):
        shutil.rmtree(folder)
        return kwh.ingest("toy", write(folder, {f"{name}/a.csv": toy_sheet(*rows)})).state

    assert [night("mon", "a,1,1,,,"), night("tue", "a,1,2,,,"), night("wed")] == ["landed", "landed", "failed"]
