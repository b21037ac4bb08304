"""`kwh model`, on the demo's made-up tables."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from warehouse.sources.made_up import CONFIG

HUB_FILES = {
    "/made/open/config.json": CONFIG,
    "/made/fp8/config.json": CONFIG,
    "/made/fp8/hf_quant_config.json": {"quantization": {"quant_algo": "FP8"}},
}


def priced(demo, *flags, config=None):
    return demo.run("model", config or demo.path / "config.json", "--gpu", "h100", *flags)


def test_the_totals_are_the_sums_of_the_kernels_and_prefills_delay_tokens(demo):
    found = priced(demo, "--gpu", "b200", "--tp", "2", "--batch", "16", "-f", "json").json
    assert sorted((row["gpu"][7:11], row["library"], row["fits"]) for row in found) == [
        (gpu, library, True) for gpu in ("B200", "H100") for library in ("trtllm", "vllm")
    ]
    for row in found:
        for phase, total in {"prefill": row["prefill_ms"], "decode": row["decode_step_ms"]}.items():
            kernels = [kernel for kernel in row["kernels"] if kernel["phase"] == phase]
            assert sum(k["calls"] * k["latency_ns"] for k in kernels) / 1e6 == pytest.approx(total)
        assert row["kernels_tpot_ms"] == pytest.approx(row["decode_step_ms"] + 15 * row["prefill_ms"] / 1024)
        gains = [gain["to_bound_ns"] or 0 for gain in row["worth_writing"][:3]]
        assert gains == sorted(gains, reverse=True) and "matmul_v2" in row["worth_writing"][0]["boards"]


def test_a_cache_that_is_too_large_does_not_fit_and_the_assumptions_are_told(demo, tmp_path):
    printed = priced(demo, "--batch", "256", "--input-tokens", "8192", "--plot", tmp_path / "time.svg").out
    assert "NO" in printed and "288.0 of 80" in printed and "Worth writing" in printed and "Not modelled" in printed
    assert "gate_up" in (tmp_path / "time.svg").read_text()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.body = json.dumps(HUB_FILES.get(self.path.replace("/resolve/main", ""))).encode()
        status, headers = 200, {"ETag": f'"{len(self.body)}"', "X-Repo-Commit": "a" * 40}
        if self.body == b"null":
            status, code = (401, "GatedRepo") if "gated" in self.path else (404, "EntryNotFound")
            headers = {"X-Error-Code": code}
        self.send_response(status)
        for header in (headers | {"Content-Length": len(self.body)}).items():
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.body)

    def log_message(self, *_):
        pass


def test_a_hub_id_is_fetched_and_a_gated_one_is_explained(demo, tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
        fetched, quantised, gated = (priced(demo, config=f"made/{name}") for name in ("open", "fp8", "gated"))
        server.shutdown()
    assert fetched.out.startswith("MadeUpForCausalLM · 7.52 billion parameters") and "% fp8" in quantised.out
    assert gated.code == 1 and "gated" in gated.err and "HF_TOKEN" in gated.err


def test_the_open_kernel_that_is_named_can_be_shown(demo):
    (command,) = re.findall(r"`kwh (show .*)`", priced(demo).out)
    assert demo.run(*command.split()).out.strip()
