"""Dtypes' names and sizes."""

import re

from warehouse.core.database import Connection, column
from warehouse.kernels.macros import load_macros


def dtype_name(connection: Connection, text: str) -> str:
    """As the warehouse spells it. float8 stands for any of its kinds."""
    load_macros(connection, "15_names")
    return str(column(connection, "select replace(canonical_dtype(?), 'float8', 'fp8')", [text])[0])


def dtype_bytes(dtype: str) -> float:
    """As the macro dtype_bits reads a name."""
    bits = re.search(r"(?:fp|bf|float|int)(\d+)", dtype)
    return int(bits[1]) / 8 if bits else 2
