"""Ceilings far above real data, so that a broken or hostile upstream is refused quickly."""

MIB = 1 << 20
GIB = 1 << 30

REPLY_BYTES = 32 * MIB
FILE_BYTES = 256 * MIB
ADDED_BYTES = 32 * MIB
"""A file of one's own results, of which this is about a million."""
SHAPES_BYTES = 8 * MIB
"""A file of shapes to estimate, of which this is about 200,000."""
CONFIG_BYTES = 4 * MIB
TRACE_BYTES = 8 * GIB
"""Once it is decompressed."""
MODEL_BYTES = 1 * MIB
LINE_BYTES = 16 * MIB
DECOMPRESSED_BYTES = 1 * GIB
TABLE_BYTES = 32 * GIB
CODE_TEXT_BYTES = 32 * MIB
NESTING = 64
PAGES = 2_000
REPLY_SECONDS = 900
RANGE_STEP_BYTES = 1 * MIB
"""A range may be gigabytes long, so it has `REPLY_SECONDS` for each step of this size."""
RETRY_AFTER_SECONDS = 300
"""The longest pause that an upstream may ask for. The Hub's rate limit has a window of this length."""


def in_mib(size: int) -> str:
    return f"{size / MIB:,.0f} MiB"
