"""The guard against a truncated upstream, which would otherwise withdraw its results."""

from collections.abc import Sequence
from pathlib import Path

from warehouse.raw.history import Version
from warehouse.raw.loads import CODE_LINKS, ROW_KEYS, Input

TOLERATED_ROWS = 10
TOLERATED_SHARE = 1 / 5


def shrunk_inputs(inputs: Sequence[Input], holding: Sequence[Version], new_keys: Path) -> list[str]:
    """A sentence for each input that is gone or lost too many rows. New rows do not make up for lost ones."""
    findings = [f"{entry.name} is gone" for entry in inputs if entry.state == "gone"]
    replaced = {e.name for e in inputs if e.state == "changed" and e.is_complete and e.kind != CODE_LINKS}
    earlier = [v for v in holding if v.input.name in replaced and v.input.rows]
    if not earlier:
        return findings

    import polars as pl

    def keys_in(load_id: str) -> pl.LazyFrame:
        versions = [version for version in earlier if version.load.load_id == load_id]
        keys = pl.scan_parquet(versions[0].load.verified(ROW_KEYS), glob=False)
        return keys.filter(pl.col("input").is_in([version.input.name for version in versions]))

    before = pl.concat(map(keys_in, {version.load.load_id for version in earlier})).unique()
    after = pl.scan_parquet(new_keys, glob=False).unique().with_columns(is_kept=True)
    losses = (
        before.join(after, on=["input", "key"], how="left", nulls_equal=True)
        .group_by("input")
        .agg(rows=pl.len(), lost=pl.col("is_kept").null_count())
        .filter(pl.col("lost") > TOLERATED_ROWS, pl.col("lost") > pl.col("rows") * TOLERATED_SHARE)
        .sort("input")
        .collect()
    )
    return [f"{name} lost {lost:,} of its {rows:,} rows" for name, rows, lost in losses.iter_rows()] + findings
