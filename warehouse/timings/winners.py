"""Which library wins each measured shape, as `kwh find` has it, and which wins most of many shapes."""

from collections.abc import Mapping, Sequence

import polars as pl

from warehouse.core.database import Connection, identifier
from warehouse.kernels.ties import DEFAULT_NOISE
from warehouse.timings.find_timings import IN_ANY_HARNESS

TIE, MIXED = "tie", "mixed"


def library_times(connection: Connection, condition: str, columns: Mapping[str, str]) -> pl.DataFrame:
    """Each version's least time for each shape, with more columns by their SQL. The conditions are on `timings`.

    `cohort` numbers the timings that can be ranked together, and `work` those that differ at most in their harness.
    """
    more = ", ".join(f"{sql} as {identifier(name)}" for name, sql in columns.items())
    frame: pl.DataFrame = connection.sql(
        f"""
        with measured as materialized (
            select
                library, version, timer, is_private, hash({IN_ANY_HARNESS}) as work,
                hash(work, protocol_digest) as cohort, axes::varchar as axes, latency_ns as ns, is_spike, {more}
            from timings
            where {condition} and is_eligible and run_key is null and project is null and library is not null
                and latency_ns > 0
        )

        select measured.*, age from measured
        join (
            select version as known, row_number() over (order by version_key(version) nulls first) as age
            from (select distinct version from measured)
        ) on known is not distinct from version
        """
    ).pl()
    return frame.filter(pl.col("ns") == pl.col("ns").min().over("cohort", "library", "age")).unique(
        ["cohort", "library", "age"]
    )


def newest_of(times: pl.DataFrame) -> pl.DataFrame:
    return times.filter(pl.col("age") == pl.col("age").max().over("work", "library"))


def contests_of(newest: pl.DataFrame, *kept: str) -> pl.DataFrame:
    """Each shape that several libraries timed, with its winner or a tie, and the second time over the first."""
    first, second = pl.col("ns").first(), pl.col("ns").slice(1, 1).first()
    shapes = newest.sort("ns").group_by("cohort").agg(pl.col("library", *kept).first(), lead=second / first)
    winner = pl.when(pl.col("lead") - 1 > DEFAULT_NOISE).then("library").otherwise(pl.lit(TIE))
    return shapes.drop_nulls("lead").with_columns(winner=winner)


def verdicts_of(contests: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """For each group of shapes, the outcome of more than half of them, or else MIXED. `lead` is the median win."""
    counted = contests.group_by(*by, "winner").agg(wins=pl.len(), lead=pl.col("lead").median().round(2))
    counted = counted.with_columns(shapes=pl.col("wins").sum().over(by))
    commonest = counted.sort("wins", "winner", descending=True).unique(by, keep="first")
    has_most = 2 * pl.col("wins") > pl.col("shapes")
    return commonest.with_columns(winner=pl.when(has_most).then("winner").otherwise(pl.lit(MIXED))).sort(by)
