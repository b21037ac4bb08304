"""Each question gets the same rows and notes from the command, from Python and from MCP."""

import json
import warnings
from typing import get_type_hints

import pytest

import warehouse
from tests.e2e.test_mcp import talk
from warehouse.api import questions
from warehouse.core.serialising import as_json
from warehouse.sources.local import DEMO_PROJECT

H100, SHAPE = {"gpu": "h100", "dtype": "bf16"}, {"m": 100, "n": 4096, "k": 4096}
ASKED = {
    "find, with an estimate": ("find", {"operation": "gemm"}, H100 | {"axes": SHAPE, "mine": "30us"}),
    "find, with more that match": ("find", {"operation": "gemm"}, {"gpu": "h100", "limit": 4}),
    "find, in contests": ("find", {"operation": "matmul_v2"}, {"top": 1, "limit": 3}),
    "estimate": ("estimate", {"operation": "gemm"}, H100 | {"axes": SHAPE | {"k": "4k"}}),
    "model": ("model", {"config": "config.json"}, {"gpu": "h100", "batch": 8}),
    "plan": ("plan", {"config": "config.json"}, {"input_tokens": 1024, "output_tokens": 1024, "ttft": "80ms"}),
    "profile": ("profile", {"trace": "trace.json"}, {}),
    "leaderboard": ("leaderboard", {"board": "matmul_v2"}, {}),
    "the boards": ("leaderboard", {}, {}),
    "serving": ("leaderboard", {"board": "mlperf"}, {}),
    "rank": ("rank", {"results": "mine.csv"}, H100),
    "regressions": ("regressions", {}, {"project": DEMO_PROJECT, "all": True}),
    "history": ("history", {}, {"project": DEMO_PROJECT}),
    "inventory": ("inventory", {}, {"gpu": "h100"}),
    "inventory of one kind": ("inventory", {"kind": "operations"}, {}),
    "show": ("show", {"id": "kernelbot:3700"}, {}),
}


@pytest.fixture(scope="module")
def asked(demo, tmp_path_factory):
    mine = tmp_path_factory.mktemp("mine") / "mine.csv"
    mine.write_text("operation,m,n,k,value,unit\ngemm,100,4096,4096,30,us\ngemm,4096,4096,4096,1,us")
    files = {"mine.csv": str(mine), **{name: str(demo.path / name) for name in ("config.json", "trace.json")}}
    return {
        name: (question, {key: files.get(value, value) for key, value in first.items()}, options)
        for name, (question, first, options) in ASKED.items()
    }


@pytest.fixture(scope="module")
def replies(demo, asked):
    found = {}

    async def conversation(ask):
        for name, (question, first, options) in asked.items():
            found[name] = await ask(question, **first, **options)

    talk(demo, conversation, "--include-private")
    return found


def without_nulls(value):
    """A frame gives every row every key, and MCP leaves out those without a value."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def test_every_question_is_asked():
    assert {question for question, *_ in ASKED.values()} == set(questions.__all__)


@pytest.mark.parametrize("name", ASKED)
def test_the_rows_and_notes_are_the_same_everywhere(name, demo, asked, replies):
    question, first, options = asked[name]
    answer = getattr(questions, question)(**first, **options, home=demo.path)
    rows = without_nulls(json.loads(json.dumps(as_json(answer.rows))))
    assert rows and set(get_type_hints(answer.row_type)) - {"kind", "axes"} <= set(answer.rows[0])

    axes = [f"{axis}={size}" for axis, size in options.get("axes", {}).items()]
    named = {key.replace("_", "-"): value for key, value in options.items() if key != "axes"}
    flags = [f"--{key}" if value is True else f"--{key}={value}" for key, value in named.items()]
    done = demo.run(question.replace("inventory", "list"), *first.values(), *axes, *flags, "--format=json")
    assert (without_nulls(done.json), done.err.splitlines()) == (rows, answer.notes)

    reply = replies[name]
    if reply["is_cut"]:
        assert reply["notes"].pop().startswith(f"Only the first {len(reply['rows'])} rows")
    assert (without_nulls(reply["rows"]), reply["notes"]) == (rows[: len(reply["rows"])], answer.notes)
    assert reply["is_cut"] == (len(reply["rows"]) < len(rows))

    if question in warehouse.__all__:
        with warnings.catch_warnings(record=True, action="always") as caught:
            frame = getattr(warehouse, question)(**first, **options, home=demo.path)
        assert (without_nulls(as_json(frame.to_dicts())), [str(each.message) for each in caught]) == (
            rows,
            answer.notes,
        )


def test_find_says_everywhere_what_it_estimated_and_that_more_rows_match(replies):
    estimated, cut = (" ".join(replies[f"find, with {what}"]["notes"]) for what in ("an estimate", "more that match"))
    assert "Estimate: trtllm 1.0.0 takes" in estimated and "No result has exactly m=100" in estimated
    assert "more timings match" in cut
