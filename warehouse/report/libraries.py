"""The libraries side by side, for each operation, GPU and dtype.

A layer is a choice of all sizes but those that change from step to step, such as the heads of attention or a GEMM's
n and k. Shapes of different layers are never pooled in the table of regions.
"""

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log2
from typing import Any

import polars as pl

from warehouse.core.database import Connection, Row, identifier, literal, rows
from warehouse.core.wording import joined
from warehouse.kernels.families import FAMILIES
from warehouse.kernels.ties import DEFAULT_NOISE
from warehouse.report.layouts import LAYOUTS, RATES, Layout, label_of
from warehouse.report.packing import compact_json, packed
from warehouse.timings.winners import MIXED, TIE, contests_of, library_times, newest_of, verdicts_of

FEWEST_SHAPES = 3
FEWEST_LAYERS = 10
MOST_POINTS = 12
"""A longer curve keeps only its powers of two."""
UNUSUAL = ("window", "static_scale", "power_law_1.2")
OPERATION = """
    case when family = 'collective' then kind else family end || coalesce(' (' || nullif(pass, 'forward') || ')', '')
"""
DTYPE = """
    case when input_dtype <> dtype then input_dtype || '/' else '' end || dtype || coalesce(' by ' || scaling, '')
"""


@dataclass(frozen=True)
class Panel:
    heading: Row
    """What the page's script reads at once. It unpacks the rest when the panel is chosen."""
    details: Row
    layers: dict[str, list[str]]
    """Columns of JSON, which pack better than rows do. The most usual layer is first."""

    def for_page(self, share: float) -> Row:
        kept = max(round(share * len(self.layers["sizes"])), FEWEST_LAYERS)
        columns = ",".join(f'"{name}":[{",".join(column[:kept])}]' for name, column in self.layers.items())
        return self.heading | {"packed": packed(f"[{compact_json(self.details)},{{{columns}}}]")}


def library_panels(connection: Connection, sources: Sequence[str]) -> list[Panel]:
    """One family and GPU is read at a time, which bounds the memory."""
    parts = rows(
        connection,
        "select family, gpu, list(distinct operation) as operations from timing_coverage where eligible > 0 "
        "and list_contains(?::varchar[], source) and list_contains(?::varchar[], family) group by all order by gpu",
        [sources, list(LAYOUTS)],
    )
    panels = []
    for part in sorted(parts, key=lambda part: list(LAYOUTS).index(part["family"])):
        by_panel = _read(connection, part, sources).partition_by("title", "dtypes", as_dict=True)
        panels += [_panel(part["family"], part["gpu"], by_panel[key]) for key in sorted(by_panel)]
    return panels


def _read(connection: Connection, part: Row, sources: Sequence[str]) -> pl.DataFrame:
    layout, along = LAYOUTS[part["family"]], str(FAMILIES[part["family"]].sweep)
    condition = (
        f"family = {literal(part['family'])} and gpu = {literal(part['gpu'])} "
        f"and operation in ({', '.join(map(literal, part['operations']))}) "
        f"and source in ({', '.join(map(literal, sources))})"
    )
    columns = {
        "title": OPERATION,
        "dtypes": DTYPE,
        "flag": "if(scaling = 'block' and dtype = 'fp8_e4m3', 'fp8_block', dtype)",
        "x": identifier(along),
        "y": "coalesce(batch, 1)" if layout.batches else "1",
        "rate": RATES[layout.rate],
    }
    times = library_times(connection, condition, columns).drop_nulls(["title", "dtypes"])
    times = times.filter(pl.col("x") > 0, pl.col("y") > 0)
    changing = [along, *(["batch"] if layout.batches else []), *(["kv_len"] if along == "q_len" else [])]
    layer = pl.col("axes").str.replace_all(f'"({"|".join(changing)})":[^,}}]*,?', "").str.replace(r",\}$", "}")
    return times.with_columns(layer=layer).drop("axes")


def _panel(family: str, gpu: str, times: pl.DataFrame) -> Panel:
    layout, newest, along = LAYOUTS[family], newest_of(times), str(FAMILIES[family].sweep)
    contests = contests_of(newest, "title", "layer", "x", "y")
    layers = _usual_first(newest, layout)
    kept = dict(list(layers.items())[: layout.most_layers])
    order = [*FAMILIES[family].axes, *sorted({name for sizes in kept.values() for name in sizes})]
    axes = [name for name in dict.fromkeys(order) if any(name in sizes for sizes in kept.values())]
    outcomes = [MIXED, TIE, *sorted(times["library"].unique())]
    makers, lines = _lines(newest.filter(pl.col("layer").is_in(list(kept))), layout)
    overall, regions = _verdicts(contests, outcomes), _verdicts(contests, outcomes, "x", "y")
    heading = {
        "operation": times["title"][0],
        "gpu": gpu,
        "dtype": times["dtypes"][0],
        "isPrivate": times["is_private"].any(),
        "outcomes": outcomes,
        "lead": next(iter(verdicts_of(contests, ["title"]).drop("title").to_dicts()), None),
    }
    details = {
        "makers": makers,
        "rate": layout.rate,
        "along": {"name": along, "label": label_of(along), "example": layout.example},
        "batches": layout.batches,
        "axes": [{"name": name, "label": label_of(name), "isSize": name in FAMILIES[family].axes} for name in axes],
        "command": shlex.join(["kwh", "find", family, "--gpu", gpu, "--dtype", times["flag"][0]]),
        "layerCount": len(layers),
        "changes": list(_changes(times.filter(~pl.col("is_spike")))),
    }
    columns = {"sizes": [compact_json([sizes.get(name) for name in axes]) for sizes in kept.values()]}
    for part, frame in {"overall": overall, "region": regions, "line": lines}.items():
        by_layer = frame.group_by("layer").all().rows_by_key("layer", named=True, unique=True)
        for name in frame.drop("layer").columns:
            values: list[Any] = [by_layer[layer][name] if layer in by_layer else [] for layer in kept]
            columns[f"{part}.{name}"] = list(map(compact_json, values))
    return Panel(heading, details, columns)


def _usual_first(newest: pl.DataFrame, layout: Layout) -> dict[str, Row]:
    """Each layer's sizes. Whole layers go before a GPU's slice of one, and then those that many libraries timed."""
    counts = newest.group_by("layer").agg(pl.col("library").n_unique(), pl.col("x").n_unique()).rows()
    sizes = {layer: json.loads(layer) for layer, _, _ in counts}

    def place(layer: str, libraries: int, points: int) -> tuple[Any, ...]:
        known = {name: size for name, size in sizes[layer].items() if type(size) is int and size > 0}
        away = sum(abs(log2(known.get(name, usual) / usual)) for name, usual in layout.typical.items())
        is_unusual, split = any(word in layer for word in UNUSUAL), known.get("tp", 1) * known.get("ep", 1)
        return points < FEWEST_SHAPES, is_unusual, split, away - 2 * libraries, layer

    return {layer: sizes[layer] for layer, _, _ in sorted(counts, key=lambda count: place(*count))}


def _verdicts(contests: pl.DataFrame, outcomes: Sequence[str], *sides: str) -> pl.DataFrame:
    """Each layer's regions. A region spans a factor of four, and is given by that power."""
    powers = ((pl.col(side).log(4) + 1e-9).floor().cast(pl.Int64) for side in sides)
    verdicts = verdicts_of(contests.with_columns(powers), ["layer", *sides])
    outcome = pl.col("winner").replace_strict(outcomes, range(len(outcomes)), return_dtype=pl.Int64)
    percent = pl.when(outcome > 1).then(100 * (pl.col("lead") - 1)).otherwise(0).round().cast(pl.Int64)
    return verdicts.select("layer", *sides, outcome, "wins", "shapes", percent.alias("lead"))


def _lines(newest: pl.DataFrame, layout: Layout) -> tuple[list[Row], pl.DataFrame]:
    """Who drew lines, and each layer's lines. A rate is given as its step from the one before, in percent."""
    points = newest.filter(pl.col("rate") > 0, ~pl.col("is_spike"))
    if layout.batches:
        nearest = (pl.col("y").sort_by((pl.col("y") / batch).log().abs(), "y").first() for batch in layout.batches)
        points = points.filter(pl.any_horizontal(pl.col("y") == each.over("layer") for each in nearest))
    line = ["layer", "y", "library", "timer", "age", "version"]
    points = points.group_by(*line, "x").agg(level=(100 * pl.col("rate").max().log()).round().cast(pl.Int64))
    is_power = pl.col("x").bitwise_count_ones() == 1
    points = points.filter(
        is_power | (pl.len().over(line) <= MOST_POINTS) | (is_power.sum().over(line) < FEWEST_SHAPES)
    )
    steps = pl.col("level") - pl.col("level").shift(fill_value=0)
    lines = points.sort(*line, "x").group_by(line, maintain_order=True).agg("x", steps)
    who = ["library", "version", "timer"]
    makers = lines.select(who).unique(maintain_order=True).with_row_index("maker")
    named = [
        {"library": library, "name": joined(library, version, "(eager)" if timer == "eager" else None)}
        for _, library, version, timer in makers.rows()
    ]
    lines = lines.join(makers, on=who, nulls_equal=True, maintain_order="left")
    return named, lines.select("layer", "maker", "x", batch="y", steps="level")


def _changes(timings: pl.DataFrame) -> Iterator[Row]:
    """Each library's newest version against the newest earlier one that timed some of the same shapes."""
    for (library,), own in sorted(timings.partition_by("library", as_dict=True).items()):
        is_newest = pl.col("age") == pl.col("age").max()
        pairs = own.filter(is_newest).join(own.filter(~is_newest), on="work", suffix="_before")
        pairs = pairs.filter(pl.col("age_before") == pl.col("age_before").max())
        if pairs.height < FEWEST_SHAPES:
            continue
        versions = {"library": library, "before": pairs["version_before"][0], "after": pairs["version"][0]}
        pairs = pairs.filter(pl.col("cohort") == pl.col("cohort_before"))
        if pairs.is_empty():
            yield versions | {"not_compared": "Not compared, because the harness changed between them."}
        else:
            ratios = pairs["ns"] / pairs["ns_before"]
            counts = {"faster": (1 / ratios - 1 > DEFAULT_NOISE).sum(), "slower": (ratios - 1 > DEFAULT_NOISE).sum()}
            median = ratios.to_frame("ratio").select(pl.median("ratio").round(3)).item()
            yield versions | counts | {"shapes": pairs.height, "ratio": median}


def leaders(panels: Sequence[Row]) -> dict[str, dict[str, Row]]:
    """For each GPU and operation, the contested panel in bf16 or else the one with the most shapes."""
    found: dict[str, dict[str, Row]] = {}
    contested = (panel for panel in panels if panel["lead"])
    for panel in sorted(contested, key=lambda p: (p["gpu"], p["dtype"] == "bf16", p["lead"]["shapes"])):
        found.setdefault(panel["gpu"], {})[panel["operation"]] = panel
    return found
