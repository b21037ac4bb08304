"""From what a user names, and the dtypes that they ask for, to a model."""

from collections.abc import Collection

from warehouse.core.database import Connection
from warehouse.errors import UsageError, naming
from warehouse.kernels.dtypes import dtype_name
from warehouse.workloads.blocks.formats import BY_NAME
from warehouse.workloads.checkpoints.files import Named, checkpoint_of
from warehouse.workloads.checkpoints.model import Model, model_of


def named_model(connection: Connection, named: Named, dtype: str | None = None, kv_dtype: str | None = None) -> Model:
    weights = BY_NAME[_dtype(connection, "--dtype", dtype, BY_NAME)] if dtype else None
    cache = _dtype(connection, "--kv-dtype", kv_dtype, ("bf16", "fp8")) if kv_dtype else None
    with naming("The config" if isinstance(named, dict) else named):
        return model_of(connection, checkpoint_of(connection, named), weights, cache)


def _dtype(connection: Connection, flag: str, text: str, allowed: Collection[str]) -> str:
    name = text if text in allowed else dtype_name(connection, text)
    name = {"fp16": "bf16", "fp8_e4m3": "fp8", "fp4": "nvfp4"}.get(name, name)
    if name not in allowed:
        raise UsageError(f'{flag} takes {", ".join(allowed)}, and not "{text}".')
    return name
