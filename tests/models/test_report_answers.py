"""The questions that people bring to the report, asked in a browser and checked against the commands."""

import json
import shlex
from collections import Counter
from datetime import UTC, datetime

import pytest

from tests import given
from tests.kwh import unpacked
from tests.served import disaggregated, run, silicon
from tests.sweeps import AIC, gemm, table, write
from warehouse.report import write_report
from warehouse.report.filters import gpu_families, kind_of_operation
from warehouse.sources.aiconfigurator.sample import sample
from warehouse.sources.made_up import MODEL

LENGTHS = (4096, 6000, 8192, 16384, 32768)
# Each length's time for vLLM over SGLang's. Over all three layers together, vLLM would win.
SLOWER = {(32, 0): (1.2, 1.3, 1.01, 1.0, 0.99), (16, 0): (0.8, 1.2, 1.0, 0.8, 0.8), (32, 128): (0.5,) * 5}
DECODE = "#libraries?operation=attention_decode&gpu=NVIDIA+H200&dtype=bf16"
SERVER = {"model": MODEL, "precision": "bf16", "hardware": "h100", "framework": "vllm", "isl": 1024, "osl": 1024}


def decode_table(library):
    rows = [
        {"num_heads": heads, "window_size": window, "step": length - 1}
        | {"latency": length / 1e4 * (ratio if library == "vllm" else 1)}
        for (heads, window), ratios in SLOWER.items()
        for length, ratio in zip(LENGTHS, ratios, strict=True)
    ]
    sizes = {"batch_size": 32, "isl": 1, "num_key_value_heads": 8, "head_dim": 128}
    dtypes = {"attn_dtype": "bfloat16", "kv_cache_dtype": "bfloat16"}
    return table("generation_attention", *rows, library=library, **sizes | dtypes)


def served(users, tpot_ms, **others):
    return run(users, tpot_ms, 100, tp=1, output=1e3 * users / tpot_ms, **SERVER | others)


@pytest.fixture(scope="module")
def home(built, tmp_path_factory):
    def arrange(upstream):
        others = {path: content for path, content in sample().items() if "h200" not in path}
        upstream.github[AIC] = others | decode_table("sglang") | decode_table("vllm") | silicon({})
        upstream.dataset["submissions.parquet"] = given.parquet(given.per_shape(1, [given.case(90_000.0, m=64)]))
        accelerators = ("AMD Instinct MI300X 192GB HBM3 (x8)", "AMD Instinct MI300X-NPS1-SPX-192GB-750W", "NVIDIA B200")
        rows = [given.mlperf_row(n, Accelerator=name) for n, name in enumerate(accelerators)]
        upstream.files["mlperf/summary_results.json"] = json.dumps(rows).encode()
        upstream.served = [
            *(served(users, ms) for users, ms in ((4, 16.0), (16, 20.0), (20, 26.0), (64, 40.0))),
            served(16, 32.0, date="2025-06-01"),
            served(4, 10.0, isl=8192),
            disaggregated(64, 4.0, 1, 1, output=7000, **SERVER | {"hardware": "gb300", "framework": "dynamo-trt"}),
        ]

    home = built(arrange, "aiconfigurator", "inferencex", "kernelbot", "mlperf")
    (file := tmp_path_factory.mktemp("own") / "mine.csv").write_text("operation,gpu,value,unit\nscan,H200,20,us\n")
    assert home.run("add", file, "--project", "mine", "--commit", "first").code == 0
    return home


@pytest.fixture(scope="module")
def page(home, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(home.home, path, datetime.now(UTC), include_private=True)
    return path


def suggested(home, browser, selector, *more):
    """What the command that the page suggests answers."""
    return home.run(*shlex.split(browser.texts(selector)[0])[1:], *more, "-f", "json").json


def test_a_gpu_has_one_name_in_the_filter_and_finds_mlperfs_boards_too(browser, page):
    browser.open(page, "#boards").choose(gpu="AMD Instinct MI300X")
    assert browser.texts("#board-gpu option") == ["All", "AMD Instinct MI300X", "NVIDIA B200"]
    assert sorted(browser.visible("#board-table bdi")) == ["amd-fp8-mm", "llama2-70b-99"]


def test_the_filters_join_twins_and_keep_different_gpus_apart():
    assert {kind_of_operation(name) for name in ("rms-norm", "rmsnorm", "layer_norm")} == {"norm"}
    assert gpu_families(["NVIDIA B200-SXM-180GB", "NVIDIA GB200", "Odd 1"]) == ["NVIDIA B200", "NVIDIA GB200", "Odd 1"]


def test_the_overview_says_that_nothing_is_new_or_what_is_since_a_day(browser, page):
    assert browser.open(page).texts("#news-answer") == ["Nothing is new."]
    browser.page.fill("#since", "2026-03-01")
    assert browser.texts("#news-answer") == ["1 board, 9 serving runs."]  # Three are MLPerf's.
    assert min(browser.visible("#news .day")) == "2026-03-01"


@pytest.mark.parametrize(
    ("choice", "answer", "cells"),
    [
        ({"heads": 32}, "The fastest libraries tie on 3 of 5", ["tie2 of 2", "sglang2 of 31.25×"]),
        ({"heads": 16}, "vllm is fastest on 3 of 5", ["vllm2 of 21.25×", "mixed3 shapes"]),
        ({"heads": 32, "window": 128}, "vllm is fastest on 5 of 5", ["vllm2 of 22.00×", "vllm3 of 32.00×"]),
    ],
)
def test_the_verdict_for_chosen_heads_is_that_of_find(browser, page, home, choice, answer, cells):
    (said,) = browser.open(page, DECODE).choose(**choice).texts("#library-answer")
    assert said.startswith(answer) and browser.texts("#regions td") == cells

    winners, words = Counter(), shlex.split(browser.texts("#library-command")[0])[1:]
    for length in LENGTHS:
        asked = [f"kv_len={length}" if word.startswith("kv_len=") else word for word in words]
        first, second = home.run(*asked, "-f", "json").json
        winners[first["library"] if second["latency_ns"] > 1.05 * first["latency_ns"] else "tie"] += 1
    ((winner, wins),) = winners.most_common(1)
    assert winner in said and f"on {wins} of 5" in said


def test_serving_shows_each_gpus_frontier_and_agrees_with_plan(browser, page, home):
    browser.open(page, "#serving", charts=True).choose(lengths="1024/1024", speed=40)
    lines = {line["name"]: line for line in browser.chart("#serving-frontiers")[0]}
    assert (lines["H100"]["x"], lines["H100"]["y"]) == ([62.5, 50, 25], [250, 800, 1600])
    assert "for each GB300" in browser.texts("#serving-answer")[0]
    assert browser.texts("#serving-best td")[4:] == [
        "H100", "800", "50", "vllm 0.5.9 bf161 GPU, 16 requests, first token in 0.1 s2026-03-01, inferencex",
    ]  # fmt: skip
    planned = suggested(home, browser, "#serving-command", "--gpu", "gb300")
    assert f"{planned[0]['output_tokens_per_s_per_gpu']:,.0f} tokens/s" in browser.texts("#serving-answer")[0]

    browser.choose(servers="plain", speed=30)
    (months,) = browser.chart("#serving-months")[0]
    assert (months["x"], months["y"]) == (["2025-06", "2026-03"], [500, 800])
    assert "no such run" in browser.choose(speed=200).texts("#serving-answer")[0] and browser.complaints == []


def test_a_run_that_records_only_times_has_the_throughput_that_follows_from_them(browser, page):
    browser.open(page, "#serving").choose(model="deepseek-ai/DeepSeek-V3")
    # Four requests of 1,024 tokens, each taking 0.4 s + 1,023 × 10 ms, on eight GPUs.
    assert browser.texts("#serving-best td")[:3] == ["H200", "48.2", "100"]


def test_a_series_of_one_point_was_measured_once(browser, page):
    assert browser.open(page, "#projects").texts("#projects figcaption") == ["Measured once. Now 20 µs."]


def test_a_phone_has_each_answer_on_its_first_screen_under_one_line_of_terms(browser, page):
    browser.open(page, width=390)
    answers = {"#overview": "#news-answer", "#boards": "#board-table tbody tr", DECODE: "#library-answer"}
    for fragment, answer in (answers | {"#serving": "#serving-answer", "#projects": "#projects .change"}).items():
        browser.page.goto(browser.uri + fragment)
        assert browser.settled().is_in_view(answer), fragment
    (height,) = browser.each(".notice:has([href='#terms'])", "e.offsetHeight")
    assert height < 35


def test_a_table_that_is_cut_off_says_so(browser, page):
    browser.open(page, "#serving", width=200)
    browser.page.locator("#serving-best.wide").wait_for()
    assert "Scroll sideways" in browser.each("#serving-best", "getComputedStyle(e, '::before').content")[0]
    browser.page.set_viewport_size({"width": 1280, "height": 800})
    browser.page.locator("#serving-best:not(.wide)").wait_for()


def test_private_timings_are_in_the_packed_data_only_when_asked_for_and_are_then_labelled(browser, kwh, tmp_path):
    kwh.land("aiconfigurator", write(tmp_path / "public", table("gemm", gemm(64, 0.02))), mirror=True)
    kwh.land("aiconfigurator", write(tmp_path / "own", table("gemm", gemm(64, 0.015), version="9.87.6"))).build()
    for is_private in (False, True):
        write_report(kwh.home, page := tmp_path / "report.html", datetime.now(UTC), include_private=is_private)
        assert (b'"name":"sglang 9.87.6"' in unpacked(page.read_bytes())) == is_private
        assert browser.open(page, "#libraries").visible("#libraries h2 .tag") == ["private"] * is_private
