"""What a source's staged timings say, and whether they can be true. It reads the table of sql/timings/readable.sql."""

from warehouse.core.database import Connection, Row, column, rows
from warehouse.core.units import readable_ns
from warehouse.kernels.families import FAMILIES, Family
from warehouse.kernels.macros import PEAK_MARGIN

EXAMPLES = 5
DOUBTS = [
    (f"times_peak > {PEAK_MARGIN}", 0, "are faster than their GPU can be"),
    ("latency_ns < 500", 0, "take under 0.5 µs, which is less than any kernel does"),
    ("latency_ns > 1e6 and times_peak < 0.002 and tflops > 0", 0.25, "take over 1 ms at under 0.2% of the peak"),
]
"""Each has the share of rows that may meet it in a sound table."""


def examples(connection: Connection) -> list[Row]:
    """Spread evenly from the quickest to the slowest."""
    return rows(
        connection,
        f"""
        select * exclude (part) from (
            select *, ntile({EXAMPLES}) over (order by value, input, position) as part
            from timings where status = 'passed'
        )
        qualify row_number() over (partition by part order by value desc, input, position) = 1 order by part
        """,
    )


def warnings(connection: Connection) -> list[str]:
    found, (count,) = [], column(connection, "select count(*) from timings")
    for condition, usual, doubt in DOUBTS:
        query = f"select *, count(*) over () as doubted from timings where {condition} order by input, position limit 1"
        found += [
            f"{row['doubted']:,} of {count:,} timings {doubt}, such as {readable_ns(row['latency_ns'])} "
            f"({row['input']}, row {row['position']}). Check the unit, the sizes and the GPU."
            for row in rows(connection, query)
            if row["doubted"] > usual * count
        ]
    named = "select family, json_keys(axes) as axes, count(*) as timings from timings group by all order by all"
    for row in rows(connection, named):
        needed = FAMILIES.get(row["family"], Family()).needed
        if lacking := [names for names in needed if not set(names.split(" or ")) & set(row["axes"])]:
            found.append(
                f"{row['timings']:,} timings of the family {row['family']} are missing the axis {', '.join(lacking)}, "
                f"so a search by shape will not find them. They have: {', '.join(row['axes'])}."
            )
    return found
