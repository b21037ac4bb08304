"""`kwh mcp`, through the SDK's own client."""

import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters
from mcp.server.mcpserver.exceptions import ToolError

import warehouse
from tests.sweeps import gemm, table, write
from warehouse.mcp import access
from warehouse.mcp.server import as_tool, sql
from warehouse.workloads.sample import CONFIG

SHAPE = {"operation": "gemm", "gpu": "h100", "dtype": "bf16", "axes": {"m": 100, "n": 4096, "k": 4096}}
OWN = {"query": "select count(*) as own from timings where project is not null"}


def talk(home, conversation, *flags):
    async def run():
        program, *arguments = home.command("mcp", *flags)
        async with Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:

            async def ask(tool, **given):
                result = await client.call_tool(tool, given)
                return result.content[0].text if result.is_error else result.structured_content

            await conversation(ask)

    asyncio.run(run())


def test_every_tool_answers_with_ranges_and_terms_and_sql_reaches_no_file(demo, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("a\n1")

    async def conversation(ask):
        estimated = await ask("estimate", **SHAPE)
        assert estimated["rows"][0]["low_ns"] < estimated["rows"][0]["high_ns"]
        assert [source["licence"] for source in estimated["terms"]] == ["Apache-2.0"]
        nearest = (await ask("find", **SHAPE))["rows"][0]
        assert nearest["match"] == "nearest"
        assert (await ask("show", id=nearest["timing_key"]))["rows"][0]["latency_ns"] == nearest["latency_ns"]
        assert (await ask("show", id="kernelbot:3700"))["rows"][0]["board"] == "amd-fp8-mm"
        assert (await ask("model", config=CONFIG, gpu="h100"))["rows"][0]["fits"]
        assert {row["rank"] for row in (await ask("leaderboard", board="matmul_v2", limit=2))["rows"]} == {1, 2}
        assert "gemm" in [row["name"] for row in (await ask("list", kind="operations"))["rows"]]
        many = await ask("sql", query="from range(1000000000)")
        assert (len(many["rows"]), many["is_cut"]) == (200, True)
        assert (await ask("sql", **OWN))["rows"][0]["own"] > 0
        assert "Permission Error" in await ask("sql", query=f"from '{secret}'")
        for query in (f"copy (select 1) to '{tmp_path}/out.csv'", "set enable_external_access = true"):
            assert "read-only" in await ask("sql", query=query)
        assert "needs n, k" in await ask("estimate", **SHAPE | {"axes": {"m": 1}})

    talk(demo, conversation, "--include-private")
    assert list(tmp_path.iterdir()) == [secret]


def test_a_new_build_is_seen_without_a_restart_and_its_private_rows_are_not(kwh, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("operation,gpu,n,value,unit\nsecret_kernel,H200,1,7,us")

    async def conversation(ask):
        assert "There is no warehouse" in await ask("sql", **OWN)
        kwh.land("aiconfigurator", write(tmp_path / "files", table("gemm", gemm(64, 0.02))), mirror=True)
        warehouse.add(mine, project="mine", commit="c1", home=kwh.path)
        assert (await ask("sql", query="select operation from timings"))["rows"] == [{"operation": "gemm"}]
        for tool in ("regressions", "history"):
            assert await ask(tool, project="mine") == (refusal := await ask(tool, project="never added"))
            assert "--include-private" in refusal
        assert "does not run stats()" in await ask("sql", query="select stats(library) from dim_slices")

    talk(kwh, conversation)
    assert kwh.rows(OWN["query"]) == [{"own": 1}]


def test_a_question_that_takes_too_long_is_stopped(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(access, "MOST_SECONDS", 0.2)
    with pytest.raises(ToolError, match=r"stopped after 0\.2 s"):
        as_tool(access.Access(demo.home, tmp_path, True), sql)(
            query="select sum(hash(range)) from range(10000000000000)"
        )
