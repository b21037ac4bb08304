"""NVBench's JSON, of today and of 2021, when states and summaries were keyed by name."""

import math
import re
from typing import Any

from warehouse.ingest.readers.text import parse_json
from warehouse.sources.local.case import Case, File, axis_name, axis_value, entry, number, text

# The first that a state has is its time: each timer's mean, relative deviation and number of samples.
MEASURES = {
    "nvbench_cold": (
        ("nv/cold/time/gpu/mean", "Average GPU Time (Cold)"),
        ("nv/cold/time/gpu/stdev/relative", "GPU Relative Standard Deviation (Cold)"),
        ("nv/cold/sample_size", "Number of Samples (Cold)"),
    ),
    "nvbench_batch": (("nv/batch/time/gpu/mean", "Average GPU Time (Batch)"), (), ()),
    "host_clock": (
        ("nv/cpu_only/time/cpu/mean",), ("nv/cpu_only/time/cpu/stdev/relative",), ("nv/cpu_only/sample_size",)
    ),
}  # fmt: skip


def read(file: File) -> list[Case]:
    document, cases = parse_json(file.text.encode()), []
    with entry("its top level"):
        devices = {str(device["id"]): text(device["name"]) for device in document["devices"] or []}
        benchmarks = [(text(each["name"]), each["states"] or []) for each in document["benchmarks"]]
    for name, states in benchmarks:
        with entry(name):
            listed = list(states.values() if isinstance(states, dict) else states)
        for position, state in enumerate(listed, 1):
            with entry(place := f"{name}, state {position}"):
                gpu = None if state.get("device") is None else devices[str(state["device"])]
                cases.append(_case(place, name, gpu, state))
    return cases


def _case(place: str, operation: str, gpu: str | None, state: dict[str, Any]) -> Case:
    given = state.get("axis_values") or {}
    pairs = given.items() if isinstance(given, dict) else ((axis["name"], axis) for axis in given)
    axes = {axis_name(re.sub(r"\{\w+\}", "", name)): axis_value(axis["value"]) for name, axis in pairs}
    summaries = _summaries(state.get("summaries") or {})

    def measured(tags: tuple[str, ...]) -> float | None:
        return next((number(summaries[tag]) for tag in tags if summaries.get(tag) is not None), None)

    timer = next((name for name, tags in MEASURES.items() if set(tags[0]) & set(summaries)), "nvbench_cold")
    mean, deviation, count = map(measured, MEASURES[timer])
    return Case(
        place, mean, "s", axes, operation, "skipped" if axis_value(state.get("is_skipped")) is True else "passed", gpu,
        timer=timer, statistic="mean", sample_count=int(count) if count else None,
        margin=2 * deviation * mean / math.sqrt(count) if mean and count and deviation is not None else None,
        labels={"skip_reason": state.get("skip_reason")},
    )  # fmt: skip


def _summaries(given: Any) -> dict[str, Any]:
    if isinstance(given, dict):
        return {name: summary.get("value", {}).get("value") for name, summary in given.items()}
    return {text(each["tag"]).lower(): each["data"][0]["value"] for each in given if len(each.get("data") or []) == 1}
