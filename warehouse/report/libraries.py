"""The libraries side by side, for each operation, GPU and dtype: curves, winners by region, and new versions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from warehouse.core.database import Connection, Row, identifier, literal, rows
from warehouse.core.wording import joined
from warehouse.kernels.families import FAMILIES
from warehouse.kernels.ties import DEFAULT_NOISE

FEWEST_SHAPES = 3
TIED = "tie"


@dataclass(frozen=True)
class Layout:
    across: tuple[str, ...]
    """Their product is the other side of the table of regions."""
    rate: str
    typical: Sequence[Mapping[str, int]]
    """The curves are of the measured shapes that are nearest to these."""


_HEADS = {"heads": 32, "kv_heads": 8, "qk_dim": 128}
_EXPERTS = (
    {"hidden": 4096, "intermediate": 1536, "experts": 128},
    {"hidden": 7168, "intermediate": 256, "experts": 256},
)
LAYOUTS = {
    "gemm": Layout(("n", "k"), "TFLOP/s", [{"n": 4096, "k": 4096}, {"n": 16384, "k": 8192}, {"n": 2048, "k": 7168}]),
    "attention_prefill": Layout(("batch", "heads"), "TFLOP/s", [_HEADS | {"batch": b} for b in (1, 8)]),
    "attention_decode": Layout(("batch",), "GB/s", [_HEADS | {"batch": b} for b in (32, 1, 256)]),
    "mla_prefill": Layout(("batch", "heads"), "tokens/ms", [{"heads": h, "batch": 1} for h in (16, 128)]),
    "mla_decode": Layout(("batch",), "GB/s", [{"heads": h, "batch": 32} for h in (16, 128)]),
    "moe": Layout(("experts",), "tokens/ms", [sizes | {"top_k": 8, "ep": 1} for sizes in _EXPERTS]),
    "norm": Layout(("hidden",), "GB/s", [{"hidden": 4096}]),
    "collective": Layout(("gpus",), "GB/s", [{"gpus": gpus} for gpus in (8, 4, 2)]),
}
RATES = {"TFLOP/s": "tflops", "GB/s": "gb_per_s", "tokens/ms": "coalesce(tokens, batch * q_len) * 1e6 / latency_ns"}
OPERATION = """
    case when family = 'collective' then kind else family end || coalesce(' (' || nullif(pass, 'forward') || ')', '')
"""
DTYPE = """
    case when input_dtype <> dtype then input_dtype || '/' else '' end || dtype || coalesce(' by ' || scaling, '')
"""


def library_panels(connection: Connection, sources: Sequence[str]) -> list[Row]:
    """One family and GPU is read at a time, which bounds the memory."""
    parts = rows(
        connection,
        "select family, gpu, list(distinct operation) as operations from timing_coverage where eligible > 0 "
        "and list_contains(?::varchar[], source) and list_contains(?::varchar[], family) group by all order by gpu",
        [sources, list(LAYOUTS)],
    )
    panels = []
    for part in sorted(parts, key=lambda part: list(LAYOUTS).index(part["family"])):
        layout, timings = LAYOUTS[part["family"]], _read(connection, part, sources)
        for (operation, dtype), own in sorted(timings.partition_by("operation", "dtype", as_dict=True).items()):
            newest = own.filter(pl.col("age") == pl.col("age").max().over("sizes_and_timer", "library"))
            contests = _contests(newest)
            panel = {
                "operation": operation,
                "gpu": part["gpu"],
                "dtype": dtype,
                "rights": "private" if own["is_private"].any() else "",
                "libraries": sorted(own["library"].unique()),
                "rate": layout.rate,
                "along": FAMILIES[part["family"]].sweep,
                "across": " × ".join(layout.across),
                "curves": list(_curves(newest, layout)),
                "lead": next(iter(_winners(contests)), None),
                "changes": list(_changes(own)),
                "regions": [list(region.values()) for region in _winners(contests, "x_from", "y_from")],
            }
            panels.append(panel)
    return panels


def _read(connection: Connection, part: Row, sources: Sequence[str]) -> pl.DataFrame:
    """Each version's least time for each shape. Equal sizes that were timed in another way are another shape."""
    layout, along = LAYOUTS[part["family"]], str(FAMILIES[part["family"]].sweep)
    swept = json.dumps(dict.fromkeys([along, "kv_len"] if along == "q_len" else [along]))
    frame: pl.DataFrame = connection.sql(
        f"""
        with measured as materialized (
            select
                {OPERATION} as operation, {DTYPE} as dtype, library, version, timer, is_private,
                hash(axes, timer, source, output_dtype, gpu_count) as sizes_and_timer,
                hash(sizes_and_timer, protocol_digest) as shape, axes::varchar as axes,
                {identifier(along)} as x, {" * ".join(f"{identifier(n)}::double" for n in layout.across)} as y,
                min(latency_ns) as ns, max({RATES[layout.rate]}) as rate
            from timings
            where family = {literal(part["family"])} and gpu = {literal(part["gpu"])}
                and operation in ({", ".join(map(literal, part["operations"]))})
                and source in ({", ".join(map(literal, sources))}) and run_key is null and project is null
                and is_comparable(is_eligible, is_spike, is_latest, beats_peak) and latency_ns > 0
                and library is not null and timings.dtype is not null and x > 0 and y > 0
            group by all
        )

        select measured.* exclude (axes), sweep, age from measured
        join (
            select axes, json_merge_patch(axes, {literal(swept)})::varchar as sweep
            from (select distinct axes from measured)
        ) using (axes)
        join (
            select version as known, row_number() over (order by version_key(version) nulls first) as age
            from (select distinct version from measured)
        ) on known is not distinct from version
        where operation is not null
        """
    ).pl()
    return frame


def _contests(newest: pl.DataFrame) -> pl.DataFrame:
    """Each shape that several libraries timed, with its winner."""
    first, second = pl.col("ns").first(), pl.col("ns").slice(1, 1).first()
    region = {f"{name}_from": 4 ** (pl.col(name).first().log(4) + 1e-9).floor().cast(pl.Int64) for name in "xy"}
    shapes = newest.sort("ns").group_by("shape").agg(pl.col("library").first(), lead=second / first, **region)
    winner = pl.when(pl.col("lead") - 1 > DEFAULT_NOISE).then("library").otherwise(pl.lit(TIED))
    return shapes.drop_nulls("lead").with_columns(winner=winner)


def _winners(contests: pl.DataFrame, *region: str) -> list[Row]:
    """For each region, or for all shapes: who wins most often, how often, and by how much at the median."""
    counted = contests.group_by(*region, "winner").agg(wins=pl.len(), lead=pl.col("lead").median().round(2))
    counted = counted.with_columns(shapes=pl.col("wins").sum().over(region or pl.lit(0)))
    counted = counted.sort("wins", "winner", descending=True)
    return (counted.unique(region, keep="first").sort(region) if region else counted.head(1)).to_dicts()


def _curves(newest: pl.DataFrame, layout: Layout) -> Iterator[Row]:
    rated = newest.drop_nulls("rate")
    sweeps = rated.group_by("sweep").agg(libraries=pl.col("library").n_unique(), sizes=pl.col("x").n_unique())
    chosen = set[str]()
    for typical in layout.typical:
        sizes = (pl.col("sweep").str.json_path_match(f"$.{name}").cast(pl.Float64, strict=False) for name in typical)
        away = pl.sum_horizontal(
            (size / usual).log(2).abs() for size, usual in zip(sizes, typical.values(), strict=True)
        )
        is_unusual = pl.col("sweep").str.contains('"window"|static_scale')
        order = pl.col("sizes") < FEWEST_SHAPES, is_unusual, away - 2 * pl.col("libraries").cast(pl.Float64), "sweep"
        for sweep in set(sweeps.sort(*order)["sweep"].head(1)) - chosen:
            chosen.add(sweep)
            lines = rated.filter(sweep=sweep).sort("library", "timer", "age", "x")
            yield {
                "shape": sweep.strip("{}").replace('"', "").replace(":", "=").replace(",", " "),
                "lines": [_line(line) for line in lines.partition_by("library", "version", "timer")],
            }


def _line(points: pl.DataFrame) -> Row:
    library, version, timer = points.select("library", "version", "timer").row(0)
    name = joined(library, version, "(eager)" if timer == "eager" else None)
    return {"library": library, "name": name, "x": list(points["x"]), "y": list(points["rate"].round_sig_figs(3))}


def _changes(timings: pl.DataFrame) -> Iterator[Row]:
    """Each library's newest version against the newest earlier one that timed some of the same shapes."""
    for (library,), own in sorted(timings.partition_by("library", as_dict=True).items()):
        is_newest = pl.col("age") == pl.col("age").max()
        pairs = own.filter(is_newest).join(own.filter(~is_newest), on="sizes_and_timer", suffix="_before")
        pairs = pairs.filter(pl.col("age_before") == pl.col("age_before").max())
        if pairs.height < FEWEST_SHAPES:
            continue
        versions = {"library": library, "before": pairs["version_before"][0], "after": pairs["version"][0]}
        pairs = pairs.filter(pl.col("shape") == pl.col("shape_before"))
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
