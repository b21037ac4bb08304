"""Ceilings far above real data, so that a broken or hostile upstream is refused quickly."""

MIB = 1 << 20
GIB = 1 << 30

REPLY_BYTES = 32 * MIB
FILE_BYTES = 256 * MIB
ADDED_BYTES = 32 * MIB
"""A file of one's own results, of which this is about a million."""
ADDED_CASES = 1_000_000
USERS_LINES = 2_000_000
USERS_VALUES = 8_000_000
"""In a file of results or of shapes. Each takes far more memory than its few bytes."""
SHAPES_BYTES = 8 * MIB
"""A file of shapes to estimate, of which this is about 200,000."""
CONFIG_BYTES = 4 * MIB
TRACE_BYTES = 8 * GIB
"""Once it is decompressed."""
TRACE_EVENT_BYTES = 8 * MIB
TRACE_NAMES_BYTES = 64 * MIB
"""All distinct names, shapes and threads, which are kept in memory. Real traces have under 100 kB."""
TRACE_RATIO = 200
TRACE_ANY_RATIO_BYTES = 128 * MIB
"""Past this, a trace may unpack to `TRACE_RATIO` times its size. Real ones unpack to about 20 times."""
SETTINGS_BYTES = 64 * 1024
VALUE_CHARACTERS = 65_536
"""A name, or any other one value in a user's file. The name of a C++ kernel may have thousands."""
COLUMNS = 16_384
"""As many as a spreadsheet has."""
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
