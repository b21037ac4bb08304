"""Where NVIDIA's tables come from: the Hub dataset, wheels, and one GPU at a time."""

import json
import random
import re
import threading
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.kwh import ROOT, Kwh
from tests.sweeps import AIC, AIC_ROOT, DATASET_ROOT, H200, WHEEL_ROOT, gemm, table, write
from tests.upstream import AISIM, Reply, json_reply
from warehouse.core import limits
from warehouse.ingest.raw.loads import read_loads
from warehouse.sources.aiconfigurator.gpus import chosen_systems
from warehouse.workloads.sample import sample_files

SOURCE = "aiconfigurator"
DEVICES = {"h200_sxm": H200, "b200_sxm": "NVIDIA B200", "gb200": "NVIDIA GB200"}
STATE = "select timing_key, first_seen_at, withdrawn_at, rank from timings order by 1"
RANKED = "select gpu, count(rank) from timings group by all"


def sweep(slower=1.0):
    return [gemm(m, slower * (0.02 + m / 1000)) for m in range(1, 7)]


def three_gpus(root, version="1.0", slower=1.0):
    return {
        name: body
        for number, (system, device) in enumerate(DEVICES.items())
        for name, body in table(
            "gemm", *sweep(slower + number / 10), system=system, device=device, root=root, version=version
        ).items()
    }


def rewritten(files, seed=0):
    """As the dataset has them: the same rows in other bytes."""
    chance, moved = random.Random(seed), {}
    for name, body in files.items():
        rows, sink = pq.read_table(pa.BufferReader(body)), pa.BufferOutputStream()
        rows = rows.take(chance.sample(range(len(rows)), len(rows))).select(sorted(rows.column_names))
        pq.write_table(rows, sink, compression="zstd")
        moved[re.sub(".*/systems/data", DATASET_ROOT, name)] = sink.getvalue().to_pybytes()
    return moved


def wheel(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return path


@pytest.fixture
def served(upstream):
    upstream.github[AIC] = three_gpus(AIC_ROOT, "0.9", 2)
    upstream.hub[AISIM] = three_gpus(DATASET_ROOT)
    return upstream


def test_tables_that_move_to_the_dataset_keep_their_keys_and_a_copy_stays_the_copy(kwh, upstream, tmp_path):
    original, copy = table("gemm", *sweep(3), version="2"), table("gemm", *sweep(3), version="3")
    upstream.github[AIC] = three_gpus(AIC_ROOT) | original | copy
    before = kwh.refresh(SOURCE).tuples(STATE)
    assert len(before) == 24

    upstream.hub[AISIM] |= rewritten(three_gpus(AIC_ROOT) | original)
    assert kwh.ingest(SOURCE).inputs_changed == 4
    assert kwh.build().tuples(STATE) == before
    assert Kwh(tmp_path / "new").refresh(SOURCE).column(STATE) == kwh.column(STATE)
    upstream.requests.clear()
    assert kwh.ingest(SOURCE).state == "unchanged" and not upstream.paths(".parquet")


def test_a_table_that_the_dataset_prunes_does_not_fall_back_to_the_old_repositorys(kwh, served):
    served.hub[AISIM] |= (pruned := table("gemm", *sweep(1.5), version="0.9", root=DATASET_ROOT))
    before = kwh.refresh(SOURCE).tuples(STATE)
    del served.hub[AISIM][next(iter(pruned))]
    assert kwh.refresh(SOURCE).tuples(STATE) == before


def test_the_dataset_is_fetched_several_files_at_a_time_and_an_interrupted_fetch_is_resumed(kwh, served):
    together = threading.Barrier(3, timeout=30)

    def waiting_for_the_others(request):
        if "/resolve/" in request.path:
            together.wait()

    served.intercept = lambda request: Reply(404) if "/raw/" in request.path else waiting_for_the_others(request)
    assert kwh.ingest(SOURCE).state == "failed" and not together.broken
    served.intercept, served.requests = lambda request: None, []
    assert kwh.ingest(SOURCE).rows_landed == 36 and not served.paths("/resolve/")


@pytest.mark.parametrize(
    ("reply", "words"), [(Reply(body=b"PAR1"), "does not match its id"), (Reply(403), "answered HTTP 403.")]
)
def test_a_file_that_the_hub_garbles_or_refuses_lands_nothing(kwh, served, pauses, reply, words):
    served.intercept = lambda request: reply if "/cdn/" in request.path and "gb200" in request.path else None
    assert words in kwh.ingest(SOURCE).message and not kwh.loads(SOURCE) and not pauses


@pytest.mark.parametrize(
    ("header", "state"),
    [("license: cc-by-nc-4.0", "held"), ("license: [apache-2.0, other]", "held"), ("license: apache-2.0", "landed"),
     ("pretty_name: Times", "landed")],
)  # fmt: skip
def test_a_card_with_another_licence_holds_the_load(kwh, served, tmp_path, header, state):
    served.hub[AISIM]["README.md"] = f"---\n{header}\n---\n# Times\n".encode()
    outcome = kwh.ingest(SOURCE, accept_shrink=True)
    assert (outcome.state, "would be published as Apache-2.0" in outcome.message) == (state, state == "held")
    assert kwh.ingest(SOURCE, write(tmp_path / "clone", served.hub[AISIM]), mirror=True).state == state
    assert "They are private" in kwh.ingest(SOURCE, f"hf://datasets/{AISIM}").message


def test_the_licence_in_the_hubs_own_description_counts(kwh, served):
    def with_card(request):
        if request.path.startswith("/api/datasets"):
            return json_reply(json.loads(served.answer(request).body) | {"cardData": {"license": "other"}})
        return None

    served.intercept = with_card
    assert "declares the licence other" in kwh.ingest(SOURCE).message and kwh.status(SOURCE).state == "held"


@pytest.mark.parametrize(
    ("empty", "words"),
    [
        (lambda served: served.hub[AISIM].clear(), "data/op-latency of the Hub dataset ai-dynamo/aisim-data holds no"),
        (lambda served: served.hub.update({AISIM: three_gpus("data/v2")}), "data/op-latency of the Hub dataset"),
        (lambda served: served.github.update({AIC: {f"{AIC_ROOT}/a/collection_meta.yaml": b""}}), f"{AIC} holds no"),
        (lambda served: served.hub[AISIM].popitem(), "nothing is left of the tables of gb200 in the dataset"),
    ],
    ids=["the dataset", "its root", "the repository", "one GPU"],
)
def test_either_place_fails_when_it_is_emptied_although_the_other_is_whole(kwh, served, empty, words):
    kwh.land(SOURCE)
    empty(served)
    outcome = kwh.ingest(SOURCE)
    assert (outcome.state, len(kwh.loads(SOURCE))) == ("failed", 1) and words in outcome.message


def test_a_gpu_that_has_really_gone_is_accepted_once_and_keeps_its_rows(kwh, served):
    before = kwh.refresh(SOURCE).tuples(STATE)
    served.hub[AISIM].popitem()
    assert kwh.ingest(SOURCE, gpus=["h200"]).state == "unchanged"
    assert kwh.refresh(SOURCE, accept_shrink=True).tuples(STATE) == before and kwh.status(SOURCE).state == "ok"
    served.hub[AISIM] |= table("gemm", *sweep(4), version="4", root=DATASET_ROOT)
    assert [kwh.ingest(SOURCE, gpus=gpus).state for gpus in (["h200"], [])] == ["landed", "unchanged"]


def test_gpus_are_added_one_at_a_time_and_one_that_is_left_out_stays(kwh, served, tmp_path):
    assert kwh.run("refresh", SOURCE, "--gpu", "h200").code == 0
    assert kwh.mapping(RANKED) == {H200: 12} and all("/h200_sxm/" in path for path in served.paths(".parquet"))

    config = tmp_path / "config.json"
    config.write_text(sample_files()["config.json"])
    shape = ("gemm", "--dtype", "bf16", "m=2", "n=4096", "k=4096")
    for question in (("find", *shape), ("estimate", *shape), ("model", config), ("list",)):
        done = kwh.run(*question, "--gpu", "B200")
        assert "`kwh refresh aiconfigurator --gpu b200` loads them" in " ".join((done.out + done.err).split())
    assert "kwh refresh" not in kwh.run("estimate", *shape, "--gpu", "h200").out

    served.requests.clear()
    kwh.home.settings_file.write_text('sources.aiconfigurator.gpus = ["b200"]')
    assert kwh.refresh(SOURCE).mapping(RANKED) == {H200: 12, "NVIDIA B200": 12}
    assert all("/b200_sxm/" in path for path in served.paths(".parquet"))
    rebuilt = kwh.column("select part from build.state where model = 'aiconfigurator/gemms' and is_rebuilt")
    assert [part.split("/")[0] for part in rebuilt] == ["b200_sxm"] * 2


def test_a_misspelt_gpu_is_named_and_only_one_in_the_settings_is_a_fault(kwh, served):
    kwh.refresh(SOURCE)
    done = kwh.run("refresh", SOURCE, "--gpu", "h2000")
    assert (done.code, kwh.status(SOURCE).state) == (1, "ok")
    assert 'no tables of a GPU called "h2000". It has: b200, gb200, h200.' in done.err
    assert kwh.run("refresh", "aiter", "--gpu", "h200").code == 2

    kwh.home.settings_file.write_text('sources.aiconfigurator.gpus = ["h2000"]')
    assert (kwh.run("refresh", SOURCE).code, kwh.status(SOURCE).state) == (1, "failed")
    for setting, words in {"aiconfigurator.gpus = []": "must be a list", 'aiter.gpus = ["a"]': "not a setting"}.items():
        kwh.home.settings_file.write_text(f"sources.{setting}")
        assert words in kwh.run("refresh").err


def test_each_gpu_is_chosen_by_its_short_name_its_folder_and_its_product_name():
    listed = (ROOT / "sql/staging/aiconfigurator/reference/aiconfigurator_systems.sql").read_text()
    devices = dict(re.findall(r"\('(\w+)', '([^']+)'\)", listed))
    for system, device in devices.items():
        assert chosen_systems([device], devices) == chosen_systems([system], devices) == {system}
    assert chosen_systems(["B200, rtx-pro-6000"], devices) == {"b200_sxm", "rtx_pro_6000_server"}


def test_a_wheel_gives_the_same_public_rows_and_the_upstream_can_follow_it(kwh, served, tmp_path, monkeypatch):
    others = {"aisimulate_core/run.py": b"1 / 0", **three_gpus("aisimulate_core/systems/profiles/x/data", "7")}
    with monkeypatch.context() as patch:
        patch.setenv("KWH_AICONFIGURATOR_URL", str(wheel(tmp_path / "a.whl", three_gpus(WHEEL_ROOT) | others)))
        assert kwh.refresh(SOURCE, gpus=["h200"]).tuples("select count(*), bool_or(is_private) from timings") == [
            (6, False)
        ]
        assert [kwh.ingest(SOURCE).inputs_changed for _ in range(2)] == [2, 0] and not served.requests
    kwh.land(SOURCE)
    assert not served.paths("/resolve/") and len(read_loads(kwh.home, SOURCE)[-1].unchanged) == 3


def test_a_wheel_that_is_broken_or_too_large_is_refused_by_name(kwh, tmp_path, monkeypatch):
    def refusal(path):
        outcome = kwh.ingest(SOURCE, path)
        assert outcome.state == "failed"
        return outcome.message

    files, path = three_gpus(WHEEL_ROOT), tmp_path / "a.whl"
    assert "does not exist" in refusal(path)
    assert "Get it with pip" in refusal("http://127.0.0.1:1/a.whl")
    assert "holds no file that this source reads" in refusal(wheel(path, {"aisimulate_core/run.py": b""}))
    assert "another method than deflate" in refusal(wheel(path, files, zipfile.ZIP_BZIP2))
    whole = wheel(path, files, zipfile.ZIP_STORED).read_bytes()
    for damaged in (whole[:-200], whole.replace(b"PAR1", b"PAR2", 1)):
        path.write_bytes(damaged)
        assert "is not a whole wheel" in refusal(path)

    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", limits.MIB)
    assert "unpack to more than the limit" in refusal(wheel(path, dict.fromkeys(files, bytes(limits.MIB // 2))))
    repeated = table("gemm", *[gemm(1, 1)] * 20_000, root=WHEEL_ROOT)
    assert "unpacked, it is larger than the limit" in refusal(wheel(path, repeated))
