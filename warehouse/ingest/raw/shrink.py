"""The guard against a truncated upstream, which would otherwise withdraw its results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from warehouse.ingest.raw.history import Version
from warehouse.ingest.raw.loads import CODE_LINKS, ROW_KEYS, Load

if TYPE_CHECKING:
    import polars as pl

TOLERATED_ROWS = 10
TOLERATED_SHARE = 1 / 5


def shrinkage(load: Load, holding: Sequence[Version], windows: Mapping[str, int]) -> list[str]:
    """A sentence for each input, or else each kind of input, that is gone or lost too many rows.

    New rows do not make up for lost ones. `windows` has the oldest id of each listing that shows only its newest rows.
    """
    gone = [f"{entry.name} is gone" for entry in load.inputs if entry.state == "gone"]
    replaced = {e.name: e for e in load.inputs if e.state == "changed" and e.is_complete and e.kind != CODE_LINKS}
    earlier = [version for version in holding if version.input.name in replaced and version.input.rows]
    if not earlier:
        return gone
    losses = _losses(load, earlier, windows)
    shrunk = [
        f"{name} lost {lost:,} of its {rows:,} rows" for name, (rows, lost) in losses.items() if _is_much(rows, lost)
    ]
    if shrunk or gone:
        return shrunk + gone

    sizes = {version.input.name: version.input for version in holding}
    for kind in sorted({version.input.kind for version in earlier}):
        own = {name: losses.get(name, (entry.rows, 0)) for name, entry in sizes.items() if entry.kind == kind}
        rows, lost = map(sum, zip(*own.values(), strict=True))
        is_emptied = lost == rows and not any(entry.rows for entry in load.inputs if entry.kind == kind)
        if is_emptied or _is_much(rows, lost):
            shrunk.append(f"its {kind.replace('_', ' ')} inputs together lost {lost:,} of their {rows:,} rows")
    return shrunk


def total_shrinkage(load: Load, holding: Sequence[Version]) -> list[str]:
    """For an upstream of many tables, whose rows are counted together."""
    before = {version.input.name: version.input.rows for version in holding}
    after = before | {entry.name: entry.rows for entry in load.inputs if entry.state != "not_read"}
    rows, lost = sum(before.values()), sum(before.values()) - sum(after.values())
    return [f"its files together lost {lost:,} of their {rows:,} rows"] if _is_much(rows, lost) else []


def _is_much(rows: int, lost: int) -> bool:
    return lost > TOLERATED_ROWS and lost > rows * TOLERATED_SHARE


def _losses(load: Load, earlier: Sequence[Version], windows: Mapping[str, int]) -> dict[str, tuple[int, int]]:
    """For each input, how many rows it had and how many of them it lost: by key, or without keys by their number."""
    import polars as pl

    before = _keys([(version.holder, version.input.name) for version in earlier])
    after = _keys([(load.holders.get(v.input.name, load), v.input.name) for v in earlier]).with_columns(is_kept=True)
    oldest = (
        pl.col("input").replace_strict(dict(windows), default=None, return_dtype=pl.Int64)
        if windows
        else pl.lit(None, pl.Int64)
    )
    has_slid_out = (pl.col("key").cast(pl.Int64, strict=False) < oldest).fill_null(False)
    losses = (
        before.join(after, on=["input", "key"], how="left", nulls_equal=True)
        .group_by("input")
        .agg(rows=pl.len(), lost=(pl.col("is_kept").is_null() & ~has_slid_out).sum())
        .sort("input")
        .collect()
    )
    by_key = {name: (rows, lost) for name, rows, lost in losses.iter_rows()}
    now, keyed = (
        {entry.name: entry.rows for entry in load.inputs},
        set(after.select("input").unique().collect()["input"]),
    )
    by_count = {v.input.name: (v.input.rows, max(v.input.rows - now[v.input.name], 0)) for v in earlier}
    return {name: by_key[name] if name in by_key and name in keyed else by_count[name] for name in sorted(by_count)}


def _keys(inputs: Sequence[tuple[Load, str]]) -> "pl.LazyFrame":
    import polars as pl

    holders, names = {load.load_id: load for load, _ in inputs}, defaultdict(list)
    for load, name in inputs:
        names[load.load_id].append(name)
    stored = [
        pl.scan_parquet(load.verified(ROW_KEYS), glob=False).filter(pl.col("input").is_in(names[load_id]))
        for load_id, load in holders.items()
        if ROW_KEYS in load.files
    ]
    keys = pl.concat([pl.LazyFrame(schema={"input": pl.String, "key": pl.String}), *stored])
    # A key is often JSON, which releases have spaced differently.
    return keys.with_columns(pl.col("key").str.replace_all(r"([,:]) ", "$1")).unique()
